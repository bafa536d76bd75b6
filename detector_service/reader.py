"""One pass of the encoder over whole comments, which the detector, the critic and the editor all draw on."""

from collections.abc import Sequence
from typing import NamedTuple

from detector_service.model.checkpoint import Checkpoint
from detector_service.model.heads import Heads, SentenceScores
from detector_service.model.runtime import Runtime, States
from detector_service.text.windows import Window, Windower


class ReadWindow(NamedTuple):
    window: Window
    states: States
    scores: SentenceScores


class Reading(NamedTuple):
    text: str
    windows: list[ReadWindow]


class Reader:
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self.config = checkpoint.config
        self.version = checkpoint.version
        self.heads = Heads(checkpoint)
        self._windower = Windower(checkpoint.tokenizer, checkpoint.config.window_tokens)
        self._runtime = runtime

    def read(self, texts: Sequence[str]) -> list[Reading]:
        windows = [self._windower.windows(text) for text in texts]
        encoded = iter(self._runtime.encode([window.ids for group in windows for window in group]))
        return [
            Reading(text, [self._scored(window, next(encoded)) for window in group])
            for text, group in zip(texts, windows, strict=True)
        ]

    def _scored(self, window: Window, states: States) -> ReadWindow:
        return ReadWindow(window, states, self.heads.sentence(states.last))
