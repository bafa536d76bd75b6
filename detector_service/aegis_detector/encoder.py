"""One pass of the encoder over whole comments, which both the detector and the critic draw on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.heads import Heads, SentenceScores
from aegis_detector.model.ngrams import Ngrams
from aegis_detector.model.runtime import Runtime, States
from aegis_detector.text.windows import Window, Windower


class EncodedWindow(NamedTuple):
    window: Window
    states: States
    scores: SentenceScores


class EncodedText(NamedTuple):
    text: str
    windows: list[EncodedWindow]


class WindowStream(NamedTuple):
    """A text whose windows come one at a time. The states of a long comment's take over 100 MB together."""

    text: str
    windows: Iterable[EncodedWindow]


class TextEncoder:
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self.config = checkpoint.config
        self.version = checkpoint.version
        self.heads = Heads(checkpoint)
        self.ngrams = Ngrams(checkpoint)
        self._windower = Windower(checkpoint.tokenizer, checkpoint.config.window_tokens)
        self._runtime = runtime

    def encode(self, texts: Sequence[str]) -> list[EncodedText]:
        return [EncodedText(text, list(reads)) for text, reads in self.stream(texts)]

    def stream(self, texts: Sequence[str]) -> Iterator[WindowStream]:
        """Use up each stream before taking the next."""
        windows = [self._windower.windows(text) for text in texts]
        encoded = iter(self._runtime.encode([window.ids for group in windows for window in group]))
        for text, group in zip(texts, windows, strict=True):
            yield WindowStream(text, (self._scored(window, next(encoded)) for window in group))

    def _scored(self, window: Window, states: States) -> EncodedWindow:
        return EncodedWindow(window, states, self.heads.sentence(states.last))
