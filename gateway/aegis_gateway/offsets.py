"""Offsets in UTF-16 units, as JavaScript and Java count."""

import re
from bisect import bisect_left

from aegis_shared.detection import Concern, Detection, Span

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def in_utf16(detection: Detection, text: str) -> Detection:
    wide = [match.start() for match in _TWO_UNITS.finditer(text)]

    def converted(stretch: Span | Concern) -> Span | Concern:
        start, end = (offset + bisect_left(wide, offset) for offset in (stretch.start, stretch.end))
        return stretch.model_copy(update={"start": start, "end": end})

    changes = {"spans": list(map(converted, detection.spans)), "concerns": list(map(converted, detection.concerns))}
    return detection.model_copy(update=changes)
