"""From what was found in a comment to the reply, under a policy."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from aegis_detector.findings import Assessment, Finding
from aegis_detector.reader import Occasion
from aegis_detector.text.language import Languages
from aegis_detector.victims import SURE_OF_GRAVE_HARM
from aegis_shared.detection import ACTIONS, Action, Concern, Detection, Span, Target
from aegis_shared.edits import Range, holding, merge_ranges, mostly_in, overlaps
from aegis_shared.languages import DEFAULT_LANGUAGE
from aegis_shared.mapped_text import MappedText
from aegis_shared.policy import Policy
from aegis_shared.sentences import sentences
from aegis_shared.taxonomy import LABELS, Language


class ModelFacts(NamedTuple):
    name: str
    languages: Collection[Language]
    harmless_names: Mapping[Language, str]
    """Each model's own name for its harmless class, where that is not the general model's."""
    harmless_name: str


class Comment(NamedTuple):
    text: str
    prose: Sequence[MappedText]
    complained_of: list[Range]
    """Quotations in which a concern is only reported."""


def verdict(
    comment: Comment, found: Assessment, occasion: Occasion, hint: Language | None, model: ModelFacts
) -> Detection:
    text, prose, quotations = comment
    policy, languages = occasion.policy, occasion.languages
    language = languages.judged_as(prose[0].text, hint or DEFAULT_LANGUAGE, around=hint)
    foreign = dict(_unjudged(prose, languages))
    places, concerns = merge_ranges(foreign), _distinct(found.concerns)
    in_despair = any(concern.name == "self_harm" for concern in concerns)
    actions = [(finding, _action(finding, policy, places, in_despair=in_despair)) for finding in found.findings]
    findings = [finding for finding, action in actions if action != "allow"]
    worst = max(findings, key=lambda f: (LABELS.index(f.label), not f.span.blocked_word, f.score), default=None)
    for_language: Action = policy.other_languages if foreign else "allow"
    for_concerns = [_concern_action(concern, policy, quotations, in_despair=in_despair) for concern in concerns]
    spans = _merged(text, (finding.span for finding in findings))
    _name_languages(spans, prose[0], languages, language)
    detection = Detection(
        action=max([for_language, *for_concerns, *(action for _, action in actions)], key=ACTIONS.index),
        toxic=bool(findings),
        score=found.score,
        label=worst.label if worst else "normal",
        native_label=worst.native_label if worst else model.harmless_names.get(language, model.harmless_name),
        language=next(iter(foreign.values()), language),
        targets=_likeliest_first(target for finding in findings for target in finding.targets),
        model=model.name,
        spans=spans,
        concerns=concerns,
    )
    if foreign and not findings:
        detection.toxic = detection.score = detection.label = detection.native_label = None
    return detection


def _unjudged(prose: Sequence[MappedText], languages: Languages) -> Iterator[tuple[Range, str]]:
    running, *apart = prose
    yield from ((running.original_range(*place), code) for place, code in languages.unjudged(running.text).items())
    for part in apart:
        if code := languages.unjudged_part(part.text):
            yield part.original_range(0, len(part.text)), code


def _name_languages(spans: Sequence[Span], running: MappedText, languages: Languages, comments: Language) -> None:
    places, named = sentences(running.text) if spans else [], dict[Range, Language]()
    for span in spans:
        sentence = holding(places, running.own_range(span.start, span.end)[0]) or (0, 0)
        if sentence not in named:
            named[sentence] = languages.judged_as(running.text[slice(*sentence)], comments, around=comments)
        span.language = named[sentence]


def _distinct(concerns: Iterable[Concern]) -> list[Concern]:
    """A sentence and its window find the same one. In the order of the text."""
    joined: list[Concern] = []
    for concern in sorted(concerns, key=attrgetter("name", "start")):
        if joined and joined[-1].name == concern.name and concern.start <= joined[-1].end:
            joined[-1].end, joined[-1].score = max(joined[-1].end, concern.end), max(joined[-1].score, concern.score)
        else:
            joined.append(concern.model_copy())
    return sorted(joined, key=attrgetter("start"))


def _action(finding: Finding, policy: Policy, foreign: list[Range], *, in_despair: bool) -> Action:
    span = finding.span
    action = "block" if span.blocked_word else policy.action_for(span.harm, finding.language, finding.score)
    # The score is calibrated only for our languages, so on the others it blocks nothing.
    is_unsure = not span.blocked_word and overlaps(foreign, span.start, span.end)
    # A writer in danger is turned away only for grave harm that we are sure of.
    is_spared = in_despair and (span.intensity == "soft" or finding.score < SURE_OF_GRAVE_HARM)
    return "review" if action == "block" and (span.quoted or is_unsure or is_spared) else action


def _concern_action(concern: Concern, policy: Policy, quotations: list[Range], *, in_despair: bool) -> Action:
    action = policy.concern_action(concern.name, concern.score)
    is_spared = in_despair and (concern.name != "doxxing" or concern.score < SURE_OF_GRAVE_HARM)
    return (
        "review" if action == "block" and (is_spared or mostly_in(quotations, concern.start, concern.end)) else action
    )


def _likeliest_first(targets: Iterable[Target]) -> list[Target]:
    """Each once, with its highest score."""
    highest = {target.name: target for target in sorted(targets, key=lambda target: target.score)}
    return sorted(highest.values(), key=lambda target: -target.score)


def _merged(text: str, spans: Iterable[Span]) -> list[Span]:
    """Join spans that touch. The writer's own, then the harder, then the surer gives the result its category."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and span.start <= joined[-1].end:
            earlier = joined.pop()
            worse = max(earlier, span, key=lambda s: (not s.quoted, s.intensity == "hard", s.confidence))
            end, blocked_word = max(earlier.end, span.end), earlier.blocked_word or span.blocked_word
            span = worse.model_copy(update={"start": earlier.start, "end": end, "blocked_word": blocked_word})
        joined.append(span)
    return [span.model_copy(update={"text": text[span.start : span.end]}) for span in joined]
