"""What writes the candidates for a passage: the built-in editor, or an LLM."""

import zlib
from collections.abc import Sequence
from operator import attrgetter
from typing import Protocol

from aegis_gateway.rewriting import prompts
from aegis_gateway.rewriting.llm_guard import GuardedLlm
from aegis_gateway.rewriting.passages import PlacedPassage
from aegis_gateway.rewriting.plan import Plan
from aegis_gateway.services import Detector
from aegis_gateway.wire import RewriterName
from aegis_shared.encoding import to_json
from aegis_shared.errors import GeneratorUnavailableError
from aegis_shared.metrics import timed_stage
from aegis_shared.service_messages import Critique, GenerateRequest, Generation

_NEW_TOKENS = 150


class Rewriter(Protocol):
    name: RewriterName
    reflections: int
    challenges: bool
    """Whether it also tries a passage for which an earlier rewriter has a doubtful draft."""

    async def generate(
        self, placed: PlacedPassage, round_: int, failed: Critique | None
    ) -> Sequence[Generation | Critique]:
        """A rewriter that consults the critic as it writes gives its critiques, so that none is made twice."""

    def deadline(self) -> float | None:
        """When it has to stop, on the event loop's clock."""

    def choose(self, passed: Sequence[Critique]) -> Critique: ...


class EditorRewriter:
    name: RewriterName = "editor"
    reflections = 0

    def __init__(self, detector: Detector, plan: Plan, seconds_to_spare: float) -> None:
        self.challenges = plan.profile.checks_form
        self._detector = detector
        self._plan = plan
        self._seconds_to_spare = seconds_to_spare

    async def generate(self, placed: PlacedPassage, round_: int, failed: Critique | None) -> Sequence[Critique]:
        with timed_stage("edit"):
            [critiques] = await self._detector.edit([placed.passage], self._plan.policy)
        return critiques

    def deadline(self) -> float | None:
        return self._plan.deadline and self._plan.deadline - self._seconds_to_spare

    def choose(self, passed: Sequence[Critique]) -> Critique:
        """It ranks its own."""
        return passed[0]


class LlmRewriter:
    name: RewriterName = "llm"
    challenges = False

    def __init__(self, llm: GuardedLlm | None, plan: Plan, seconds_to_spare: float) -> None:
        """There is no LLM while the queue is too full to wait for it."""
        self.reflections = plan.max_rounds
        self._llm = llm
        self._plan = plan
        self._seconds_to_spare = seconds_to_spare

    async def generate(self, placed: PlacedPassage, round_: int, failed: Critique | None) -> Sequence[Generation]:
        if not self._llm:
            raise GeneratorUnavailableError("The queue is too full to wait for the LLM.")
        passage, plan = placed.passage, self._plan
        if failed:
            # A model that has failed twice tends to repeat the draft that it is shown.
            messages = prompts.reflection(passage, failed, quotes_draft=round_ == 1)
        else:
            messages = prompts.first_draft(passage, placed.before, placed.after, guided=plan.strategy.guided)
        encoded = to_json(passage.text)
        request = GenerateRequest(
            messages=messages,
            original=passage.text,
            language=passage.language,
            # No tokenizer needs more than a token for every two bytes of ordinary text.
            max_tokens=max(_NEW_TOKENS, len(encoded) // 2 if plan.profile.budget_follows_length else 0),
            seed=zlib.crc32(encoded) + round_ * plan.candidates,
            count=plan.candidates,
        )
        with timed_stage("generate"):
            return list({each.text: each for each in await self._llm.generate(request)}.values())

    def deadline(self) -> float:
        """The caller's deadline must leave time for what follows. The LLM's own time-out need not."""
        return self._plan.deadline - self._seconds_to_spare if self._plan.deadline else self._plan.llm_deadline

    def choose(self, passed: Sequence[Critique]) -> Critique:
        is_judged = self._plan.profile.checks_form and passed[0].soundness is not None
        return max(passed, key=attrgetter("soundness" if is_judged else "fidelity"))
