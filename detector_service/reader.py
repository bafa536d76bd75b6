"""One pass of the encoder over whole comments, which the detector, the critic and the editor all draw on."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cachetools import TTLCache

from detector_service.model.checkpoint import Checkpoint
from detector_service.model.heads import Heads, SentenceScores
from detector_service.model.ngrams import Ngrams
from detector_service.model.runtime import Runtime, States
from detector_service.text.windows import Window, Windower

_RECENT_READINGS = 32
_RECENT_SECONDS = 20


class ReadWindow(NamedTuple):
    window: Window
    states: States
    scores: SentenceScores


class Reading(NamedTuple):
    text: str
    windows: list[ReadWindow]


class Stream(NamedTuple):
    """A reading whose windows come one at a time. The states of a long comment's take over 100 MB together."""

    text: str
    window_count: int
    windows: Iterable[ReadWindow]


class Reader:
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self.config = checkpoint.config
        self.version = checkpoint.version
        self.heads = Heads(checkpoint)
        self.ngrams = Ngrams(checkpoint)
        self._windower = Windower(checkpoint.tokenizer, checkpoint.config.window_tokens)
        self._runtime = runtime
        self._recent: TTLCache[str, Reading] = TTLCache(_RECENT_READINGS, _RECENT_SECONDS)
        self._lock = threading.Lock()

    def read(self, texts: Sequence[str]) -> list[Reading]:
        return [Reading(text, list(reads)) for text, _, reads in self.stream(texts)]

    def stream(self, texts: Sequence[str]) -> Iterator[Stream]:
        """Use up each stream before taking the next."""
        windows = [self._windower.windows(text) for text in texts]
        encoded = iter(self._runtime.encode([window.ids for group in windows for window in group]))
        for text, group in zip(texts, windows, strict=True):
            yield Stream(text, len(group), (self._scored(window, next(encoded)) for window in group))

    def remember(self, reading: Reading) -> None:
        with self._lock:
            self._recent[reading.text] = reading

    def recall(self, text: str) -> Reading:
        """A toxic comment comes back to be rewritten a moment after it was judged, and need not be read again."""
        with self._lock:
            known = self._recent.get(text)
        return known or self.read([text])[0]

    def _scored(self, window: Window, states: States) -> ReadWindow:
        return ReadWindow(window, states, self.heads.sentence(states.last))
