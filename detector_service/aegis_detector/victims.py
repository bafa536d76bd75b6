"""Telling abuse from a report of abuse, and from a writer's words about harming themselves."""

from collections.abc import Callable

from aegis_detector.findings import Assessment, Finding
from aegis_detector.text.boundaries import Boundaries
from aegis_shared.detection import places_of_despair
from aegis_shared.edits import Range, blanked, holding, mostly_in, outside, overlaps
from aegis_shared.mapped_text import MappedText
from aegis_shared.sentences import has_substance

SURE_OF_GRAVE_HARM = 0.9
_EVEN = 0.5


def with_reports_marked(
    quotations: list[Range], prose: MappedText, found: Assessment, assess: Callable[[str], Assessment]
) -> Assessment:
    """Mark the findings in quotations, and judge the writer's own words again without those quotations.

    A quotation in which nothing was found stays in its sentence, or `"They" are vermin` would lose its subject.
    """
    parts = [(finding, mostly_in(quotations, finding.span.start, finding.span.end)) for finding in found.findings]
    if not (quoted := [finding.at(*part, quoted=True) for finding, inside in parts for part in inside]):
        return found
    abusive = filter(None, (holding(quotations, finding.span.start) for finding in quoted))
    own = assess(blanked(prose.text, (prose.own_range(*place) for place in abusive))).mapped_back(prose)
    apart = [finding for finding, inside in parts if finding.is_apart_from(prose) and not inside]
    return Assessment(found.scores + own.scores, quoted + own.findings + apart, found.concerns + own.concerns)


def with_self_harm_spared(text: str, found: Assessment) -> Assessment:
    """Take those words out of every span."""
    despair = places_of_despair(found.concerns)
    if not any(overlaps(despair, finding.span.start, finding.span.end) for finding in found.findings):
        return found
    boundaries = Boundaries(text)
    findings = [
        finding.at(*boundaries.snap(start, end))
        for finding in found.findings
        for start, end in _remainder(finding, despair)
        if has_substance(text[start:end])
    ]
    # The scores that were due to the dropped findings go with them.
    lowest = min(_EVEN, *(finding.score for finding in found.findings))
    own = {finding.score for finding in findings}
    scores = [(score, heads) for score, heads in found.scores if score < lowest or score in own]
    return Assessment(scores, findings, found.concerns)


def _remainder(finding: Finding, despair: list[Range]) -> list[Range]:
    """A span that is mostly those words was a mistake, unless it is a sure threat, as in `I'll kill you and myself`."""
    span = finding.span
    is_real = not mostly_in(despair, span.start, span.end) or (
        span.category == "threat" and finding.score >= SURE_OF_GRAVE_HARM
    )
    return outside(despair, span.start, span.end) if is_real else []
