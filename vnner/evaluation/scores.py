"""Precision, recall and F1, and the counts that they come from."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import fsum
from typing import Generic, TypeVar

from vnner import metrics

Group = TypeVar("Group", str, int, bool)


@dataclass(frozen=True)
class Scores:
    """How well some entities were found: those of one type, of one depth, or all.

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
    """The gold, predicted and correct entities of each group, such as a type or a depth."""

    def __init__(self) -> None:
        self.support: Counter[Group] = Counter()
        self.predicted: Counter[Group] = Counter()
        self.correct: Counter[Group] = Counter()

    def scores(self, group: Group) -> Scores:
        return Scores.from_counts(self.support[group], self.predicted[group], self.correct[group])

    def by_group(self) -> Mapping[Group, Scores]:
        return {group: self.scores(group) for group in sorted(self.support | self.predicted)}


def micro_average(types: Collection[Scores]) -> Scores:
    """The scores of all entities together, so that a common type weighs more."""
    return Scores.from_counts(*_totals(types))


def macro_average(types: Collection[Scores]) -> Scores:
    """The mean over all types, with those that occur only in predictions, as seqeval takes it."""
    count = max(len(types), 1)
    return Scores(
        fsum(scores.precision for scores in types) / count,
        fsum(scores.recall for scores in types) / count,
        fsum(scores.f1 for scores in types) / count,
        *_totals(types),
    )


def _totals(types: Collection[Scores]) -> tuple[int, int, int]:
    return (
        sum(scores.support for scores in types),
        sum(scores.predicted for scores in types),
        sum(scores.correct for scores in types),
    )
