import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from aegis.evaluation import measures
from shared.edits import Edit


@given(st.integers(0, 2**32 - 1))
def test_measures_match_scikit_learn(seed):
    chance = np.random.default_rng(seed)
    truth, scores = [True, False, *(chance.random(30) < 0.4)], chance.random(32).round(1)
    found = list(scores > 0.5)
    assert measures.auroc(truth, scores) == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert measures.macro_f1(truth, found) == pytest.approx(metrics.f1_score(truth, found, average="macro"))
    assert measures.balanced_accuracy(truth, found) == pytest.approx(metrics.balanced_accuracy_score(truth, found))


def test_character_f1_follows_semeval():
    assert measures.character_f1([Edit(0, 4, "")], [Edit(2, 6, "")]) == 0.5
    assert measures.character_f1([], []) == 1
    assert measures.character_f1([], [Edit(0, 1, "")]) == 0


def test_calibration_error_is_the_gap_between_score_and_rate():
    assert measures.calibration_error([True, False, False, False], [0.75] * 4) == 0.5
