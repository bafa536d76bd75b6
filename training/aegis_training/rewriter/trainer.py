"""The rewriter's training loop."""

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from aegis_training.learning.progress import Progress
from aegis_training.learning.schedule import Schedule, rate_factor
from aegis_training.rewriter.lessons import Lesson
from aegis_training.rewriter.losses import WEIGHTS, losses
from aegis_training.rewriter.network import RewriterNetwork
from aegis_training.rewriter.reader import Reader

_NEW_PARTS = ("roles.", "token_head.", "piece_bias")
_NEW_PARTS_RATE_FACTOR = 10
_PARTS_OF_A_BATCH = 2
"""Each part holds lessons of one length, which needs no padding. Together they mix the kinds of lesson."""
_SAVE_SECONDS = 180


def learn(
    network: RewriterNetwork,
    lessons: Sequence[Lesson],
    writable: Mapping[str, list[int]],
    schedule: Schedule,
    progress_file: Path,
) -> None:
    """One pass over the lessons, in which some may stand several times. The same call resumes."""
    torch.set_flush_denormal(True)  # Denormal moments slow a CPU run severalfold.
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    has_half_precision = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    network.to(device)
    batches = _batches(lessons, schedule)
    optimiser = _optimiser(network, schedule)
    rates = torch.optim.lr_scheduler.LambdaLR(optimiser, partial(rate_factor, total=len(batches)))
    run = {"base": network.config.name, "lessons": len(lessons), **asdict(schedule)}
    progress = Progress(progress_file, run, {"network": network, "optimiser": optimiser, "rates": rates})
    done, saved = progress.resume(), time.monotonic()
    reader = Reader(network, (lesson.layout for batch in batches[done:] for part in batch for lesson in part))
    recent = dict.fromkeys(WEIGHTS, 0.0)
    with tqdm(batches[done:], "Training", len(batches), initial=done, unit="batch", mininterval=20) as bar:
        for step, batch in enumerate(bar, done + 1):
            with torch.autocast(device.type, torch.bfloat16, enabled=has_half_precision):
                parts = [losses(network, p, reader.states([each.layout for each in p]), writable) for p in batch]
            found = {kind: torch.stack(each) for kind in WEIGHTS if (each := [x for p in parts for x in p[kind]])}
            total = torch.stack([WEIGHTS[kind] * loss.sum() for kind, loss in found.items()]).sum()
            (total / schedule.batch_size).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            rates.step()
            recent |= {kind: 0.97 * recent[kind] + 0.03 * loss.mean().item() for kind, loss in found.items()}
            bar.set_postfix(recent, refresh=False)
            if time.monotonic() - saved >= _SAVE_SECONDS:
                progress.save(step)
                saved = time.monotonic()


def _optimiser(network: RewriterNetwork, schedule: Schedule) -> torch.optim.Optimizer:
    learning = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    new = [learning.pop(name) for name in list(learning) if name.startswith(_NEW_PARTS)]
    groups: list[dict[str, Any]] = [
        {"params": [*learning.values()]},
        {"params": new, "lr": _NEW_PARTS_RATE_FACTOR * schedule.learning_rate},
    ]
    return torch.optim.AdamW(
        groups, lr=schedule.learning_rate, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
    )


def _batches(lessons: Sequence[Lesson], schedule: Schedule) -> list[list[list[Lesson]]]:
    chance = random.Random(schedule.seed)
    by_length = sorted(chance.sample(lessons, len(lessons)), key=lambda lesson: len(lesson.layout))
    size = max(1, schedule.batch_size // _PARTS_OF_A_BATCH)
    parts = [by_length[first : first + size] for first in range(0, len(by_length), size)]
    chance.shuffle(parts)
    return [parts[first : first + _PARTS_OF_A_BATCH] for first in range(0, len(parts), _PARTS_OF_A_BATCH)]
