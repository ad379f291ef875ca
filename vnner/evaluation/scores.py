"""Computes precision, recall and F1: by seqeval for tags, and from counts for sets of spans."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from vnner import metrics

Group = TypeVar("Group", str, int, bool)
Identity = tuple[int, int, str]  # This is `Entity.identity`: the start, the end and the type.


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


class ScoreTable(NamedTuple):
    """Holds the scores of each type, in alphabetical order, and their two averages."""

    types: dict[str, Scores]
    micro: Scores
    macro: Scores


def table_from_counts(counts: GroupCounts[str]) -> ScoreTable:
    """Computes the table from the counts of each type. This works for nested entities too."""
    types = counts.by_group()
    totals = counts.support.total(), counts.predicted.total(), counts.correct.total()
    rows = [(row.precision, row.recall, row.f1) for row in types.values()] or [(0, 0, 0)]
    precision, recall, f1 = map(fmean, zip(*rows, strict=True))
    return ScoreTable(types, Scores.from_counts(*totals), Scores(precision, recall, f1, *totals))


def table_from_seqeval(
    gold_tags: list[list[str]], predicted_tags: list[list[str]], counts: GroupCounts[str]
) -> ScoreTable:
    """Computes the table with seqeval, from tag sequences of which at least one is not all O.

    seqeval does not report how many entities were predicted or correct, so `counts` gives those.
    """
    # This also imports scikit-learn, which takes about a second.
    from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

    def row(counted: Scores, precision: float, recall: float, f1: float, support: int) -> Scores:
        figures = float(precision), float(recall), float(f1), int(support)
        return Scores(*figures, counted.predicted, counted.correct)

    seqeval = partial(precision_recall_fscore_support, gold_tags, predicted_tags, zero_division=0)
    types, micro, macro = table_from_counts(counts)
    by_type = zip(types, *seqeval(average=None), strict=True)
    return ScoreTable(
        {label: row(types[label], *figures) for label, *figures in by_type},
        row(micro, *seqeval(average="micro")),
        row(macro, *seqeval(average="macro")),
    )
