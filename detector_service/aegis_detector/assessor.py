"""One model's assessment of plain texts: each sentence alone, and each among its neighbours."""

from collections.abc import Sequence

from aegis_detector.encoder import TextEncoder
from aegis_detector.findings import Assessment, Finding, lowered
from aegis_detector.reader import Occasion, Reader
from aegis_detector.text.clauses import MIN_WORDS, clauses_beside
from aegis_detector.text.listed import listed_words
from aegis_detector.text.normalise import normalise
from aegis_shared.detection import Concern
from aegis_shared.edits import Range, holding, merge_ranges, outside, overlaps
from aegis_shared.policy import Policy
from aegis_shared.profiles import Profile
from aegis_shared.sentences import has_substance, sentences, word_count
from aegis_shared.taxonomy import Language

_MIN_HINT_OF_HARD_ABUSE = 0.003
_SURE_SCORE = 0.9
_DOUBTFUL_SCORE = 0.2
_CONCERN_DOUBT = 1.5
_WINDOW_CHARACTERS = 400


class Assessor:
    def __init__(self, encoder: TextEncoder, profile: Profile, general: TextEncoder | None = None) -> None:
        """A detector for one language needs the general model to name its spans' categories."""
        self._encoder = encoder
        self._reader = Reader(encoder, profile, general)

    def assess(self, texts: Sequence[str], occasion: Occasion) -> list[Assessment]:
        places = [[place for place in sentences(text) if has_substance(text[slice(*place)])] for text in texts]
        own = [[text[start:end] for start, end in found] for text, found in zip(texts, places, strict=True)]
        read = self._reader.read((sentence for group in own for sentence in group), occasion)
        alone = self._with_hidden_harm({sentence: each.assessment for sentence, each in read.items()}, occasion)
        # Where every sentence is plainly harmless, so is the whole. Scraps of a sentence each look harmless.
        are_plain = [group and all(read[part].is_plain and not _is_a_scrap(part) for part in group) for group in own]
        unsettled = (text.strip() for text, is_plain in zip(texts, are_plain, strict=True) if not is_plain)
        wholes = self._reader.read((whole for whole in unsettled if whole not in alone), occasion)
        assessments = []
        for text, found in zip(texts, places, strict=True):
            whole = text.strip()
            parts = [((start, end), text[start:end], alone[text[start:end]].moved(start)) for start, end in found]
            if whole in alone or whole not in wholes:
                assessments.append(Assessment.joined(each for _, _, each in parts))
                continue
            together = wholes[whole].assessment.moved(text.index(whole))
            counted = [(place, each) for place, part, each in parts if _stands_alone(part, each)]
            concerns = _concerns(together, counted, occasion.policy) if len(found) > 1 else together.concerns
            if len(found) > 1 and not any(each.findings for _, each in counted):
                assessment = together.doubted(self._window_doubt(occasion.languages.judged_as(whole)))
            else:
                assessment = _combined(together, counted)
            assessments.append(assessment._replace(concerns=concerns))
        return assessments

    def _window_doubt(self, language: Language) -> float:
        return self._encoder.config.calibration_for(language).window_doubt or 0.0

    def _with_hidden_harm(self, alone: dict[str, Assessment], occasion: Occasion) -> dict[str, Assessment]:
        """Swearing draws the tags away from a threat beside it, so the rest is judged again without it."""
        clauses = {
            sentence: clauses_beside(sentence, [finding.span for finding in found.findings])
            for sentence, found in alone.items()
            if self._may_hide_harm(sentence, found)
        }
        read = self._reader.read((clause for found in clauses.values() for _, clause in found), occasion)
        for sentence, found in clauses.items():
            again = Assessment.joined(read[clause].assessment.moved(start) for start, clause in found)
            hard = [finding for finding in again.findings if finding.span.intensity == "hard"]
            alone[sentence] = Assessment.joined(
                [alone[sentence], Assessment(again.scores if hard else [], hard, again.concerns)]
            )
        return alone

    def _may_hide_harm(self, sentence: str, found: Assessment) -> bool:
        # A rude word that is only reported can make a whole sentence look like a report.
        is_rude = found.findings or (found.score >= _DOUBTFUL_SCORE and any(listed_words(normalise(sentence))))
        if not is_rude or any(finding.span.intensity == "hard" for finding in found.findings):
            return False
        kinds = [scores.kinds for _, scores in found.scores if scores]
        hints = (max(each["threat"], each["identity_attack"]) for each in kinds)
        return max(hints, default=1) >= _MIN_HINT_OF_HARD_ABUSE


