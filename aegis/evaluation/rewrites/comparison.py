"""One set through every system and every measure."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from aegis.evaluation.rewrites import systems
from aegis.evaluation.rewrites.journal import Journal
from aegis.evaluation.rewrites.outside import Rows
from aegis.evaluation.rewrites.pairs import Pair
from aegis.evaluation.rewrites.summary import Row
from gateway.moderator import Moderator
from gateway.ports import Detector, Generator
from gateway.rewriting import prompts
from gateway.rewriting.critic import faults
from shared.inner import Candidates, Passage
from shared.profiles import Profile
from shared.service import VERSION
from shared.settings import Settings


class Measure(NamedTuple):
    name: str
    context: object
    score: Callable[[Rows], Awaitable[list[dict[str, float]]]]
    english_only: bool = False


class Comparison:
    def __init__(
        self, pairs: Sequence[Pair], detector: Detector, measures: Sequence[Measure], journal: Journal, profile: Profile
    ) -> None:
        self._pairs = pairs
        self._language = pairs[0].language
        self._texts = [pair.text for pair in pairs]
        self._detector = detector
        self._measures = [measure for measure in measures if self._language == "en" or not measure.english_only]
        self._journal = journal
        self._profile = profile

    async def baseline(self, name: str) -> list[Row]:
        return await self._scored(name, systems.baseline(name, self._pairs, await self._detector.detect(self._texts)))

    async def from_file(self, path: Path) -> list[Row]:
        return await self._scored(path.stem, systems.from_file(path, self._pairs))

    async def strategy(self, name: str, settings: Settings, generator: Generator | None) -> list[Row]:
        llm = generator and (await generator.version(), prompts.VERSION, settings.llm_candidates)
        ask = partial(
            systems.ours, Moderator(settings.model_copy(update={"cache_ttl": 0}), self._detector, generator), name
        )
        context = name, VERSION, await self._detector.version(), llm
        return await self._scored(name, await self._journal.answers(name, context, self._texts, ask))

    async def _scored(self, system: str, rows: list[Row]) -> list[Row]:
        returned = [(text, row) for text, row in zip(self._texts, rows, strict=True) if (row["text"] or "").strip()]
        items = [(text, row["text"]) for text, row in returned]
        own = Measure("critic", (VERSION, await self._detector.version()), self._critic)
        for row in rows:
            row["scores"] = {}
        for name, context, score, _ in (own, *self._measures):
            answers: list[Mapping[str, float]] = await self._journal.answers(
                f"{system}: {name}", (name, context), items, score
            )
            for (_, row), scores in zip(returned, answers, strict=True):
                row["scores"] |= scores
        return rows

    async def _critic(self, rows: Rows) -> list[dict[str, float]]:
        """The whole comment stands as one passage."""
        detections = await self._detector.detect([comment for comment, _ in rows])
        groups = [Candidates(original=comment, texts=[text], language=self._language) for comment, text in rows]
        scores = []
        for (comment, _), found, [critique] in zip(
            rows, detections, await self._detector.critique(groups), strict=True
        ):
            failed = faults(Passage(text=comment, spans=found.spans, language=self._language), critique, self._profile)
            scores.append(
                {
                    "toxic by our detector": float(bool(critique.detection.toxic)),
                    "fidelity": critique.fidelity,
                    "passes the critic": float(not failed),
                    "passes the critic, toxicity aside": float(not set(failed) - {"toxic"}),
                }
            )
        return scores
