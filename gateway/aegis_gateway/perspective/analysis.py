"""Our rating of a comment, as Perspective's attributes."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from aegis_gateway.admission.moderator import Moderator
from aegis_gateway.offsets import in_utf16
from aegis_gateway.perspective.wire import AnalyzeCommentRequest, AttributeParameters, PerspectiveError
from aegis_shared.detection import Detection, Span
from aegis_shared.service_messages import Rating
from aegis_shared.taxonomy import Category

CATEGORY_ATTRIBUTES: dict[str, Category] = {
    "IDENTITY_ATTACK": "identity_attack",
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
}
ATTRIBUTES = ("TOXICITY", "SEVERE_TOXICITY", "SEXUALLY_EXPLICIT", *CATEGORY_ATTRIBUTES)
_EXPERIMENTAL = "_EXPERIMENTAL"
_MAX_NAME = 40


def attribute_scores(rating: Rating) -> dict[str, float]:
    by_category = {name: rating.categories[category] for name, category in CATEGORY_ATTRIBUTES.items()}
    toxicity = rating.detection.score or 0.0
    sexual = {} if rating.sexual is None else {"SEXUALLY_EXPLICIT": rating.sexual}
    return {"TOXICITY": toxicity, "SEVERE_TOXICITY": rating.severe} | sexual | by_category


async def analyse(request: AnalyzeCommentRequest, moderator: Moderator, caller: str) -> dict[str, Any]:
    text = request.comment and request.comment.text
    if not text:
        raise PerspectiveError("COMMENT_EMPTY", "Comment must be non-empty.")
    _supported(request, ATTRIBUTES)  # A request that is wrong for any model costs no work.
    rating = await moderator.rate(text, caller)
    scores = attribute_scores(rating)
    wanted = _supported(request, scores)
    language, judged = rating.detection.language, rating.detection.score is not None
    # The request's `languages` is not read: Coral Talk calls everything English.
    if not judged and wanted and not request.drop_unsupported_attributes:
        raise PerspectiveError(
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            f"Attribute {next(iter(wanted))} does not support request languages: {language}",
            languageNotSupportedByAttributeError={"detectedLanguages": [language], "attribute": next(iter(wanted))},
        )
    detection = in_utf16(rating.detection, text)
    whole = 0, len(text.encode("utf-16-le", "surrogatepass")) // 2
    attributes = {}
    for name, parameters in wanted.items() if judged else ():
        attribute = name.removesuffix(_EXPERIMENTAL)
        marked = _marked(attribute, detection, scores[attribute])
        stretches = marked if request.span_annotations and marked else [(*whole, scores[attribute])]
        attributes[name] = _attribute(scores[attribute], stretches, parameters.score_threshold or 0)
    reply = {"attributeScores": attributes, "languages": [language], "detectedLanguages": [language]}
    return reply | ({"clientToken": request.client_token} if request.client_token else {})


def _supported(request: AnalyzeCommentRequest, offered: Collection[str]) -> dict[str, AttributeParameters]:
    if not request.requested_attributes:
        raise PerspectiveError("NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes.")
    unknown = [name for name in request.requested_attributes if name.removesuffix(_EXPERIMENTAL) not in offered]
    if unknown and not request.drop_unsupported_attributes:
        message = f"Unknown requested attribute: {unknown[0][:_MAX_NAME]}. Choose from {', '.join(offered)}."
        raise PerspectiveError("INVALID_REQUEST", message)
    return {
        name: given or AttributeParameters()
        for name, given in request.requested_attributes.items()
        if name not in unknown
    }


def _marked(attribute: str, detection: Detection, summary: float) -> list[tuple[int, int, float]]:
    if attribute == "SEXUALLY_EXPLICIT":
        return [(each.start, each.end, each.score) for each in detection.concerns if each.name == "sexual"]
    return [(span.start, span.end, span.confidence * summary) for span in filter(_bears_on(attribute), detection.spans)]


def _bears_on(attribute: str) -> Callable[[Span], bool]:
    if attribute == "SEVERE_TOXICITY":
        return lambda span: span.intensity == "hard"
    return lambda span: span.category == CATEGORY_ATTRIBUTES.get(attribute, span.category)


def _attribute(summary: float, stretches: Iterable[tuple[int, int, float]], threshold: float) -> dict[str, Any]:
    def score(value: float) -> dict[str, Any]:
        return {"value": round(value, 4), "type": "PROBABILITY"}

    if summary < threshold:
        return {}
    spans = [
        {"begin": begin, "end": end, "score": score(value)} for begin, end, value in stretches if value >= threshold
    ]
    return {"summaryScore": score(summary), "spanScores": spans}
