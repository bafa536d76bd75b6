"""Choosing among the proposed rewrites, with as few passes of the encoder as will do."""

import math

from detector_service.critic.scoring import Critic
from detector_service.editor.proposals import Proposer
from detector_service.reader import Reader
from shared.inner import Critique, Passage, Suggestions
from shared.policy import Policy
from shared.taxonomy import Language

_MAX_SCORED = 8
_FLUENCY_WEIGHT = 2.0
_TOXICITY_WEIGHT = 1.0
# With one span. Most rewrites that score less are broken, and a mask is better than those.
_MIN_SCORE: dict[Language, float] = {"en": -2.7, "ko": -2.4, "zh": -2.4}
_GOOD_ENOUGH = 1.0
_FLOOR = 1e-3


class Editor:
    def __init__(self, reader: Reader, critic: Critic) -> None:
        self._reader = reader
        self._critic = critic
        self._proposer = Proposer(reader.heads, reader.config.phrases)

    def suggest(self, passage: Passage, policy: Policy) -> Suggestions:
        reading = self._reader.recall(passage.text)
        if not reading.windows:
            return Suggestions(candidates=[], rewritable=0.0)
        scored: list[tuple[float, Critique]] = []
        best, least = -math.inf, _MIN_SCORE[passage.language] * math.sqrt(len(passage.spans))
        proposed = self._proposer.proposals(reading, passage.spans, passage.language)
        for text, (prior, _) in [pair for pair in proposed.items() if pair[0] not in passage.rejected][:_MAX_SCORED]:
            # The critic's terms only lower a score, so no later proposal can be much better. But a second
            # request is the last before masking.
            if prior < least or (best >= prior - _GOOD_ENOUGH and not passage.rejected):
                break
            [critique] = self._critic.critique(reading, [text], passage.language, policy)
            if (score := prior + _merit(critique)) >= least:
                scored.append((score, critique))
                best = best if critique.detection.toxic else max(best, score)
        return Suggestions(
            candidates=[critique for _, critique in sorted(scored, key=lambda pair: -pair[0])],
            rewritable=round(min(self._reader.heads.rewritable(read.scores) for read in reading.windows), 4),
        )


def _merit(critique: Critique) -> float:
    civility = 1 - (critique.detection.score or 0)
    return _FLUENCY_WEIGHT * math.log(critique.fluency + _FLOOR) + _TOXICITY_WEIGHT * math.log(civility + _FLOOR)
