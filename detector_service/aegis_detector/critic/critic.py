"""The critic: each candidate's scores, from the detector's encoder and the judge, and the verdict on it."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, zip_longest
from statistics import fmean

from aegis_detector.critic.bertscore import bertscore_f1, embedded
from aegis_detector.critic.faults import faults
from aegis_detector.detector import Detector
from aegis_detector.encoder import EncodedText, TextEncoder
from aegis_detector.model.checkpoint import Floats
from aegis_detector.rewriter.judge import Judgement, judged
from aegis_detector.rewriter.on_demand import RewriterOnDemand
from aegis_shared.languages import rules
from aegis_shared.policy import DEFAULT_POLICY, Policy
from aegis_shared.profiles import DEFAULT_PROFILE, Profile
from aegis_shared.service_messages import Critique, Generation, Passage
from aegis_shared.taxonomy import Language


def own_states(encoded: EncodedText) -> list[Floats]:
    return [read.middle for read in encoded.windows]


class Critic:
    def __init__(
        self,
        encoder: TextEncoder,
        detector: Detector,
        rewriter: RewriterOnDemand,
        profile: Profile = DEFAULT_PROFILE,
        states_of: Callable[[EncodedText], list[Floats]] = own_states,
    ) -> None:
        self._encoder = encoder
        self._detector = detector
        self._rewriter = rewriter
        self._profile = profile
        self._states_of = states_of
        self._baseline = cache(self._unrelated_score)

    def critique(
        self,
        passage: Passage,
        generations: Sequence[Generation],
        policy: Policy = DEFAULT_POLICY,
        judgements: Sequence[Judgement] = (),
    ) -> list[Critique]:
        """The judgements are the generations', if the judge has read those already."""
        texts = [generation.text for generation in generations]
        original, *candidates = self._encoder.encode([passage.text, *texts])
        reference, baseline = embedded(self._states_of(original)), self._baseline(passage.language)
        if not judgements and passage.language in self._rewriter.config.languages:
            judgements = [judged(self._rewriter.runtime, passage, text, policy) for text in texts]
        critiques = []
        for generation, candidate, judgement in zip_longest(generations, candidates, judgements):
            f1 = bertscore_f1(embedded(self._states_of(candidate)), reference)
            critique = Critique(
                text=candidate.text,
                detection=self._detector.detect([candidate.text], passage.language, policy, [candidate])[0],
                fidelity=round(max(0.0, (f1 - baseline) / (1 - baseline)), 4),
                fluency=round(1 - judgement["broken"], 4) if judgement else None,
                soundness=round(judgement["good"], 4) if judgement else None,
            )
            is_whole = generation.finished
            critique.faults = faults(passage, critique, judgement, self._profile) if is_whole else ["unfinished"]
            critiques.append(critique)
        return critiques

    def _unrelated_score(self, language: Language) -> float:
        """It differs by encoder and language, so it is measured here."""
        texts = rules(language).unrelated_sentences
        embeddings = [embedded(self._states_of(encoded)) for encoded in self._encoder.encode(texts)]
        return fmean(bertscore_f1(*pair) for pair in combinations(embeddings, 2))
