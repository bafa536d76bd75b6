"""Telling abuse from a report of abuse, and from a writer's words about harming themselves."""

import math
from collections.abc import Callable

from aegis_detector.findings import Assessment, Finding
from aegis_shared.edits import Range, blanked, holding, merge_ranges, overlaps
from aegis_shared.mapped_text import MappedText
from aegis_shared.markup.visible import Visible
from aegis_shared.quotations import quotations

_SURE_OF_GRAVE_HARM = 0.9


def with_victims_spared(
    visible: Visible, prose: MappedText, found: Assessment, assess: Callable[[str], Assessment]
) -> Assessment:
    """Mark the findings in quotations, and judge the rest again without those, and without any words of self-harm.

    A quotation in which nothing was found stays in its sentence, or `"They" are vermin` would lose its subject.
    """
    despair = merge_ranges((concern.start, concern.end) for concern in found.concerns if concern.name == "self_harm")
    places = [visible.shown.original_range(*place) for place in quotations(visible)] if found.findings else []
    inside = [(finding, parts) for finding in found.findings if (parts := _mostly_in(places, finding))]
    again = found
    if inside or (despair and found.findings):
        quoted = [finding.at(*part, quoted=True) for finding, parts in inside for part in parts]
        abusive = filter(None, (holding(places, finding.span.start) for finding in quoted))
        own = assess(blanked(prose.text, (prose.own_range(*place) for place in (*abusive, *despair)))).mapped_back(
            prose
        )
        apart = [f for f in found.findings if f.is_apart_from(prose) and not _mostly_in(places, f)]
        again = Assessment(found.scores + own.scores, quoted + own.findings + apart, found.concerns)
    return _beside_despair(again, found, despair) if despair else again


def _mostly_in(places: list[Range], finding: Finding) -> list[Range]:
    start, end = finding.span.start, finding.span.end
    parts = overlaps(places, start, end)
    return parts if 2 * sum(last - first for first, last in parts) >= end - start else []


def _beside_despair(again: Assessment, first: Assessment, despair: list[Range]) -> Assessment:
    """What would get the comment withheld counts only if we are sure of it."""
    marked = merge_ranges((finding.span.start, finding.span.end) for finding in first.findings)

    def stands(start: int, end: int, score: float, *, is_grave: bool) -> bool:
        return not overlaps(despair, start, end) and (score >= _SURE_OF_GRAVE_HARM or not is_grave)

    findings = [
        finding
        for finding in again.findings
        # A sentence with a hole in it can look abusive where the whole one did not.
        if overlaps(marked, (span := finding.span).start, span.end)
        and stands(span.start, span.end, finding.score, is_grave=span.intensity == "hard" and not span.quoted)
    ]
    concerns = [c for c in again.concerns if c.name == "self_harm" or stands(c.start, c.end, c.score, is_grave=True)]
    # The scores that were due to the dropped findings go with them.
    lowest = min((finding.score for finding in (*first.findings, *again.findings)), default=math.inf)
    own = {finding.score for finding in findings}
    scores = [(score, heads) for score, heads in again.scores if score < lowest or score in own]
    return Assessment(scores, findings, tuple(concerns))
