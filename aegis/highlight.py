"""A verdict for the terminal."""

from aegis.terminal import printable
from aegis_shared.detection import Detection
from aegis_shared.edits import Edit, apply_edits

_COLOURS = {"soft": "\x1b[4;33m", "hard": "\x1b[1;4;31m"}
_PLAIN = "\x1b[0m"


def highlighted(text: str, detection: Detection, *, colour: bool) -> str:
    """Spans are in brackets, so that colour only adds to them."""
    marks = []
    for span in detection.spans:
        marked = f"[{printable(span.text)}]"
        marks.append(Edit(span.start, span.end, _COLOURS[span.intensity] + marked + _PLAIN if colour else marked))
    verdict = "language not judged" if detection.score is None else f"{detection.label}, score {detection.score:.2f}"
    lines = [apply_edits(printable(text), marks), f"  {detection.action}: {verdict} ({detection.language})"]
    for span in detection.spans:
        notes = ", ".join([span.category.replace("_", " "), span.intensity, *span.targets])
        lines.append(f"  [{printable(' '.join(span.text.split()))}] {notes}, confidence {span.confidence:.2f}")
    for concern in detection.concerns:
        words = printable(" ".join(text[concern.start : concern.end].split()))
        lines.append(f"  [{words}] concern: {concern.name.replace('_', ' ')}, score {concern.score:.2f}")
    return "\n".join(lines)
