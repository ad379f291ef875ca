"""Computes precision, recall and F1, and measures how well confidence scores are calibrated."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Generic, TypeVar

from vnner import metrics

Group = TypeVar("Group", str, int, bool)
Identity = tuple[int, int, str]  # This is `Entity.identity`: the start, the end and the type.
Confidence = tuple[float, bool]  # A prediction's confidence, and whether it is correct.
_BINS = 10


@dataclass(frozen=True)
class Scores:
    """Says how well a group of entities was found, such as those of one type.

    The figures run from 0 to 1. `support` counts the gold entities.
    """

    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    support: int = 0
    predicted: int = 0
    correct: int = 0

    @classmethod
    def from_counts(cls, support: int, predicted: int, correct: int) -> "Scores":
        precision, recall = correct / max(predicted, 1), correct / max(support, 1)
        f1 = metrics.f1(correct, support + predicted)
        return cls(precision, recall, f1, support, predicted, correct)


class GroupCounts(Generic[Group]):
    """Counts the gold, predicted and correct entities of each group, such as a type or a depth."""

    def __init__(self) -> None:
        self.support: Counter[Group] = Counter()
        self.predicted: Counter[Group] = Counter()
        self.correct: Counter[Group] = Counter()

    def add(self, gold: Mapping[Identity, Group], predicted: Mapping[Identity, Group]) -> None:
        """Compares one record's spans as sets. A correct one counts in the gold span's group."""
        self.support.update(gold.values())
        self.predicted.update(gold.get(span, group) for span, group in predicted.items())
        self.correct.update(gold[span] for span in predicted if span in gold)

    def scores(self, group: Group) -> Scores:
        return Scores.from_counts(self.support[group], self.predicted[group], self.correct[group])

    def by_group(self) -> dict[Group, Scores]:
        return {group: self.scores(group) for group in sorted(self.support | self.predicted)}


def score_table(
    counts: GroupCounts[str], tags: Sequence[tuple[list[str], list[str]]]
) -> tuple[dict[str, Scores], Scores, Scores]:
    """Returns the scores of each type in alphabetical order, and their micro and macro averages.

    If there are `tags`, a gold and a predicted sequence for each record, the figures are seqeval's.
    It does not report how many entities were predicted or correct, so `counts` gives those.
    """
    types = counts.by_group()
    totals = counts.support.total(), counts.predicted.total(), counts.correct.total()
    micro = Scores.from_counts(*totals)
    if not (types and tags):
        rows = [(row.precision, row.recall, row.f1) for row in types.values()] or [(0, 0, 0)]
        precision, recall, f1 = map(fmean, zip(*rows, strict=True))
        return types, micro, Scores(precision, recall, f1, *totals)

    # This also imports scikit-learn, which takes about a second.
    from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

    def row(counted: Scores, precision: float, recall: float, f1: float, support: int) -> Scores:
        figures = float(precision), float(recall), float(f1), int(support)
        return Scores(*figures, counted.predicted, counted.correct)

    sides = map(list, zip(*tags, strict=True))
    seqeval = partial(precision_recall_fscore_support, *sides, zero_division=0)
    by_type = zip(types, *seqeval(average=None), strict=True)
    types = {label: row(types[label], *figures) for label, *figures in by_type}
    return types, row(micro, *seqeval(average="micro")), row(micro, *seqeval(average="macro"))


def calibration_error(scores: Iterable[float], correct: Iterable[int]) -> float:
    """Computes the expected calibration error (ECE) over ten bins of equal width.

    ECE is the gap between a bin's mean confidence and its precision, weighted by the bin's size.

    Args:
        scores: The confidence of each prediction, from 0 to 1.
        correct: Whether each prediction is right.
    """
    gaps, count = [0.0] * _BINS, 0
    for score, hit in zip(scores, correct, strict=True):
        gaps[min(max(int(score * _BINS), 0), _BINS - 1)] += score - hit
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
