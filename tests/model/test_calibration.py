import numpy as np

from vnner.evaluation import calibration_error
from vnner.model.calibration import TYPICAL


def test_overconfident_scores_are_corrected():
    random = np.random.default_rng(0)
    log_odds = random.normal(1.5, 2, 5000)
    correct = random.random(5000) < 1 / (1 + np.exp(-log_odds))
    scores = 1 / (1 + np.exp(-2 * log_odds - 1))
    calibrated = TYPICAL.fit(scores, correct)(scores)
    assert calibration_error(scores, correct) > 0.08
    assert calibration_error(calibrated, correct) < 0.02


def test_little_evidence_changes_little():
    assert TYPICAL.fit([], []) == TYPICAL
    assert TYPICAL.fit([0.9, 0.99], [True, True])(np.array([0.5])) < 0.6
