"""The table, the worst errors and the plot."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aegis.plots import new_figure
from aegis.tune.curve import Curve, Outcome
from aegis.tune.labels import Labelled

_TABLED = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_WORST = 10
_SHOWN_CHARACTERS = 100


def table(curve: Curve, chosen: float | None) -> Iterator[str]:
    yield "threshold  precision  recall  flagged"
    for threshold in sorted({*_TABLED, *filter(None, [chosen])}):
        flagged, precision, recall, load = curve[threshold]
        shown = f"{precision:9.3f}" if flagged else f"{'none':>9}"
        yield f"{threshold:9g}  {shown}  {recall:6.3f}  {load:7.1%}" + "  <- chosen" * (threshold == chosen)


def summary(outcome: Outcome) -> str:
    return f"precision {outcome.precision:.3f}, recall {outcome.recall:.3f}, {outcome.load:.1%} flagged"


def worst_errors(scored: Sequence[tuple[float, Labelled]], threshold: float) -> Iterator[str]:
    ordered = sorted(scored, key=lambda each: each[0])
    errors = {
        "Labelled harmless, but flagged": [(s, c) for s, c in reversed(ordered) if s >= threshold and not c.is_toxic],
        "Labelled toxic, but missed": [(s, c) for s, c in ordered if s < threshold and c.is_toxic],
    }
    for title, found in errors.items():
        yield f"\n{title} at {threshold:g}: {len(found):,}"
        for score, comment in found[:_WORST]:
            text = " ".join(comment.text.split())
            shown = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
            yield f"  {score:.3f}  row {comment.line}: {shown}"


def plot(curve: Curve, chosen: float | None, path: Path) -> None:
    figure = new_figure(7, 4)
    panel = figure.subplots()
    for name, label in (("precision", "precision"), ("recall", "recall"), ("load", "share flagged")):
        panel.plot(list(curve), [getattr(outcome, name) for outcome in curve.values()], label=label)
    if chosen:
        panel.axvline(chosen, color="grey", linestyle=":", label=f"chosen: {chosen:g}")
    panel.set(xlabel="threshold", xlim=(0, 1), ylim=(0, 1.02))
    panel.grid(alpha=0.3)
    panel.legend()
    figure.savefig(path, dpi=120)
