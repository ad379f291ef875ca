"""What the predictions' scores are worth: calibration, and the effect of `--min-score`."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress

from vnner.evaluation.scores import Scores

BINS = 10


@dataclass(frozen=True)
class Confidences:
    """The score of every prediction, also below `--min-score`, and whether it is correct."""

    scores: "array[float]" = field(default_factory=lambda: array("d"))
    correct: bytearray = field(default_factory=bytearray)

    def add(self, scores: Iterable[float], correct: Iterable[bool]) -> None:
        self.scores.extend(scores)
        self.correct.extend(correct)

    def calibration_error(self, min_score: float) -> float | None:
        """That of the predictions which reach `min_score`, if any do."""
        kept = [score >= min_score for score in self.scores]
        scores, correct = compress(self.scores, kept), compress(self.correct, kept)
        return calibration_error(scores, correct) if any(kept) else None

    def thresholds(self, support: int) -> dict[float, Scores]:
        """Micro scores at a `--min-score` of 0, 0.01, ... 0.99, while any prediction is left."""
        sides = sorted(self.scores), sorted(compress(self.scores, self.correct))
        curve = {}
        for min_score in (percent / 100 for percent in range(100)):
            predicted, correct = (len(side) - bisect_left(side, min_score) for side in sides)
            if predicted:
                curve[min_score] = Scores.from_counts(support, predicted, correct)
        return curve


def calibration_error(scores: Iterable[float], correct: Iterable[int]) -> float:
    """The expected calibration error of predicted entities, over ten bins of equal width.

    That is the gap between a bin's mean score and its precision, weighted by the bin's size.

    Args:
        scores: Each prediction's score, from 0 to 1.
        correct: Whether each is right.
    """
    gaps, count = [0.0] * BINS, 0
    for score, hit in zip(scores, correct, strict=True):
        gaps[min(max(int(score * BINS), 0), BINS - 1)] += score - hit
        count += 1
    return float(sum(map(abs, gaps))) / max(count, 1)
