"""Whether a draft is well-formed, says nothing new, loses no point and is civil."""

import numpy as np

from aegis_detector.model.heads import log_softmax
from aegis_detector.rewriter.checkpoint import FLAW_LOGITS, VERDICTS, Verdict
from aegis_detector.rewriter.comparison import comparison_layout
from aegis_detector.rewriter.layout import MAX_POSITIONS
from aegis_detector.rewriter.runtime import RewriterRuntime
from aegis_shared.policy import Policy
from aegis_shared.service_messages import Passage

Judgement = dict[Verdict, float]
"""The probability of each verdict."""


def judged(runtime: RewriterRuntime, passage: Passage, draft: str, policy: Policy) -> Judgement:
    original = runtime.vocabulary.read(passage.text)
    flagged = original.extents((span.start, span.end) for span in passage.spans)
    layout = comparison_layout(original, flagged, runtime.vocabulary.read(draft))
    if len(layout) > MAX_POSITIONS:  # Too much has changed to be read, so it cannot be trusted.
        return {verdict: float(verdict == "changed") for verdict in VERDICTS}
    # A flaw at any token is a flaw of the draft.
    flaws = np.logaddexp.reduce(runtime.read(layout).logits[:, FLAW_LOGITS])
    logits = np.pad(flaws, (1, 0))
    if policy.excuses_words:  # Only the detector knows which rude words may stay.
        logits[VERDICTS.index("abusive")] = -np.inf
    return dict(zip(VERDICTS, np.exp(log_softmax(logits)).tolist(), strict=True))
