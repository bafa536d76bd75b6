"""One comment's way from detection to a text that may be published, or to none."""

import asyncio
import logging
import time

from gateway.llm import Llm
from gateway.ports import Detector
from gateway.rewriting import structure
from gateway.rewriting.drafts import Drafts, Reflection
from gateway.rewriting.passages import Division, divide, has_substance, masked
from gateway.rewriting.plan import Plan
from gateway.rewriting.withholding import harm_in_the_meaning, is_only_abuse, worst
from gateway.wire import Reason, Rewrite
from shared.detection import Detection
from shared.edits import Edit, apply_edits
from shared.inner import Passage, Suggestions
from shared.metrics import timed_stage
from shared.tasks import map_concurrently
from shared.taxonomy import LANGUAGES

logger = logging.getLogger(__name__)

_CONTEXT_CHARACTERS = 160
_PASSAGES_AT_ONCE = 8
_MASKING_PASSES = 4


class _WithheldError(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class CommentRewriter:
    """Good for one comment."""

    def __init__(self, detector: Detector, llm: Llm | None, plan: Plan) -> None:
        self._detector = detector
        self._llm = llm
        self._plan = plan
        self._drafts: list[Drafts] = []
        self._redacted = False
        self._out_of_time = False
        self._detection_seconds = 0.0

    async def run(self, text: str) -> Rewrite:
        detection = await self._detect(text)
        try:
            result = await self._published(text, detection)
        except _WithheldError as withheld:
            result = Rewrite(status="withheld", text=None, reason=withheld.reason, detection=detection)
        result.rounds = max((drafts.rounds for drafts in self._drafts), default=0)
        result.degraded = self._out_of_time or any(drafts.degraded for drafts in self._drafts)
        if self._plan.trace:
            result.trace = [entry for drafts in self._drafts for entry in drafts.trace()]
        return result

    async def _published(self, text: str, detection: Detection) -> Rewrite:
        if detection.action == "allow":
            return Rewrite(status="clean", text=text, detection=detection, toxicity=detection.score, fidelity=1.0)
        if detection.language not in LANGUAGES:
            raise _WithheldError("unsupported_language")
        text, verdict = await self._checked(await self._reworded(divide(text, detection.spans)))
        chosen = [best for drafts in self._drafts if (best := drafts.best)]
        rewriters = {draft.rewriter for draft in chosen}
        return Rewrite(
            status="redacted" if self._redacted or not chosen else "rewritten",
            text=text,
            detection=detection,
            toxicity=verdict.score,
            fidelity=min((draft.critique.fidelity for draft in chosen), default=None),
            rewriter="llm" if "llm" in rewriters else next(iter(rewriters), None),
        )

    async def _reworded(self, division: Division) -> str:
        text, self._redacted = division.text, division.masked
        passages = [placed.passage for placed in division.passages]
        suggestions = await self._suggestions(passages)
        if reason := worst(harm_in_the_meaning(p, s.rewritable) for p, s in zip(passages, suggestions, strict=True)):
            raise _WithheldError(reason)
        pointless = [
            not self._out_of_time and is_only_abuse(p, s.rewritable) for p, s in zip(passages, suggestions, strict=True)
        ]
        elsewhere = apply_edits(text, [Edit(start, end, "") for start, end, _ in division.passages])
        if passages and all(pointless) and not has_substance(elsewhere):
            raise _WithheldError("only_abuse")
        for (start, end, passage), suggested in zip(division.passages, suggestions, strict=True):
            before, after = text[max(0, start - _CONTEXT_CHARACTERS) : start], text[end : end + _CONTEXT_CHARACTERS]
            self._drafts.append(Drafts(passage, before.strip(), after.strip(), self._plan.profile))
            self._drafts[-1].add_suggestions(suggested)
        await self._ask_editor_again()
        await self._ask_llm()
        edits = []
        for (start, end, passage), drafts in zip(division.passages, self._drafts, strict=True):
            best = drafts.best
            self._redacted |= not best
            ranges = [(span.start, span.end) for span in passage.spans]
            edits.append(Edit(start, end, best.critique.text if best else masked(passage.text, ranges)))
        return apply_edits(text, edits)

    async def _suggestions(self, passages: list[Passage]) -> list[Suggestions]:
        """The editor goes first whatever the strategy, so that its answer is at hand if the LLM fails."""
        done: list[Suggestions] = []
        try:
            async with asyncio.timeout_at(self._plan.deadline and self._in_time_to_check(self._plan.deadline)):
                while waiting := passages[len(done) : len(done) + _PASSAGES_AT_ONCE]:
                    with timed_stage("edit"):
                        done += await self._detector.edit(waiting, self._plan.policy)
        except TimeoutError:
            self._out_of_time = True
        # Unjudged, an attack on a group counts as beyond rewording.
        return done + [Suggestions(candidates=[], rewritable=0.0) for _ in passages[len(done) :]]

    async def _ask_editor_again(self) -> None:
        """It stops at the first candidate that its own scores like, and the critic checks more than those."""
        failed = [drafts for drafts in self._drafts if drafts.tried and not drafts.best]
        passages = [d.passage.model_copy(update={"rejected": [t.critique.text for t in d.tried]}) for d in failed]
        for drafts, suggested in zip(failed, await self._suggestions(passages), strict=True):
            drafts.add_suggestions(suggested)

    async def _ask_llm(self) -> None:
        wanted = [drafts for drafts in self._drafts if self._plan.strategy != "cascade" or not drafts.best]
        if not (self._plan.uses_llm and wanted) or self._out_of_time:
            return
        if not self._llm:
            wanted[0].degraded = True
            logger.warning("The queue is too full to wait for the LLM. The editor answers.")
            return
        reflection = Reflection(self._detector, self._llm, self._plan, self._in_time_to_check(self._plan.llm_deadline))
        await map_concurrently(reflection.run, wanted, _PASSAGES_AT_ONCE)

    async def _checked(self, text: str) -> tuple[str, Detection]:
        """The whole text must pass as it will be published. What is found only now is masked."""
        for _ in range(_MASKING_PASSES + 1):
            verdict = self._known_verdict(text) or await self._detect(text)
            if not has_substance(text):
                raise _WithheldError("only_abuse")
            if verdict.action == "allow":
                return text, verdict
            if verdict.toxic is None:
                raise _WithheldError("unsupported_language")
            # What is left of a quotation may be why the reply looks toxic, so it goes before any of the reply.
            if self._redacted and (unquoted := structure.with_quotations_masked(text)) != text:
                text = unquoted
                continue
            division = divide(text, verdict.spans)
            if reason := worst(harm_in_the_meaning(placed.passage, 0.0) for placed in division.passages):
                raise _WithheldError(reason)
            ranges = [
                (at + span.start, at + span.end) for at, _, passage in division.passages for span in passage.spans
            ]
            text, self._redacted = masked(division.text, ranges), True
        raise _WithheldError("still_toxic")

    def _known_verdict(self, text: str) -> Detection | None:
        """A comment of one passage has been judged whole already."""
        best = self._drafts[0].best if len(self._drafts) == 1 else None
        return best.critique.detection if best and best.critique.text == text else None

    async def _detect(self, text: str) -> Detection:
        started = time.monotonic()
        with timed_stage("detect"):
            [detection] = await self._detector.detect([text], self._plan.hint, self._plan.policy)
        self._detection_seconds = time.monotonic() - started
        return detection

    def _in_time_to_check(self, deadline: float) -> float:
        """The last check is never skipped, and takes about as long as the first did."""
        return deadline - self._detection_seconds
