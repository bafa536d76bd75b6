"""How one request is to be rewritten, and by when."""

import asyncio
from dataclasses import dataclass
from functools import cached_property

from gateway.policies import NamedPolicy
from gateway.wire import DetoxifyOptions, Strategy
from shared.profiles import PROFILES, Profile
from shared.settings import Settings
from shared.taxonomy import Language


@dataclass(frozen=True)
class Plan:
    strategy: Strategy
    max_rounds: int
    candidates: int
    hint: Language | None
    policy: NamedPolicy
    profile: Profile
    trace: bool
    deadline: float | None
    """On the event loop's clock."""
    llm_seconds: float

    @classmethod
    def of(cls, options: DetoxifyOptions, policy: NamedPolicy, settings: Settings, *, has_llm: bool) -> "Plan":
        strategy = options.strategy or ("reflect" if has_llm else "edit")
        profile = PROFILES[settings.profile]
        return cls(
            strategy=strategy,
            max_rounds=options.max_rounds if strategy in ("reflect", "cascade") else 0,
            candidates=settings.llm_candidates or profile.llm_candidates,
            hint=options.hint,
            policy=policy,
            profile=profile,
            trace=options.trace,
            deadline=options.timeout_ms and asyncio.get_running_loop().time() + options.timeout_ms / 1000,
            llm_seconds=settings.llm_timeout,
        )

    @property
    def uses_llm(self) -> bool:
        return self.strategy != "edit"

    @property
    def choices(self) -> tuple[object, ...]:
        """What a result depends on, if time does not run out."""
        return self.strategy, self.max_rounds, self.candidates, self.hint, self.policy.digest, self.profile, self.trace

    @cached_property
    def llm_deadline(self) -> float:
        """Without a deadline of the caller's, the clock starts at the request's first call to the LLM."""
        return self.deadline or asyncio.get_running_loop().time() + self.llm_seconds
