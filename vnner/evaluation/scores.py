"""Precision, recall and F1, through seqeval."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from vnner.evaluation.pairing import Kind, Outcome


@dataclass(frozen=True)
class Scores:
    """Figures from 0 to 1, then the numbers of gold, predicted and correct entities."""

    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    support: int = 0
    predicted: int = 0
    correct: int = 0


def scores_by_type(outcomes: Mapping[Outcome, int]) -> dict[str, Scores]:
    support: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    correct: Counter[str] = Counter()
    for outcome, count in outcomes.items():
        if outcome.gold is not None:
            support[outcome.gold] += count
            correct[outcome.gold] += count * (outcome.kind is Kind.CORRECT)
        if outcome.predicted is not None:
            predicted[outcome.predicted] += count
    return {
        label: _scores(support[label], predicted[label], correct[label])
        for label in sorted(support | predicted)
    }


def micro_average(outcomes: Mapping[Outcome, int]) -> Scores:
    support = sum(count for outcome, count in outcomes.items() if outcome.gold is not None)
    predicted = sum(count for outcome, count in outcomes.items() if outcome.predicted is not None)
    correct = sum(count for outcome, count in outcomes.items() if outcome.kind is Kind.CORRECT)
    return _scores(support, predicted, correct)


def macro_average(types: Mapping[str, Scores]) -> Scores:
    """The mean over all types, with those that occur only in predictions, as seqeval takes it."""
    if not types:
        return Scores()
    rows = types.values()
    return Scores(
        fmean(row.precision for row in rows),
        fmean(row.recall for row in rows),
        fmean(row.f1 for row in rows),
        sum(row.support for row in rows),
        sum(row.predicted for row in rows),
        sum(row.correct for row in rows),
    )


def _scores(support: int, predicted: int, correct: int) -> Scores:
    """seqeval's figures, from tags with one position for each entity and none for other tokens.

    Tags of whole sentences could not hold nested gold, would have seqeval parse the user's
    labels, and would cost time for every O.
    """
    from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

    missed, spurious = support - correct, predicted - correct
    gold_tags = ["B-X"] * correct + ["B-X"] * missed + ["O"] * spurious
    predicted_tags = ["B-X"] * correct + ["O"] * missed + ["B-X"] * spurious
    precision, recall, f1, _ = precision_recall_fscore_support(
        [gold_tags], [predicted_tags], average="micro", zero_division=0
    )
    return Scores(float(precision), float(recall), float(f1), support, predicted, correct)
