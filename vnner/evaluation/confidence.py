"""What the predictions' scores are worth: calibration, and the effect of `--min-score`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

BINS = 10


class Threshold(NamedTuple):
    """The micro figures that `--min-score` would give."""

    min_score: float
    precision: float
    recall: float
    f1: float


def calibration_error(scores: ArrayLike, correct: ArrayLike) -> float:
    """The expected calibration error of predicted entities, over ten bins of equal width.

    That is the gap between a bin's mean score and its precision, weighted by the bin's size.
    """
    values = np.asarray(scores, np.float64)
    bins = np.clip(values * BINS, 0, BINS - 1).astype(np.int64)
    gaps = np.bincount(bins, values - np.asarray(correct, np.float64))
    return float(np.abs(gaps).sum() / max(len(values), 1))


def thresholds(scores: ArrayLike, correct: ArrayLike, support: int) -> list[Threshold]:
    """The figures at 0, 0.01, ... 0.99, for as long as any prediction is left."""
    values, hits = np.asarray(scores, np.float64), np.asarray(correct, np.bool_)
    curve = []
    for percent in range(100):
        kept = hits[values >= percent / 100]
        if not len(kept):
            break
        found = int(kept.sum())
        f1 = 2 * found / (len(kept) + support)
        curve.append(Threshold(percent / 100, found / len(kept), found / max(support, 1), f1))
    return curve
