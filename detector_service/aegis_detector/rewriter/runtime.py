"""The rewriter's network in int8 on the CPU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aegis_detector.model.checkpoint import SCALE_SUFFIX, Floats
from aegis_detector.model.config import WORD_TABLE
from aegis_detector.model.heads import log_softmax
from aegis_detector.model.onnx_runtime import open_session
from aegis_detector.rewriter.checkpoint import RewriterCheckpoint
from aegis_detector.rewriter.graph import memory_names, rewriter_graph
from aegis_detector.rewriter.layout import Layout
from aegis_detector.rewriter.pieces import Vocabulary
from aegis_shared.taxonomy import Language

_UNSEEN = np.float32(-1e4)


class Reading(NamedTuple):
    """Of the tokens from `first` on."""

    first: int
    logits: Floats
    guesses: Floats
    memory: Sequence[Floats]
    """Of those and of all before them."""


class RewriterRuntime:
    def __init__(self, checkpoint: RewriterCheckpoint, threads: int = 1) -> None:
        shape, tensors, table = checkpoint.config.encoder, checkpoint.tensors, f"encoder.{WORD_TABLE}"
        self.vocabulary = Vocabulary(checkpoint.tokenizer_json)
        self._session = open_session(*rewriter_graph(checkpoint), threads=threads)
        self._words, self._scales = tensors[table], tensors[table + SCALE_SUFFIX]
        self._past = memory_names(checkpoint, "past")
        nothing = np.zeros((1, shape.num_attention_heads, 0, shape.hidden_size // shape.num_attention_heads), "f")
        self._no_memory = [nothing] * len(self._past)
        self.writable = {language: tensors[f"writable.{language}"] for language in checkpoint.config.languages}
        """The pieces that good rewrites in each language were seen to use."""
        self._choices = {
            language: (self._vectors(pieces).T, tensors["piece_bias"][pieces])
            for language, pieces in self.writable.items()
        }

    def read(self, layout: Layout, earlier: Reading | None = None) -> Reading:
        """Read the tokens that were added to the layout since the earlier reading of it."""
        first = earlier.first + len(earlier.logits) if earlier else 0
        inputs = {
            "words": self._vectors(np.array([layout.pieces[first:]])),
            "positions": np.array([layout.positions[first:]], np.int64),
            "roles": np.array([layout.roles[first:]], np.int64),
            "attention_bias": (_UNSEEN * ~layout.visibility(first))[None, None],
        }
        past = zip(self._past, earlier.memory if earlier else self._no_memory, strict=True)
        logits, guesses, *memory = self._session.run(None, inputs | dict(past))
        return Reading(first, logits[0], guesses[0], memory)

    def next_pieces(self, reading: Reading, blanks: Sequence[int], language: Language) -> Floats:
        """For each blank, the log-probability of each writable piece."""
        vectors, bias = self._choices[language]
        # A matrix product would wake NumPy's own threads, which then spin on the cores that the encoder needs.
        return log_softmax(np.einsum("bw,wp->bp", reading.guesses[np.array(blanks) - reading.first], vectors) + bias)

    def _vectors(self, pieces: np.ndarray) -> Floats:
        return np.asarray(self._words[pieces] * self._scales[pieces, None], np.float32)
