"""From rows of scores to figures, and the plot over rounds."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from sacrebleu import corpus_bleu
from scipy.stats import spearmanr

from aegis.plots import new_figure
from aegis_gateway.wire import Status
from aegis_training.evaluation.rewrites.external_measures import normalised
from aegis_training.evaluation.rewrites.pairs import Pair

Row = dict[str, Any]

_BLEU_TOKENISERS = {"en": "13a", "ko": "char", "zh": "zh"}
_ROUNDS = range(4)


def figures(pairs: Sequence[Pair], rows: Sequence[Row]) -> dict[str, float]:
    """Shares of each status are over all comments. The rest are over those that came back."""
    returned = [(pair, row) for pair, row in zip(pairs, rows, strict=True) if row["scores"]]
    result = {"returned": len(returned) / len(rows)}
    if "status" in rows[0]:
        result |= {status: fmean(row["status"] == status for row in rows) for status in get_args(Status)}
        result["by the LLM"] = fmean(row["rewriter"] == "llm" for row in rows)
        result |= {f"LLM {name} a comment": fmean(row[name] for row in rows) for name in ("calls", "tokens")}
    if returned:
        result["BLEU"] = _bleu([pair for pair, _ in returned], [row["text"] for _, row in returned])
        result["BLEU of copying these"] = _bleu([pair for pair, _ in returned], [pair.text for pair, _ in returned])
    scores = [row["scores"] for _, row in returned]
    for name in dict.fromkeys(name for row in scores for name in row):
        mean = fmean(row[name] for row in scores if name in row)
        result[name.removeprefix("log ")] = math.exp(mean) if name.startswith("log ") else mean
    if "BERTScore" in result and len({row["fidelity"] for row in scores}) > 1:
        ranks = spearmanr([row["fidelity"] for row in scores], [row["BERTScore"] for row in scores])
        result["Spearman, fidelity with BERTScore"] = float(ranks.statistic)
    return result


def _bleu(pairs: Sequence[Pair], texts: Sequence[str]) -> float:
    most = max(len(pair.references) for pair in pairs)
    references = [[normalised(pair.references[n % len(pair.references)]) for pair in pairs] for n in range(most)]
    return corpus_bleu(list(map(normalised, texts)), references, tokenize=_BLEU_TOKENISERS[pairs[0].language]).score


def plot_rounds(systems: Mapping[str, Sequence[Row]], path: Path) -> None:
    """For each system that asked the LLM, its best draft of each passage by the end of each round."""
    figure = new_figure(11, 3.4)
    panels = dict(zip(("passed", "toxicity", "fidelity"), figure.subplots(1, 3), strict=True))
    for name, rows in systems.items():
        passages: dict[str, list[Row]] = {}
        for entry in (entry for row in rows for entry in row.get("trace") or () if entry["rewriter"] == "llm"):
            passages.setdefault(entry["passage"], []).append(entry | {"passed": not entry["faults"]})
        for measure, panel in panels.items() if passages else ():
            means = [fmean(_best(drafts, last)[measure] or 0 for drafts in passages.values()) for last in _ROUNDS]
            panel.plot(_ROUNDS, means, marker="o", label=name)
            panel.set(title=measure, xlabel="reflections", xticks=_ROUNDS, ylim=(-0.02, 1.02))
    if panels["passed"].lines:
        panels["passed"].legend()
        figure.savefig(path)


def _best(drafts: Sequence[Row], last_round: int) -> Row:
    return min((d for d in drafts if d["round"] <= last_round), key=lambda d: (len(d["faults"]), -d["fidelity"]))
