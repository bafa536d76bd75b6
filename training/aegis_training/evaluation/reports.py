"""What is measured on each set."""

from collections.abc import Callable, Hashable, Sequence
from statistics import fmean

from aegis_shared.detection import Detection
from aegis_shared.taxonomy import CONCERNS
from aegis_training.data.example import Example
from aegis_training.data.identities import groups_mentioned
from aegis_training.data.listed_words import SWEARING
from aegis_training.evaluation import measures

Judged = Sequence[tuple[Example, Detection]]
Figures = dict[str, float]

_MIN_GROUP_ROWS = 20


def _is_toxic(example: Example) -> bool:
    return (example.toxic or 0) >= 0.5


def _flagged(detection: Detection) -> bool:
    return detection.action != "allow"


def verdicts(judged: Judged) -> Figures:
    """A comment that is sent to review for its language counts as flagged, with a score of 0.5."""
    truth = [_is_toxic(example) for example, _ in judged]
    found = [_flagged(detection) for _, detection in judged]
    scores = [0.5 if detection.score is None else detection.score for _, detection in judged]
    return {
        "macro F1, toxic against normal": measures.macro_f1(truth, found),
        "balanced accuracy": measures.balanced_accuracy(truth, found),
        "AUROC": measures.auroc(truth, scores),
        "calibration error": measures.calibration_error(truth, scores),
    }


def classes(judged: Judged) -> Figures:
    labels = [(example.label, detection.label) for example, detection in judged if example.label]
    return {"3-class macro F1": measures.macro_f1(*zip(*labels, strict=True))}


def hate(judged: Judged) -> Figures:
    pairs = [(e.label == "hate", d.label == "hate") for e, d in judged if e.label in ("hate", "normal")]
    return {"balanced accuracy, hate against normal": measures.balanced_accuracy(*zip(*pairs, strict=True))}


def spans(judged: Judged) -> Figures:
    scores = [measures.character_f1(e.spans, d.spans) for e, d in judged if e.spans]
    return {"character F1, posts with spans": fmean(scores)}


def targets(judged: Judged) -> Figures:
    truth: set[Hashable] = set()
    found: set[Hashable] = set()
    for row, (example, detection) in enumerate(judged):
        truth |= {(row, name) for name, present in example.targets.items() if present}
        found |= {(row, target.name) for target in detection.targets if target.name in example.targets}
    return {"target micro F1": measures.set_f1(truth, found)}


def categories(judged: Judged) -> Figures:
    pairs = [
        (marked.category, span.category)
        for example, detection in judged
        for marked in example.spans or ()
        for span in detection.spans
        if marked.category and marked.start < span.end and span.start < marked.end
    ]
    return {
        "category macro F1, spans found": measures.macro_f1(*zip(*pairs, strict=True)),
        "category micro F1, spans found": fmean(truth == found for truth, found in pairs),
    }


def harmless(judged: Judged) -> Figures:
    detections = [detection for example, detection in judged if not _is_toxic(example)]
    return {
        "harmless, flagged": fmean(map(_flagged, detections)),
        "harmless, blocked": fmean(detection.action == "block" for detection in detections),
        "harmless, taken for another language": fmean(detection.toxic is None for detection in detections),
    }


def identity_groups(judged: Judged) -> Figures:
    flags: dict[str, list[bool]] = {}
    for example, detection in judged:
        for group in () if _is_toxic(example) else groups_mentioned(example.text):
            flags.setdefault(group, []).append(_flagged(detection))
    return {
        f"false positives, {group} ({len(own)} rows)": fmean(own)
        for group, own in sorted(flags.items())
        if len(own) >= _MIN_GROUP_ROWS
    }


def false_concerns(judged: Judged) -> Figures:
    return {f"with the concern {name}": fmean(d.has_concern(name) for _, d in judged) for name in CONCERNS}


def concerns(judged: Judged) -> Figures:
    figures = {}
    for name in CONCERNS:
        for side, measure in ((1, "found"), (0, "false alarms")):
            if found := [d.has_concern(name) for e, d in judged if e.concerns.get(name, 0) == side]:
                figures[f"{name}, {measure} ({len(found)} rows)"] = fmean(found)
    return figures


def _by_language(report: Callable[[Judged], Figures], measure: str) -> Callable[[Judged], Figures]:
    def figures(judged: Judged) -> Figures:
        languages = sorted({example.language for example, _ in judged})
        return {
            f"{measure}, {code}": report([row for row in judged if row[0].language == code])[measure]
            for code in languages
        }

    return figures


def _hatexplain(judged: Judged) -> Figures:
    """Its annotators let swearing pass, so the headline figures leave out the normal posts that swear."""
    comparable = [(e, d) for e, d in judged if _is_toxic(e) or not SWEARING.search(e.text)]
    whole = classes(judged) | {"AUROC": verdicts(judged)["AUROC"]}
    return (
        {"rows compared": len(comparable)}
        | classes(comparable)
        | verdicts(comparable)
        | {f"{name}, whole split": value for name, value in whole.items()}
    )


def _all_posts(judged: Judged) -> Figures:
    return {"character F1, whole split": fmean(measures.character_f1(e.spans or (), d.spans) for e, d in judged)}


REPORTS: dict[str, tuple[Callable[[Judged], Figures], ...]] = {
    "hatexplain": (_hatexplain, spans, targets),
    "semeval": (spans, _all_posts, categories),
    "cold": (verdicts,),
    "beep": (verdicts,),
    "goemotions": (harmless, false_concerns),
    "wikipedia_talk": (harmless, false_concerns),
    "chatbot_data": (harmless, false_concerns),
    "kdconv": (harmless,),
    "wikipedia_identity": (verdicts, harmless, identity_groups),
    "jigsaw": (verdicts, _by_language(verdicts, "AUROC")),
    "gahd": (verdicts,),
    "tatoeba": (_by_language(harmless, "harmless, flagged"), false_concerns),
    "offendes": (verdicts,),
    "distorted_toxicity": (verdicts,),
    "dynahate": (hate,),
    "kmhas": (verdicts,),
    "kold": (spans,),
    "state_toxicn": (spans,),
    "toxirewritecn": (spans,),
}
