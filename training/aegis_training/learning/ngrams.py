"""Fitting the n-gram model: logistic regression on TF-IDF."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.ngrams import BIAS, BITS, RARITIES, WEIGHTS, buckets
from aegis_detector.text.normalise import normalise
from aegis_training.learning.corpus import Source
from aegis_training.learning.vote_regression import fit_to_shares

NGRAM_LANGUAGES = ("ja", "ko", "zh")

_INVERSE_PENALTY = 6


def with_ngrams(checkpoint: Checkpoint, sources: Sequence[Source]) -> Checkpoint:
    # Made-up rows repeat their originals, and have no dev split.
    rows = {
        example.text: (example.toxic, max(source.passes, 0.5))
        for source in sources
        for example in source.train
        if source.dev and example.language in NGRAM_LANGUAGES and example.toxic is not None
    }
    if not rows:
        return checkpoint
    found = [buckets(normalise(text).text).astype(np.int32) for text in rows]
    columns = np.concatenate(found)
    present = csr_matrix((np.ones(len(columns)), columns, np.cumsum([0, *map(len, found)])), (len(rows), 1 << BITS))
    toxic, weight = np.array(list(rows.values())).T
    scaling = TfidfTransformer().fit(present)
    fit = LogisticRegression(C=_INVERSE_PENALTY, solver="liblinear", dual=True, random_state=0)
    fit_to_shares(fit, scaling.transform(present), toxic, weight)
    tensors = {WEIGHTS: fit.coef_[0], RARITIES: scaling.idf_, BIAS: fit.intercept_}
    return replace(checkpoint, tensors={**checkpoint.tensors, **{n: t.astype(np.float16) for n, t in tensors.items()}})
