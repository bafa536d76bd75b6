"""How one request is to be rewritten, and by when."""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from aegis_gateway.policies import NamedPolicy
from aegis_gateway.wire import DetoxifyOptions, RewriterName, Strategy
from aegis_shared.errors import NoLlmError
from aegis_shared.profiles import PROFILES, Profile
from aegis_shared.settings import Settings
from aegis_shared.taxonomy import Language


class StrategySteps(NamedTuple):
    """A strategy. Each rewriter takes the passages for which those before it have no sure draft."""

    rewriters: tuple[RewriterName, ...]
    guided: bool = True
    reflects: bool = False


STRATEGIES: dict[Strategy, StrategySteps] = {
    "reflect": StrategySteps(("llm", "editor"), reflects=True),
    "guided": StrategySteps(("llm", "editor")),
    "unguided": StrategySteps(("llm", "editor"), guided=False),
    "edit": StrategySteps(("editor",)),
    "cascade": StrategySteps(("editor", "llm"), reflects=True),
}


@dataclass(frozen=True)
class Plan:
    strategy: StrategySteps
    max_rounds: int
    candidates: int
    hint: Language | None
    policy: NamedPolicy
    profile: Profile
    trace: bool
    in_utf16: bool
    deadline: float | None
    """On the event loop's clock."""
    llm_seconds: float

    @classmethod
    def of(cls, options: DetoxifyOptions, policy: NamedPolicy, settings: Settings, *, has_llm: bool) -> "Plan":
        name = options.strategy or ("reflect" if has_llm else "edit")
        strategy = STRATEGIES[name]
        if "llm" in strategy.rewriters and not has_llm:
            raise NoLlmError(f"The strategy {name} needs an LLM. Set AEGIS_LLM_URL, or use the strategy edit.")
        profile = PROFILES[settings.profile]
        return cls(
            strategy=strategy,
            max_rounds=options.max_rounds if strategy.reflects else 0,
            candidates=settings.llm_candidates or profile.llm_candidates,
            hint=options.hint,
            policy=policy,
            profile=profile,
            trace=options.trace,
            in_utf16=options.offsets == "utf16",
            deadline=options.timeout_ms and asyncio.get_running_loop().time() + options.timeout_ms / 1000,
            llm_seconds=settings.llm_timeout,
        )

    @property
    def uses_llm(self) -> bool:
        return "llm" in self.strategy.rewriters

    @property
    def is_overdue(self) -> bool:
        return self.deadline is not None and asyncio.get_running_loop().time() >= self.deadline

    @property
    def choices(self) -> tuple[object, ...]:
        """What a result depends on, if time does not run out."""
        rewriting = self.strategy, self.max_rounds, self.candidates, self.profile
        return *rewriting, self.hint, self.policy.digest, self.trace, self.in_utf16

    @cached_property
    def llm_deadline(self) -> float:
        """The clock starts at the request's first call to the LLM."""
        return asyncio.get_running_loop().time() + self.llm_seconds
