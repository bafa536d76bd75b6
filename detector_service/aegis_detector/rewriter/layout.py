"""What the rewriter's encoder is given. Training and serving both lay their input out here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aegis_detector.text.tokenizer import PADDING

BLANK = PADDING
"""XLM-R's `<mask>`, moved to that piece's place. The writer fills it, or gives the closing piece to stop."""
MAX_POSITIONS = 512


class Role(IntEnum):
    """What a token is to the task. Each role has a vector, which is added partway up the encoder."""

    PLAIN = 0
    FLAGGED = 1
    REPLACED = 2
    WRITTEN = 3
    DRAFT_KEPT = 4
    DRAFT_BESIDE_GAP = 5
    DRAFT_MOVED = 6
    DRAFT_NEW = 7
    ORIGINAL_KEPT = 8
    ORIGINAL_MOVED = 9
    ORIGINAL_GONE = 10
    ORIGINAL_FLAGGED = 11


@dataclass
class Layout:
    """Tokens in groups. A group sees itself and chosen earlier tokens, so adding one changes nothing before it."""

    pieces: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    roles: list[Role] = field(default_factory=list)
    _groups: list[tuple[range, Sequence[int]]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.pieces)

    def add(self, pieces: Sequence[int], roles: Iterable[Role], position: int = 0, sees: Sequence[int] = ()) -> range:
        """Add a group at consecutive positions, and return its tokens' numbers."""
        group = range(len(self), len(self) + len(pieces))
        self.pieces += pieces
        self.positions += range(position, position + len(pieces))
        self.roles += roles
        self._groups.append((group, sees))
        return group

    def copy(self) -> Self:
        return type(self)([*self.pieces], [*self.positions], [*self.roles], [*self._groups])

    def visibility(self, first: int = 0) -> NDArray[np.bool_]:
        """For each token from `first` on, which of all the tokens it attends to."""
        visible = np.zeros((len(self) - first, len(self)), bool)
        for group, sees in self._groups:
            if group.start >= first:
                visible[group.start - first : group.stop - first, [*sees, *group]] = True
        return visible
