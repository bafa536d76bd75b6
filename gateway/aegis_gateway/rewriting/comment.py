"""One comment's way from detection to a text that may be published, or to none."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from functools import partial

from aegis_gateway.rewriting.last_check import checked, harmful_places, masked
from aegis_gateway.rewriting.llm_guard import GuardedLlm
from aegis_gateway.rewriting.passages import Division, abuse_in, divide, masks
from aegis_gateway.rewriting.plan import Plan
from aegis_gateway.rewriting.put_back import MarkedUp
from aegis_gateway.rewriting.reflection import Outcome, rewrite
from aegis_gateway.rewriting.rewriters import EditorRewriter, LlmRewriter, Rewriter
from aegis_gateway.rewriting.withholding import (
    WithheldError,
    gravest_reason,
    is_a_victims,
    may_be_published,
    require_a_harmless_point,
)
from aegis_gateway.services import Detector
from aegis_gateway.wire import Rewrite, TraceEntry
from aegis_shared.detection import Detection
from aegis_shared.differences import differences
from aegis_shared.edits import Edit, holding
from aegis_shared.languages import LANGUAGES
from aegis_shared.markup.visible import Visible
from aegis_shared.masks import MaskStyle
from aegis_shared.metrics import timed_stage
from aegis_shared.service_messages import Appraisal
from aegis_shared.tasks import map_concurrently

_PASSAGES_AT_ONCE = 8
_MAX_REWORDED = 100
"""Later passages are masked, or one comment could keep the rewriter busy for minutes."""
_MASKING_PASSES = 4
_EDITOR_SECONDS = 0.3


class CommentRewriter:
    """Good for one comment."""

    def __init__(self, detector: Detector, llm: GuardedLlm | None, plan: Plan) -> None:
        self._detector = detector
        self._llm = llm
        self._plan = plan
        self._outcomes: list[Outcome] = []
        self._verdicts: dict[str, Detection] = {}

    async def run(self, text: str) -> Rewrite:
        started = time.monotonic()
        [detection] = await self._detect([text])
        if may_be_published(detection, self._plan.policy):
            result = Rewrite(status="clean", text=text, detection=detection, toxicity=detection.score, fidelity=1.0)
        else:
            try:
                result = await self._published(text, detection, time.monotonic() - started)
            except WithheldError as withheld:
                result = Rewrite(status="withheld", text=None, reason=withheld.reason, detection=detection)
        result.rounds = max((outcome.rounds for outcome in self._outcomes), default=0)
        result.degraded = any(outcome.degraded for outcome in self._outcomes)
        result.trace = list(_trace(self._outcomes)) if self._plan.trace else None
        return result

    async def _published(self, text: str, detection: Detection, detection_seconds: float) -> Rewrite:
        reason = gravest_reason(detection, self._plan.policy)
        visible = await asyncio.to_thread(Visible.of, text)
        if bool(detection.concerns) and await asyncio.to_thread(is_a_victims, visible, detection, self._plan.policy):
            if reason and detection.action == "block":
                raise WithheldError(reason)
            return await self._only_masked(visible, detection)
        if detection.language not in LANGUAGES:
            raise WithheldError("unsupported_language")
        if reason and reason != "hate":  # Hate may have a point that can be kept.
            raise WithheldError(reason)
        marked_up, division = await asyncio.to_thread(_divided, visible, detection)
        with timed_stage("edit"):
            appraisals = await self._detector.appraise([placed.passage for placed in division.passages])
        require_a_harmless_point(marked_up.visible.shown.text, detection.spans, division.passages, appraisals)
        rewriters = self._rewriters(detection_seconds)
        one_passage = partial(rewrite, rewriters=rewriters, detector=self._detector, policy=self._plan.policy)
        self._outcomes = await map_concurrently(one_passage, division.passages[:_MAX_REWORDED], _PASSAGES_AT_ONCE)
        self._outcomes += map(Outcome, division.passages[_MAX_REWORDED:])
        chosen = [outcome.chosen for outcome in self._outcomes if outcome.chosen]
        # The critic has judged a comment of one plain passage whole already.
        self._verdicts |= {draft.critique.text: draft.critique.detection for draft in chosen}
        write = partial(_put_together, marked_up, division, self._outcomes, appraisals)
        passes = 1 if self._plan.is_overdue else _MASKING_PASSES
        final = await checked(write, self._plan.policy, detection, self._detect, passes)
        is_masked = division.masks or division.masks_in_markup or len(chosen) < len(self._outcomes)
        names = {draft.rewriter for draft in chosen}
        return Rewrite(
            status="redacted" if is_masked or final.was_masked or not chosen else "rewritten",
            text=final.text,
            detection=detection,
            toxicity=final.verdict.score,
            fidelity=min((draft.critique.fidelity for draft in chosen), default=None),
            rewriter="llm" if "llm" in names else next(iter(names), None),
        )

    async def _only_masked(self, visible: Visible, detection: Detection) -> Rewrite:
        policy = self._plan.policy
        write = partial(masked, visible, harmful_places(detection, policy))
        final = await checked(write, policy, detection, self._detect, _MASKING_PASSES, is_a_victims=True)
        return Rewrite(status="redacted", text=final.text, detection=detection, toxicity=final.verdict.score)

    def _rewriters(self, detection_seconds: float) -> list[Rewriter]:
        """The last check is never skipped, and takes about as long as the first did. Each leaves time for it."""
        editor_follows = self._plan.strategy.rewriters[-1] == "editor"
        rewriters: dict[str, Rewriter] = {
            "editor": EditorRewriter(self._detector, self._plan, detection_seconds),
            "llm": LlmRewriter(self._llm, self._plan, detection_seconds + _EDITOR_SECONDS * editor_follows),
        }
        return [rewriters[name] for name in self._plan.strategy.rewriters]

    async def _detect(self, texts: Sequence[str]) -> list[Detection]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._verdicts]:
            with timed_stage("detect"):
                verdicts = await self._detector.detect(new, self._plan.hint, self._plan.policy)
            self._verdicts |= zip(new, verdicts, strict=True)
        return [self._verdicts[text] for text in texts]


def _divided(visible: Visible, detection: Detection) -> tuple[MarkedUp, Division]:
    marked_up = MarkedUp(visible)
    return marked_up, divide(marked_up, detection.spans)


def _put_together(
    marked_up: MarkedUp,
    division: Division,
    outcomes: Sequence[Outcome],
    appraisals: Sequence[Appraisal],
    style: MaskStyle,
) -> str:
    edits: list[Edit] = []
    reworded, to_mask = [], []
    for outcome, appraisal in zip(outcomes, appraisals, strict=True):
        start, end = outcome.placed.start, outcome.placed.end
        if outcome.chosen:
            reworded.append((start, end))
            edits += differences(marked_up.visible.shown.text[start:end], outcome.chosen.critique.text, start)
        else:
            to_mask += abuse_in(outcome.placed, appraisal.harmless)
    to_mask += [mask for mask in division.masks if not holding(reworded, mask[0])]
    return marked_up.edited(edits + masks(to_mask), division.masks_in_markup, style, to_mask + division.masks)


def _trace(outcomes: Sequence[Outcome]) -> Iterator[TraceEntry]:
    for outcome in outcomes:
        for critique, rewriter, round_ in outcome.tried:
            yield TraceEntry(
                passage=outcome.placed.passage.text,
                rewriter=rewriter,
                round=round_,
                toxicity=critique.detection.score,
                **critique.model_dump(exclude={"detection"}),
            )
