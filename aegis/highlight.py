"""A verdict for the terminal."""

import regex

from shared.detection import Detection
from shared.edits import Edit, apply_edits

_COLOURS = {"soft": "\x1b[4;33m", "hard": "\x1b[1;4;31m"}
_PLAIN = "\x1b[0m"
# A comment must not be able to move the cursor, or turn the line around.
_UNPRINTABLE = regex.compile(r"(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}]")


def highlighted(text: str, detection: Detection, *, colour: bool) -> str:
    """Spans are in brackets, so that colour only adds to them."""
    marks = []
    for span in detection.spans:
        marked = f"[{_printable(span.text)}]"
        marks.append(Edit(span.start, span.end, _COLOURS[span.intensity] + marked + _PLAIN if colour else marked))
    verdict = "language not judged" if detection.score is None else f"{detection.label}, score {detection.score:.2f}"
    lines = [apply_edits(_printable(text), marks), f"  {detection.action}: {verdict} ({detection.language})"]
    for span in detection.spans:
        notes = ", ".join([span.category.replace("_", " "), span.intensity, *span.targets])
        lines.append(f"  [{_printable(' '.join(span.text.split()))}] {notes}, confidence {span.confidence:.2f}")
    return "\n".join(lines)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: " " if match[0] == "\r" else "\ufffd", text)
