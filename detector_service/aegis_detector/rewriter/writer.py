"""The likeliest edits of each flagged span, and their likeliest combinations."""

import math
from typing import NamedTuple

import numpy as np

from aegis_detector.model.heads import log_softmax, sigmoid
from aegis_detector.rewriter.checkpoint import EXTENT_LOGITS, HARM_LOGIT, OVERLOOKED_LOGIT
from aegis_detector.rewriter.runtime import RewriterRuntime
from aegis_detector.rewriter.style import rewritten
from aegis_detector.rewriter.writing import (
    MAX_PASSAGE_PIECES,
    MAX_REPLACED,
    MAX_WRITTEN,
    Gap,
    extent_logits,
    extents_about,
    passage_layout,
)
from aegis_detector.text.tokenizer import CLOSING
from aegis_shared.edits import MASK, Edit, Range, merge_ranges, overlaps
from aegis_shared.service_messages import Passage

_MAX_SPANS = 6
"""In a passage with more, some edit would nearly always be wrong."""
_EXTENTS = 4
_BEAM = 6
_HOPELESS = 4.5
"""How far a log-probability may fall behind the best finished one's."""
_COMBINATIONS = 12
_SURELY_HARMLESS = 0.6
_SURELY_OVERLOOKED = 0.5
_MAX_OPENING_PIECES = 2


class Proposal(NamedTuple):
    log_probability: float
    edits: tuple[Edit, ...]


class Writer:
    """Good for one passage."""

    def __init__(self, runtime: RewriterRuntime, passage: Passage) -> None:
        self._runtime = runtime
        self._passage = passage
        self._pieces = runtime.vocabulary.read(passage.text)
        self._read(self._pieces.extents((span.start, span.end) for span in passage.spans))

    def flag_overlooked(self) -> None:
        """One rude word draws the detector's tags away from a milder one, which would spoil every draft."""
        chances = sigmoid(self._reading.logits[1:-1, OVERLOOKED_LOGIT])
        found = merge_ranges((piece, piece + 1) for piece in np.flatnonzero(chances >= _SURELY_OVERLOOKED).tolist())
        if apart := [(start, end) for start, end in found if not overlaps(self._flagged, start - 1, end + 1)]:
            self._read(sorted(self._flagged + apart))

    def flag_opening(self) -> bool:
        """A call such as `Hey` before the first span can keep the rest sounding rude. False if there is none."""
        if has_opening := bool(self._flagged) and 0 < self._flagged[0][0] <= _MAX_OPENING_PIECES:
            self._read([(0, self._flagged[0][1]), *self._flagged[1:]])
        return has_opening

    def lingering_harm(self) -> float:
        """The probability that the passage is harmful even without its rude words."""
        return float(sigmoid(np.logaddexp.reduce(self._reading.logits[:, HARM_LOGIT])))

    def harmless_parts(self) -> list[Range]:
        """What was flagged, but a rewrite would very likely keep. A slur, or a span too long to edit, has none."""
        hard = self._pieces.extents((span.start, span.end) for span in self._passage.spans if span.intensity == "hard")
        kept: list[Range] = []
        for start, end in self._flagged:
            if end - start > MAX_REPLACED or end > MAX_PASSAGE_PIECES or overlaps(hard, start, end):
                continue
            extents, log_chances = self._extents((start, end))
            for piece in range(start, end) if len(extents) > 1 else ():
                is_spared = (piece < extents[:, 0]) | (extents[:, 1] <= piece)
                if np.exp(log_chances[is_spared]).sum() >= _SURELY_HARMLESS:
                    kept.append(self._pieces.ranges[piece])
        return merge_ranges(kept)

    def proposals(self) -> dict[str, Proposal]:
        """By the text that each gives, likeliest first."""
        beam = [Proposal(0.0, ())]
        for flagged in self._flagged if len(self._flagged) <= _MAX_SPANS else ():
            options, grown = self._options(flagged), []
            for earlier in beam:
                reached = earlier.edits[-1].end if earlier.edits else 0
                if reached >= self._pieces.stretch(flagged)[1]:  # The last edit took this span in.
                    grown.append(earlier)
                    continue
                grown += [
                    Proposal(earlier.log_probability + option.log_probability, earlier.edits + option.edits)
                    for option in options
                    if all(edit.start >= reached for edit in option.edits)
                ]
            beam = sorted(grown, reverse=True)[:_COMBINATIONS]
        texts: dict[str, Proposal] = {}
        for proposal in beam:
            texts.setdefault(rewritten(self._passage.text, proposal.edits, self._passage.language), proposal)
        return {text: proposal for text, proposal in texts.items() if text.lower() != self._passage.text.lower()}

    def _read(self, flagged: list[Range]) -> None:
        self._flagged = flagged
        self._layout = passage_layout(self._pieces, flagged)
        self._reading = self._runtime.read(self._layout)

    def _extents(self, flagged: Range) -> tuple[np.ndarray, np.ndarray]:
        extents = extents_about(self._pieces, flagged)
        return extents, log_softmax(extent_logits(self._reading.logits[:, EXTENT_LOGITS], extents))

    def _options(self, flagged: Range) -> list[Proposal]:
        """A beam search over a span's extents and the pieces written into them."""
        extents, log_chances = self._extents(flagged)
        layout, reading, language = self._layout.copy(), self._reading, self._passage.language
        likeliest = (np.argsort(-log_chances[1:])[:_EXTENTS] + 1).tolist()
        beam = [
            (float(log_chances[index]), Gap.opened(layout, tuple(extents[index].tolist())))
            for index in likeliest
            if log_chances[index] > log_chances[likeliest[0]] - _HOPELESS
        ]
        writable = self._runtime.writable[language]
        stop = int(np.searchsorted(writable, CLOSING))
        finished: list[tuple[float, Gap]] = []
        while beam:
            blanks = [gap.ask(layout) for _, gap in beam]
            reading = self._runtime.read(layout, reading)
            scores = self._runtime.next_pieces(reading, blanks, language) + [[score] for score, _ in beam]
            finished += [(float(score), gap) for score, (_, gap) in zip(scores[:, stop], beam, strict=True)]
            finished = sorted(finished, key=lambda each: -each[0])[:_BEAM]
            least = max(finished[0][0] - _HOPELESS, finished[-1][0] if len(finished) == _BEAM else -math.inf)
            scores[:, stop] = -np.inf
            rows, columns = np.unravel_index(np.argpartition(-scores, _BEAM, axis=None)[:_BEAM], scores.shape)
            beam = [
                (float(scores[row, column]), beam[row][1].with_piece(layout, int(writable[column])))
                for row, column in zip(rows, columns, strict=True)
                if scores[row, column] > least and len(beam[row][1].written) < MAX_WRITTEN
            ]
        edits = ((score, self._edit(gap)) for score, gap in finished)
        options = (Proposal(score, (edit,)) for score, edit in edits if not self._writes_beside_a_mask(edit))
        return [Proposal(float(log_chances[0]), ()), *options]

    def _writes_beside_a_mask(self, edit: Edit) -> bool:
        """The writer takes a mask for a missing word, and would guess at what it hides."""
        before, after = self._passage.text[: edit.start].rstrip(), self._passage.text[edit.end :].lstrip()
        return bool(edit.replacement.strip()) and (before.endswith(MASK) or after.startswith(MASK))

    def _edit(self, gap: Gap) -> Edit:
        return Edit(*self._pieces.stretch(gap.extent), self._runtime.vocabulary.spell(gap.written))
