"""The training loop."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch.nn import functional
from torch.utils.data import DataLoader
from tqdm import tqdm

from aegis_detector.model.checkpoint import Checkpoint
from aegis_training.learning.batches import Batches
from aegis_training.learning.corpus import Source
from aegis_training.learning.distillation import Teacher
from aegis_training.learning.features import Batch, Featuriser
from aegis_training.learning.losses import supervised_loss
from aegis_training.learning.network import Network
from aegis_training.learning.optimiser import Optimiser
from aegis_training.learning.progress import Progress
from aegis_training.learning.rehearsal import Rehearsal
from aegis_training.learning.schedule import OUR_METHOD, Method, Schedule
from aegis_training.learning.selection import Average, BestEpoch, span_f1

_DEV_BATCH_SIZE = 32


class Trainer:
    def __init__(
        self,
        base: Checkpoint,
        sources: Sequence[Source],
        schedule: Schedule,
        progress_file: Path,
        method: Method = OUR_METHOD,
        teacher: Checkpoint | None = None,
    ) -> None:
        torch.manual_seed(schedule.seed)
        torch.set_flush_denormal(True)  # Denormal moments slow a CPU run severalfold.
        self._schedule = schedule
        self._method = method
        self._width = base.config.encoder.hidden_size
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._has_half_precision = self._device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        self._precision = torch.float16 if self._device.type == "cuda" and method.float16_on_cuda else torch.bfloat16
        self._scaler = torch.GradScaler(self._device.type, enabled=self._precision == torch.float16)
        featuriser = Featuriser(base, tags_harmless_rows=method.tags_harmless_rows)
        self._batches = Batches(
            sources, featuriser, schedule.epochs, schedule.batch_size, schedule.seed, augments=method.augments
        )
        run = {"base": base.version, "rows": {s.name: len(s.train) for s in sources}, **asdict(schedule)}
        self._network = Network.from_checkpoint(base).to(self._device).train()
        self._teacher = teacher and Teacher(teacher, self._device, method)
        self._rehearsal = Rehearsal(base, self._device, len(self._batches)) if method.rehearses else None
        if self._device.type == "cpu":  # There the fused attention is slow to differentiate in bfloat16.
            self._network.encoder.set_attn_implementation("eager")
        for module in self._network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = schedule.dropout
        self._selection: Average | BestEpoch
        if method.patience:
            held_out = [replace(source, train=source.dev, passes=1) for source in sources]
            dev = Batches(held_out, featuriser, 1, _DEV_BATCH_SIZE, schedule.seed, augments=False)
            epoch_ends = self._batches.epoch_ends
            self._selection = BestEpoch(self._network, epoch_ends, method.patience, lambda: self._span_f1(dev))
        else:
            self._selection = Average(self._network, len(self._batches))
        self._optimiser = Optimiser(self._network, schedule, method, len(self._batches))
        # The loss scale is not saved: it finds its level again within a few steps.
        chosen = "best" if method.patience else "average"
        parts = {"network": self._network, chosen: self._selection, **self._optimiser.parts}
        self._progress = Progress(progress_file, run, parts)

    def run(self, loader_processes: int = 0, save_every_seconds: float = 120) -> Network:
        """Train to the end, from the progress file if there is one, and return the selected network."""
        done, total = self._progress.resume(), len(self._batches)
        loader = DataLoader(
            self._batches,
            batch_size=None,
            sampler=range(done, total),
            num_workers=loader_processes,
            generator=torch.Generator(),
            pin_memory=self._device.type == "cuda",
        )
        saved = time.monotonic()
        with tqdm(loader, "Training", total, initial=done, unit="batch", mininterval=2) as progress:
            for step, batch in enumerate(progress, done + 1):
                if batch is not None:
                    loss = self._learn(batch.to(self._device), step)
                    if step % 50 == 0:
                        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
                self._selection.consider(self._network, step)
                if self._selection.is_final:
                    break
                if time.monotonic() - saved >= save_every_seconds:
                    self._progress.save(step)
                    saved = time.monotonic()
        assert isinstance(self._selection.module, Network)
        return self._selection.module.eval()

    @torch.no_grad()
    def _span_f1(self, dev: Batches) -> float:
        self._network.eval()
        batches = (batch.to(self._device) for number in range(len(dev)) if (batch := dev[number]))
        with self._half_precision():
            score = span_f1((self._network(batch.ids, batch.mask), batch) for batch in batches)
        self._network.train()
        return score

    def _learn(self, batch: Batch, step: int) -> torch.Tensor:
        if distance := self._schedule.adversarial_step:
            push = torch.zeros(*batch.ids.shape, self._width, device=self._device, requires_grad=True)
            loss = self._backward(batch, push)
            assert push.grad is not None
            self._backward(batch, distance * functional.normalize(push.grad.flatten(1)).view_as(push))
        else:
            loss = self._backward(batch)
        if self._rehearsal:
            with self._half_precision():
                drift = self._rehearsal.loss(self._network, step)
            self._scaler.scale(drift).backward()
        self._optimiser.step(self._scaler)
        return loss

    def _half_precision(self) -> torch.autocast:
        return torch.autocast(self._device.type, self._precision, enabled=self._has_half_precision)

    def _backward(self, batch: Batch, push: torch.Tensor | float = 0.0) -> torch.Tensor:
        with self._half_precision():
            if self._teacher:
                loss = self._teacher.loss(self._network, batch)
            else:
                logits = self._network(batch.ids, batch.mask, push)
                loss = supervised_loss(logits, batch, self._method.toxic_class_weight)
        self._scaler.scale(loss).backward()
        return loss.detach()
