"""What a model makes of the dev rows, before any threshold applies."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tqdm import tqdm

from aegis_detector.encoder import EncodedWindow, TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.runtime import Outlook
from aegis_detector.text.clauses import MIN_WORDS
from aegis_detector.workers import usable_cpus
from aegis_shared.sentences import sentences, word_count
from aegis_shared.taxonomy import Category
from aegis_training.data.example import Example
from aegis_training.learning.corpus import Source
from aegis_training.learning.ngrams import NGRAM_LANGUAGES

_ROWS_PER_SOURCE = 900


class Stretch(NamedTuple):
    """A window, or a sentence alone."""

    outlook: Outlook
    ngrams: float
    foreseen: Outlook | None
    kinds: dict[Category, float]


class DevRow(NamedTuple):
    example: Example
    weight: float
    windows: list[Stretch]
    sentences: list[Stretch]
    """Empty for a comment of one sentence."""


def unhurried_encoder(checkpoint: Checkpoint) -> TextEncoder:
    """On the int8 runtime that serves, and through every layer."""
    config = checkpoint.config.model_copy(update={"exit_limits": checkpoint.config.exit_limits and {}})
    return TextEncoder(replace(checkpoint, config=config), OnnxRuntime(checkpoint, usable_cpus()))


def dev_rows(encoder: TextEncoder, sources: Sequence[Source]) -> list[DevRow]:
    # A set's size gives it no more say, so that the largest does not draw the line for all.
    weighted = [
        (example, source.dev_weight / len(sample))
        for source in sources
        if (sample := source.dev[:: 1 + len(source.dev) // _ROWS_PER_SOURCE])
        for example in sample
    ]
    rows = []
    for example, weight in tqdm(weighted, "Reading the dev rows", mininterval=2):
        parts = [example.text[start:end] for start, end in sentences(example.text)]
        alone = [part for part in parts if len(parts) > 1 and word_count(part) >= MIN_WORDS]
        whole, *others = (
            [_stretch(encoder, read, example) for read in encoded.windows]
            for encoded in encoder.encode([example.text, *alone])
        )
        if whole:
            rows.append(DevRow(example, weight, whole, [stretch for each in others for stretch in each]))
    return rows


def _stretch(encoder: TextEncoder, read: EncodedWindow, example: Example) -> Stretch:
    return Stretch(
        read.outlook,
        encoder.ngrams.toxic_log_odds(read.window.text) if example.language in NGRAM_LANGUAGES else 0.0,
        encoder.heads.foreseen(read.middle) if encoder.config.exit_limits is not None else None,
        encoder.depth(read).scores.kinds,
    )
