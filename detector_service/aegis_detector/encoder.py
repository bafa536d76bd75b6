"""One pass of the encoder over whole comments, which both the detector and the critic draw on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from aegis_detector.model.checkpoint import Checkpoint, Floats
from aegis_detector.model.heads import Heads, SentenceScores
from aegis_detector.model.ngrams import Ngrams
from aegis_detector.model.runtime import Outlook, Runtime, States
from aegis_detector.text.windows import Window, Windower


class Depth(NamedTuple):
    """What only the last layer gives."""

    states: Floats
    scores: SentenceScores


class EncodedWindow(NamedTuple):
    window: Window
    middle: Floats
    outlook: Outlook
    depth: Depth | None
    """None for a plainly harmless window, whose outlook is the early exit's."""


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
        self._exit_limits = checkpoint.config.exit_limits or {}

    def encode(self, texts: Sequence[str]) -> list[EncodedText]:
        return [EncodedText(text, list(reads)) for text, reads in self.stream(texts)]

    def stream(self, texts: Sequence[str]) -> Iterator[WindowStream]:
        """Use up each stream before taking the next."""
        windows = [self._windower.windows(text) for text in texts]
        stop = self._plainly_harmless if self._exit_limits else None
        encoded = iter(self._runtime.encode([window.ids for group in windows for window in group], stop))
        for text, group in zip(texts, windows, strict=True):
            yield WindowStream(text, (self._scored(window, next(encoded)) for window in group))

    def depth(self, read: EncodedWindow) -> Depth:
        """Where the encoder stopped early, it reads the window again, to the end."""
        if read.depth:
            return read.depth
        [states] = self._runtime.encode([read.window.ids])
        assert not isinstance(states.last, Outlook)
        return Depth(states.last, self.heads.sentence(states.last))

    def _plainly_harmless(self, middle: Floats) -> Outlook | None:
        toxic, concerns = outlook = self.heads.foreseen(middle)
        limits = self._exit_limits
        return outlook if toxic < limits["toxic"] and all(concerns[name] < limits[name] for name in concerns) else None

    def _scored(self, window: Window, states: States) -> EncodedWindow:
        if isinstance(states.last, Outlook):
            return EncodedWindow(window, states.middle, states.last, None)
        scores = self.heads.sentence(states.last)
        return EncodedWindow(window, states.middle, scores.outlook, Depth(states.last, scores))
