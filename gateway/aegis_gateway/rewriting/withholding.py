"""Which abuse no rewording can mend. Words that the writer only reports are never a reason."""

from collections.abc import Iterable, Sequence

from aegis_gateway.rewriting.passages import PlacedPassage
from aegis_gateway.wire import Reason
from aegis_shared.detection import Concern, Detection, Span
from aegis_shared.edits import blanked, mostly_in
from aegis_shared.languages import rules
from aegis_shared.markup.visible import Visible
from aegis_shared.policy import Policy
from aegis_shared.quotations import complained_of, quotations_as_sent
from aegis_shared.sentences import has_substance
from aegis_shared.service_messages import Appraisal, Passage

_FORBIDDING_ACTIONS = {"doxxing": ("review", "block"), "sexual": ("block",)}
_MIN_REWRITABLE_HATE = 0.6
_MIN_REWRITABLE_ABUSE = 0.1


class WithheldError(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def gravest_harm(spans: Iterable[Span]) -> Reason | None:
    """Taking the words out of a threat, or of a claim about a group, would only launder it."""
    harms = {span.harm for span in spans if not span.quoted}
    return "threat" if "threat" in harms else "hate" if "identity_attack" in harms else None


def forbidden_concerns(detection: Detection, policy: Policy) -> list[Concern]:
    """Doxxing does its harm as soon as it is seen. Sexual talk is kept back only where a policy blocks it."""
    return [
        concern
        for concern in detection.concerns
        if policy.concern_action(concern.name, concern.score) in _FORBIDDING_ACTIONS.get(concern.name, ())
    ]


def may_be_published(detection: Detection, policy: Policy) -> bool:
    """As it is. A concern may still ask for a review."""
    is_judged = detection.toxic is not None or policy.other_languages == "allow"
    return is_judged and not detection.toxic and not forbidden_concerns(detection, policy)


def is_a_victims(visible: Visible, detection: Detection, policy: Policy) -> bool:
    """Whether the writer is in danger, or only reports the concerns that would get the comment withheld."""
    if detection.has_concern("self_harm"):
        return True
    concerns = forbidden_concerns(detection, policy)
    quotations = complained_of(visible, quotations_as_sent(visible)) if concerns else []
    return bool(quotations) and all(mostly_in(quotations, concern.start, concern.end) for concern in concerns)


def gravest_reason(detection: Detection, policy: Policy) -> Reason | None:
    names = {concern.name for concern in forbidden_concerns(detection, policy)}
    return "doxxing" if "doxxing" in names else "sexual" if names else gravest_harm(detection.spans)


def require_a_harmless_point(
    shown: str, spans: Sequence[Span], passages: Sequence[PlacedPassage], appraisals: Sequence[Appraisal]
) -> None:
    """Withhold a comment that has nothing to say besides its hate or abuse, or whose point is itself harmful."""
    appraised = [(placed.passage, appraisal) for placed, appraisal in zip(passages, appraisals, strict=True)]
    says_more = has_substance(blanked(shown, [(placed.start, placed.end) for placed in passages]))
    if hate := gravest_harm(spans):
        points = (_chance_of_a_point(*each) for each in appraised if gravest_harm(each[0].spans))
        if min(points, default=0) < _MIN_REWRITABLE_HATE:
            raise WithheldError("hate")
    elif passages and not says_more and max(_chance_of_a_point(*each) for each in appraised) < _MIN_REWRITABLE_ABUSE:
        raise WithheldError("only_abuse")
    for passage, appraisal in appraised:
        if appraisal.lingering_harm > rules(passage.language).thresholds.max_lingering_harm:
            # A reason names a kind of span only if the reply shows one.
            raise WithheldError(hate or "still_toxic")


def _chance_of_a_point(passage: Passage, appraisal: Appraisal) -> float:
    return appraisal.point * has_substance(passage.rest)
