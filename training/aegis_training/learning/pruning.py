"""Taking out the attention heads and neurons that do least for the time that they cost.

This is the Optimal Brain Surgeon (Hassibi and Stork, 1993), applied to whole heads and neurons. Each leaves the inputs
of one linear map, whose other weights are then refitted to make up for it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from tqdm import tqdm

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import EncoderShape, LayerWidth
from aegis_training.learning.batches import Batches
from aegis_training.learning.corpus import Source
from aegis_training.learning.distillation import likeness
from aegis_training.learning.features import Batch, Featuriser
from aegis_training.learning.network import Network

_BATCHES, _BATCH_ROWS = 200, 32
_NEURONS_A_CUT = 32
_NEURONS_A_HEAD = 3.2
"""The time of a head, for each of its inputs: it has twice a neuron's weights, and its attention besides."""
_DAMPING = 0.003
_MOST_SAY = 20.0
"""Of one token, against the average."""


class _Cut(NamedTuple):
    harm: float
    """For each unit of time that it saves."""
    units: torch.Tensor


@dataclass
class _Part:
    """A layer's heads, or its neurons. These are its units."""

    feeders: list[str]
    outlet: str
    """The linear map that reads them."""
    unit_size: int
    units_a_cut: int
    unit_time: float

    def observe(self, network: Network) -> None:
        linear = network.get_submodule(self.outlet)
        assert isinstance(linear, torch.nn.Linear)
        outputs, inputs = linear.weight.shape
        # The bias is the weight of one more input, which is always 1.
        self._weights = torch.cat([linear.weight, linear.bias[:, None]], dim=1).detach().double().cpu()
        self._moments = linear.weight.new_zeros(inputs + 1, inputs + 1)
        self._stakes = linear.weight.new_zeros(outputs, outputs)
        self.kept = torch.arange(inputs // self.unit_size)
        linear.register_forward_hook(self._watch)

    def _watch(self, _: torch.nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        output.register_hook(lambda slopes: self._count(inputs[0].detach().flatten(0, 1), slopes.flatten(0, 1)))

    def _count(self, inputs: torch.Tensor, slopes: torch.Tensor) -> None:
        """A token has more say where the outputs hang on it, as they do on a rude word. Padding has none."""
        say = slopes.float().square().sum(dim=1, keepdim=True)
        say = (say / say.mean()).clamp(max=_MOST_SAY) + (say > 0) / 2
        weighted = torch.nn.functional.pad(inputs.float(), (0, 1), value=1) * say.sqrt()
        with torch.autocast(inputs.device.type, enabled=False):
            self._moments += weighted.T @ weighted
            self._stakes += slopes.float().T @ slopes.float()

    def prepare(self) -> None:
        moments = (self._moments / self._moments[-1, -1]).double().cpu()
        self._inverse = torch.linalg.inv(moments + _DAMPING * moments.diag()[:-1].mean() * torch.eye(len(moments)))
        self._stakes = self._stakes.double().cpu()

    def cheapest_cut(self) -> _Cut:
        if len(self.kept) <= self.units_a_cut:
            return _Cut(torch.inf, self.kept)
        inputs = self.inputs_of(self.kept)
        weights, blocks = self._weights.T[inputs], self._inverse[inputs[:, :, None], inputs[:, None, :]]
        harms = (torch.linalg.solve(blocks, weights) * (weights @ self._stakes)).sum(dim=(1, 2))
        least, places = harms.topk(self.units_a_cut, largest=False)
        return _Cut(float(least.mean()) / self.unit_time, self.kept[places])

    def make(self, cut: _Cut) -> None:
        gone = self.inputs_of(cut.units).flatten()
        amends = torch.linalg.solve(self._inverse[gone][:, gone], self._inverse[gone])
        self._weights -= self._weights[:, gone] @ amends
        self._inverse -= self._inverse[:, gone] @ amends
        self.kept = self.kept[~torch.isin(self.kept, cut.units)]

    def inputs_of(self, units: torch.Tensor) -> torch.Tensor:
        return units[:, None] * self.unit_size + torch.arange(self.unit_size)

    def tensors(self, whole: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        kept = self.inputs_of(self.kept).flatten()
        fed = {name: whole[name][kept] for each in self.feeders for name in (f"{each}.weight", f"{each}.bias")}
        return fed | {f"{self.outlet}.weight": self._weights[:, kept], f"{self.outlet}.bias": self._weights[:, -1]}


def pruned(teacher: Checkpoint, share: float, sources: Sequence[Source]) -> Checkpoint:
    """With this share of the time that its heads and neurons take. The rows show what each of them does."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network, shape = Network.from_checkpoint(teacher).to(device).eval(), teacher.config.encoder
    layers = list(_parts(shape))
    parts = [part for layer in layers for part in layer]
    for part in parts:
        part.observe(network)
    batches = Batches(sources, Featuriser(teacher), 1, _BATCH_ROWS, seed=0, augments=True)
    numbers = tqdm(range(min(_BATCHES, len(batches))), "Weighing heads and neurons", mininterval=2)
    _probe(network, (batch.to(device) for number in numbers if (batch := batches[number])))
    for part in parts:
        part.prepare()
    _cut_down(parts, share)
    weights = {name: torch.from_numpy(weight) for name, weight in network.weights(teacher.config).items()}
    for part in parts:
        weights |= part.tensors(weights)
    widths = tuple(LayerWidth(heads=len(heads.kept), neurons=len(neurons.kept)) for heads, neurons in layers)
    config = teacher.config.model_copy(update={"encoder": shape.model_copy(update={"pruned_to": widths})})
    floats = {name: weight.float().contiguous().numpy() for name, weight in weights.items()}
    return Checkpoint(
        config, teacher.tokenizer_json, {**teacher.tensors, **Checkpoint.quantised(config, "", floats).tensors}
    )


def _parts(shape: EncoderShape) -> Iterator[tuple[_Part, _Part]]:
    for index in range(shape.num_hidden_layers):
        layer = f"encoder.encoder.layer.{index}"
        feeders = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        yield (
            _Part(feeders, f"{layer}.attention.output.dense", shape.head_size, 1, _NEURONS_A_HEAD * shape.head_size),
            _Part([f"{layer}.intermediate.dense"], f"{layer}.output.dense", 1, _NEURONS_A_CUT, 1),
        )


def _probe(network: Network, batches: Iterable[Batch]) -> None:
    """The slopes of a random sum of the outputs have the curvature of a student's loss as their covariance."""
    torch.manual_seed(0)
    network.requires_grad_(False)
    for batch in batches:
        push = torch.zeros((), device=batch.ids.device, requires_grad=True)
        _, outputs = likeness(network, *network.states(batch.ids, batch.mask, push), batch.mask)
        torch.stack([(torch.randn_like(output) * output).sum() for output in outputs]).sum().backward()


def _cut_down(parts: list[_Part], share: float) -> None:
    def time() -> float:
        return sum(len(part.kept) * part.unit_time for part in parts)

    goal, cuts = share * time(), [part.cheapest_cut() for part in parts]
    while time() > goal and (least := min(cut.harm for cut in cuts)) < torch.inf:
        place = [cut.harm for cut in cuts].index(least)
        parts[place].make(cuts[place])
        cuts[place] = parts[place].cheapest_cut()
