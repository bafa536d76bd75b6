"""The paper's loop for one passage: generate, criticise, reflect, and fall back."""

import asyncio
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aegis_gateway.rewriting.passages import PlacedPassage
from aegis_gateway.rewriting.rewriters import Rewriter
from aegis_gateway.services import Detector
from aegis_gateway.wire import RewriterName
from aegis_shared.errors import GeneratorUnavailableError
from aegis_shared.metrics import REJECTIONS, timed_stage
from aegis_shared.policy import Policy
from aegis_shared.service_messages import Candidates, Critique, Generation, Passage

logger = logging.getLogger(__name__)

_CLEAR_LEAD = 0.1
"""By how much in soundness a later rewriter must beat a draft that has passed."""


class Draft(NamedTuple):
    critique: Critique
    rewriter: RewriterName
    round: int


@dataclass
class Outcome:
    placed: PlacedPassage
    tried: list[Draft] = field(default_factory=list)
    chosen: Draft | None = None
    """With none, the passage's spans are masked."""
    rounds: int = 0
    degraded: bool = False


async def rewrite(placed: PlacedPassage, rewriters: Sequence[Rewriter], detector: Detector, policy: Policy) -> Outcome:
    """Each rewriter is the fallback of the one before, and its rival where the judge has doubts."""
    outcome = Outcome(placed)
    for rewriter in rewriters:
        standing = (outcome.chosen.critique.soundness or 0) + _CLEAR_LEAD if outcome.chosen else -math.inf
        if outcome.chosen and (standing >= 1 or not rewriter.challenges):
            break
        try:
            async with _until(rewriter.deadline()):
                draft = await _best_draft(outcome, rewriter, detector, policy)
        except (TimeoutError, GeneratorUnavailableError) as error:
            outcome.degraded = True
            logger.warning("%s", str(error) or f"The {rewriter.name} rewriter ran out of time.")
        else:
            outcome.chosen = draft if draft and (draft.critique.soundness or 0) > standing else outcome.chosen
    return outcome


async def _best_draft(outcome: Outcome, rewriter: Rewriter, detector: Detector, policy: Policy) -> Draft | None:
    failed: Critique | None = None
    for round_ in range(1 + rewriter.reflections):
        outcome.rounds = max(outcome.rounds, round_)
        candidates = await rewriter.generate(outcome.placed, round_, failed)
        critiques = await _criticise(outcome.placed.passage, candidates, detector, policy)
        _record(outcome, [Draft(critique, rewriter.name, round_) for critique in critiques])
        if passed := [critique for critique in critiques if not critique.faults]:
            return Draft(rewriter.choose(passed), rewriter.name, round_)
        # The next round reflects on the candidate that came closest.
        failed = min(critiques, key=lambda each: (len(each.faults), -each.fidelity), default=None)
    return None


def _until(deadline: float | None) -> asyncio.Timeout:
    """Work that is started too late would run on in the detector after it was given up."""
    if deadline is not None and deadline <= asyncio.get_running_loop().time():
        raise TimeoutError
    return asyncio.timeout_at(deadline)


async def _criticise(
    passage: Passage, candidates: Sequence[Generation | Critique], detector: Detector, policy: Policy
) -> list[Critique]:
    critiques = [candidate for candidate in candidates if isinstance(candidate, Critique)]
    if generations := [candidate for candidate in candidates if isinstance(candidate, Generation)]:
        with timed_stage("critic"):
            critiques += (await detector.critique([Candidates(passage=passage, generations=generations)], policy))[0]
    return critiques


def _record(outcome: Outcome, drafts: list[Draft]) -> None:
    outcome.tried += drafts
    for draft in drafts:
        for fault in draft.critique.faults:
            REJECTIONS.labels(draft.rewriter, fault).inc()