def _combined(together: Assessment, sentences_alone: Sequence[tuple[Range, Assessment]]) -> Assessment:
    """The windows' spans, which are the more exact, and what only a sentence alone has shown."""
    toxic = {place: alone for place, alone in sentences_alone if alone.findings}
    places = list(toxic)
    marked = merge_ranges((finding.span.start, finding.span.end) for finding in together.findings)
    findings = []
    for finding in together.findings:
        # A window's score may be due to any of its sentences, so a span takes that of its own.
        own = holding(places, finding.span.start)
        findings.append(finding._replace(score=toxic[own].score) if own else finding)
    worst = max(toxic.values(), key=lambda alone: alone.score, default=None)
    for (start, end), alone in toxic.items():
        is_far_from_marks = not overlaps(marked, start - _WINDOW_CHARACTERS, end + _WINDOW_CHARACTERS)
        is_needed = is_far_from_marks and (alone.score >= _SURE_SCORE or alone is worst)
        findings += [f for f in alone.findings if is_needed or _is_hidden_harm(f, marked) or _is_missed_word(f, marked)]
    return Assessment([*together.scores, *(score for alone in toxic.values() for score in alone.scores)], findings)


def _concerns(
    together: Assessment, sentences_alone: Sequence[tuple[Range, Assessment]], policy: Policy
) -> tuple[Concern, ...]:
    """The sentences' own, and the windows'. One that no sentence shows needs more evidence."""
    concerns = [concern for _, alone in sentences_alone for concern in alone.concerns]
    shown = {concern.name for concern in concerns}
    # Words of self-harm are never edited, so they must not spread over a sentence that only abuses.
    abusive = [place for place, alone in sentences_alone if alone.findings and not alone.concerns]
    for concern in together.concerns:
        score = concern.score if concern.name in shown else lowered(concern.score, _CONCERN_DOUBT)
        parts = outside(abusive if concern.name == "self_harm" else [], concern.start, concern.end)
        if score >= policy.concern_review(concern.name):
            # With no sentence of its own, it is not to be lost.
            places = parts if parts or concern.name in shown else [(concern.start, concern.end)]
            concerns += [Concern(name=concern.name, score=score, start=start, end=end) for start, end in places]
    return tuple(concerns)


def _is_missed_word(finding: Finding, marked: list[Range]) -> bool:
    span = finding.span
    return not overlaps(marked, span.start, span.end) and any(listed_words(normalise(span.text), finding.language))


def _is_hidden_harm(finding: Finding, marked: list[Range]) -> bool:
    """A threat or hate that the windows missed, or that they took for something milder and a sentence is sure of."""
    span = finding.span
    is_sure = span.category == "threat" or finding.score >= _SURE_SCORE
    return span.intensity == "hard" and (is_sure or not overlaps(marked, span.start, span.end))


def _is_a_scrap(sentence: str) -> bool:
    return sentence[-1].isalnum() or word_count(sentence) < MIN_WORDS


def _stands_alone(sentence: str, alone: Assessment) -> bool:
    """Cut off from its neighbours, a word or two such as `Disgusting.` says too little to go on."""
    scores = (alone.score, *(concern.score for concern in alone.concerns))
    is_grave = max(scores) >= _SURE_SCORE or any(finding.span.category == "threat" for finding in alone.findings)
    return is_grave or word_count(sentence) >= MIN_WORDS
