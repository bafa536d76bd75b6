"""Running the network over batches of layouts, without repeating the work of its frozen half."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from aegis_detector.rewriter.layout import Layout
from aegis_training.rewriter.network import RewriterNetwork


class Reader:
    """Most layouts are taught several times. The frozen half's states are kept until a layout's last turn."""

    def __init__(self, network: RewriterNetwork, to_come: Iterable[Layout]) -> None:
        self._network = network
        self._turns = Counter(map(_frozen_input, to_come))
        self._kept: dict[int, torch.Tensor] = {}

    def states(self, layouts: Sequence[Layout]) -> torch.Tensor:
        keys = [_frozen_input(layout) for layout in layouts]
        if new := {key: layout for key, layout in zip(keys, layouts, strict=True) if key not in self._kept}:
            pieces, positions, _, visible = self._padded([*new.values()])
            for (key, layout), row in zip(new.items(), self._network.frozen(pieces, positions, visible), strict=True):
                self._kept[key] = row[: len(layout)].half()
        halfway = pad_sequence([self._kept[key] for key in keys], batch_first=True).float()
        self._turns.subtract(keys)
        for key in {key for key in keys if self._turns[key] <= 0}:
            del self._kept[key]
        _, _, roles, visible = self._padded(layouts)
        states: torch.Tensor = self._network(halfway, roles, visible)
        return states

    def _padded(self, layouts: Sequence[Layout]) -> list[torch.Tensor]:
        shape = len(layouts), max(map(len, layouts))
        pieces, positions, roles = (np.zeros(shape, np.int64) for _ in range(3))
        visible = np.zeros((*shape, shape[1]), bool)
        for row, layout in enumerate(layouts):
            used = slice(len(layout))
            pieces[row, used], positions[row, used], roles[row, used] = layout.pieces, layout.positions, layout.roles
            visible[row, used, used] = layout.visibility()
        device = self._network.piece_bias.device
        return [torch.from_numpy(part).to(device) for part in (pieces, positions, roles, visible)]


def _frozen_input(layout: Layout) -> int:
    return hash((*layout.pieces, *layout.positions, layout.visibility().tobytes()))
