"""The writer's two questions about a flagged span: which pieces have to go, and what comes in their place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aegis_detector.rewriter.layout import BLANK, MAX_POSITIONS, Layout, Role
from aegis_detector.rewriter.pieces import Pieces
from aegis_detector.text.tokenizer import CLOSING, OPENING
from aegis_shared.edits import Range

MAX_REPLACED = 14
MAX_WRITTEN = 8
MAX_PASSAGE_PIECES = MAX_POSITIONS - MAX_REPLACED - 3
_REACH = 5


def passage_layout(pieces: Pieces, flagged: Sequence[Range]) -> Layout:
    """Token `n + 1` is piece `n`."""
    ids = pieces.ids[:MAX_PASSAGE_PIECES]
    inside = {index for extent in flagged for index in range(*extent)}
    roles = [Role.FLAGGED if index in inside else Role.PLAIN for index in range(-1, len(ids) + 1)]
    layout = Layout()
    layout.add([OPENING, *ids, CLOSING], roles)
    return layout


def extents_about(pieces: Pieces, flagged: Range) -> NDArray[np.int64]:
    """Every extent that an edit of the flagged one may have. The first is empty, and leaves the span as it is."""
    start, end = flagged
    cuts = [cut for cut in pieces.cuts if start - _REACH <= cut <= min(end + _REACH, MAX_PASSAGE_PIECES)]
    found = [(a, b) for a in cuts if a < end for b in cuts if max(a, start) < b <= a + MAX_REPLACED]
    return np.array([(0, 0), *found])


def extent_logits(token_logits: Any, extents: NDArray[np.int64]) -> Any:
    """Sums each token's logits of opening, lying in and closing an edit. It takes NumPy's arrays or torch's."""
    first, last = extents.T
    opens, inside, closes = token_logits[:, 0], token_logits[:, 1].cumsum(0), token_logits[:, 2]
    edited = opens[first + 1] + inside[last] - inside[first] + closes[last]
    edited[0] = 0
    return edited


@dataclass(frozen=True)
class Gap:
    """An extent taken out of a passage, with the pieces written into it so far."""

    extent: Range
    written: tuple[int, ...]
    _sees: tuple[int, ...]

    @classmethod
    def opened(cls, layout: Layout, extent: Range) -> "Gap":
        """The old words are seen only after the passage's end, where they do not crowd the new ones' positions."""
        passage = range(layout.pieces.index(CLOSING) + 1)
        gone = range(extent[0] + 1, extent[1] + 1)
        old = layout.add([layout.pieces[at] for at in gone], [Role.REPLACED] * len(gone), len(passage) + 1, passage)
        return cls(extent, (), (*passage[: gone.start], *passage[gone.stop + 1 :], *old))

    def ask(self, layout: Layout) -> int:
        """Add a blank with the rest of the passage closed up behind it. That token gives the next piece."""
        follower = layout.pieces[self.extent[1] + 1]
        return layout.add([BLANK, follower], [Role.PLAIN] * 2, self._position, self._sees)[0]

    def with_piece(self, layout: Layout, piece: int) -> "Gap":
        token = layout.add([piece], [Role.WRITTEN], self._position, self._sees)[0]
        return Gap(self.extent, (*self.written, piece), (*self._sees, token))

    @property
    def _position(self) -> int:
        return self.extent[0] + 1 + len(self.written)
