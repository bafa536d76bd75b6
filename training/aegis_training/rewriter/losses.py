"""How wrong the network is on a batch of lessons of any kinds."""

from collections.abc import Mapping, Sequence

import torch
from torch.nn import functional

from aegis_detector.rewriter.checkpoint import EXTENT_LOGITS, FLAW_LOGITS, HARM_LOGIT, OVERLOOKED_LOGIT, VERDICTS
from aegis_detector.rewriter.writing import extent_logits
from aegis_detector.text.tokenizer import CLOSING
from aegis_training.rewriter.lessons import Lesson
from aegis_training.rewriter.network import RewriterNetwork

WEIGHTS = {"extent": 0.7, "piece": 0.4, "overlooked": 0.4, "harm": 1.0, "verdict": 2.0}


def losses(
    network: RewriterNetwork, lessons: Sequence[Lesson], states: torch.Tensor, writable: Mapping[str, list[int]]
) -> dict[str, list[torch.Tensor]]:
    """The loss on each question, by its kind. It is cross-entropy, in which several answers may be right."""
    device = states.device
    found: dict[str, list[torch.Tensor]] = {kind: [] for kind in WEIGHTS}
    with torch.autocast(device.type, enabled=False):
        token_logits = network.token_head(states.float())
    for lesson, logits in zip(lessons, token_logits.unbind(), strict=True):
        for extents, are_right in lesson.extents:
            scores = extent_logits(logits[:, EXTENT_LOGITS], extents)
            found["extent"].append(scores.logsumexp(0) - scores[are_right.tolist()].logsumexp(0))
        if lesson.overlooked:
            signs = torch.tensor([-1.0 if answer else 1.0 for answer in lesson.overlooked.values()], device=device)
            found["overlooked"].append(
                functional.softplus(signs * logits[[*lesson.overlooked], OVERLOOKED_LOGIT]).sum()
            )
        if lesson.harm_lingers is not None:
            harm = logits[: lesson.layout.pieces.index(CLOSING) + 1, HARM_LOGIT].logsumexp(0)
            found["harm"].append(functional.softplus(-harm if lesson.harm_lingers else harm))
        if lesson.verdicts:
            flaws = logits[: len(lesson.layout), FLAW_LOGITS]
            verdicts = functional.pad(flaws.logsumexp(0), (1, 0))
            blamed = functional.pad(flaws[[*lesson.flawed]].logsumexp(0), (1, 0)) if lesson.flawed else verdicts
            found["verdict"].append(
                verdicts.logsumexp(0) - blamed[[v in lesson.verdicts for v in VERDICTS]].logsumexp(0)
            )
    for language, pieces in writable.items():
        asked = [
            (row, token, piece)
            for row, lesson in enumerate(lessons)
            if lesson.language == language
            for token, piece in lesson.next_pieces.items()
        ]
        if asked:
            rows, tokens, answers = torch.tensor(asked, device=device).T
            choices = torch.tensor(pieces, device=device)
            logits = network.piece_logits(states[rows, tokens], choices)
            wanted = torch.searchsorted(choices, answers.contiguous())
            found["piece"] += functional.cross_entropy(logits, wanted, reduction="none").unbind()
    return found
