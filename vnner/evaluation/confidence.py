"""Measures how well confidence scores are calibrated, and what `--min-score` would gain."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from vnner.evaluation.scores import Scores

BINS = 10

# The confidence of a prediction, and whether the prediction is correct.
Confidence = tuple[float, bool]


def calibration_error(scores: Iterable[float], correct: Iterable[int]) -> float:
    """Computes the expected calibration error (ECE) over ten bins of equal width.

    ECE is the gap between a bin's mean confidence and its precision, weighted by the bin's size.

    Args:
        scores: The confidence of each prediction, from 0 to 1.
        correct: Whether each prediction is right.
    """
    gaps, count = [0.0] * BINS, 0
    for score, hit in zip(scores, correct, strict=True):
        gaps[min(max(int(score * BINS), 0), BINS - 1)] += score - hit
        count += 1
    return float(sum(map(abs, gaps))) / max(count, 1)


def threshold_curve(confidences: Sequence[Confidence], support: int) -> dict[float, Scores]:
    """Computes the micro scores at each `--min-score` from 0 to 0.99 that leaves a prediction."""
    of_all = sorted(score for score, _ in confidences)
    of_correct = sorted(score for score, hit in confidences if hit)
    curve = {}
    for min_score in (percent / 100 for percent in range(100)):
        if predicted := len(of_all) - bisect_left(of_all, min_score):
            correct = len(of_correct) - bisect_left(of_correct, min_score)
            curve[min_score] = Scores.from_counts(support, predicted, correct)
    return curve
