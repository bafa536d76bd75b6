"""The built-in editor: the writer proposes, the judge ranks, and the critic has the last word."""

import math
from itertools import islice

from aegis_detector.critic.critic import Critic
from aegis_detector.encoder import TextEncoder
from aegis_detector.rewriter.judge import Judgement, judged
from aegis_detector.rewriter.on_demand import RewriterOnDemand
from aegis_detector.rewriter.writer import Writer
from aegis_shared.languages import rules
from aegis_shared.policy import Policy
from aegis_shared.service_messages import Appraisal, Critique, Generation, Passage

_MAX_JUDGED = 6
_SURE_ENOUGH = 3.0
_LEAST_CHANCE = 1e-4


class Editor:
    def __init__(self, encoder: TextEncoder, rewriter: RewriterOnDemand, critic: Critic) -> None:
        self._encoder = encoder
        self._rewriter = rewriter
        self._critic = critic

    def appraise(self, passage: Passage) -> Appraisal:
        [encoded] = self._encoder.encode([passage.text])
        point = min((self._encoder.depth(read).scores.rewritable for read in encoded.windows), default=0.0)
        if passage.language not in self._rewriter.config.languages:
            return Appraisal(point=point, lingering_harm=0)
        writer = Writer(self._rewriter.runtime, passage)
        return Appraisal(point=point, lingering_harm=writer.lingering_harm(), harmless=writer.harmless_parts())

    def suggest(self, passage: Passage, policy: Policy) -> list[Critique]:
        """The drafts that scored well enough, best first, as far as the first that the critic passes."""
        if passage.language not in self._rewriter.config.languages:
            return []
        writer = Writer(self._rewriter.runtime, passage)
        if not policy.excuses_words:
            writer.flag_overlooked()
        critiques = self._criticised(writer, passage, policy)
        if critiques and critiques[-1].detection.toxic and writer.flag_opening():
            critiques += self._criticised(writer, passage, policy)
        return critiques

    def _criticised(self, writer: Writer, passage: Passage, policy: Policy) -> list[Critique]:
        least, runtime = rules(passage.language).thresholds.min_editor_score, self._rewriter.runtime
        critiques: list[Critique] = []
        waiting: list[tuple[float, str, Judgement]] = []
        proposals = list(islice(writer.proposals().items(), _MAX_JUDGED))
        for count, (text, proposal) in enumerate(proposals, 1):
            judgement = judged(runtime, passage, text, policy)
            waiting = sorted([*waiting, (editor_score(proposal.log_probability, judgement), text, judgement)])
            # A draft that is surely good goes to the critic at once. The others wait to be compared.
            while waiting and waiting[-1][0] >= (least if count == len(proposals) else max(least, _SURE_ENOUGH)):
                _, best, judgement = waiting.pop()
                critiques += self._critic.critique(passage, [Generation(text=best)], policy, [judgement])
                if not critiques[-1].faults:
                    return critiques
        return critiques


def editor_score(log_probability: float, judgement: Judgement) -> float:
    """The judge's log-odds that a draft is good, less the writer's surprise at it. Each catches the other's slips."""
    good = min(max(judgement["good"], _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    return math.log(good / (1 - good)) + log_probability
