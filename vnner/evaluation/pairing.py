"""Pairing the gold entities of a record with its predicted ones, which sorts the mistakes."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from vnner.document import Entity


class Kind(StrEnum):
    """How an entity fared: it is correct, or one of the four kinds of mistake."""

    CORRECT = "correct"
    MISSED = "missed"
    SPURIOUS = "spurious"
    WRONG_BOUNDARY = "wrong_boundary"
    WRONG_TYPE = "wrong_type"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


MISTAKES = (Kind.MISSED, Kind.SPURIOUS, Kind.WRONG_BOUNDARY, Kind.WRONG_TYPE)


class Outcome(NamedTuple):
    """What became of an entity, by type alone: a cell of the confusion matrix."""

    kind: Kind
    gold: str | None
    predicted: str | None


class Pair(NamedTuple):
    """A gold entity and the prediction that stands for it. One of the two may be lacking."""

    kind: Kind
    gold: Entity | None
    predicted: Entity | None

    @property
    def entities(self) -> list[Entity]:
        return [entity for entity in (self.gold, self.predicted) if entity]

    @property
    def outcome(self) -> Outcome:
        kind, gold, predicted = self
        return Outcome(kind, gold.label if gold else None, predicted.label if predicted else None)

    @property
    def score(self) -> float | None:
        return self.predicted.score if self.predicted else None


# The gold and the predicted entities of a run in which each overlaps another, or one lone entity.
Stretch = tuple[Sequence[Entity], Sequence[Entity]]


def stretches(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Iterator[Stretch]:
    """A record in parts that can be scored apart. Both sides are in order of their starts."""
    i = j = 0
    golds, predictions = len(gold), len(predicted)
    while i < golds or j < predictions:
        first_i, first_j = i, j
        gold_opens = j == predictions or (i < golds and gold[i].start <= predicted[j].start)
        reach = (gold[i] if gold_opens else predicted[j]).end
        while True:
            if i < golds and gold[i].start < reach:
                end, i = gold[i].end, i + 1
            elif j < predictions and predicted[j].start < reach:
                end, j = predicted[j].end, j + 1
            else:
                break
            if end > reach:
                reach = end
        yield gold[first_i:i], predicted[first_j:j]


def pair_up(gold_entities: Sequence[Entity], predictions: Sequence[Entity]) -> list[Pair]:
    """Every entity in exactly one pair. Neither side may hold the same span and type twice.

    Exact matches pair first. Of the others that overlap, the same span goes before the same type,
    and that before the longest overlap.
    """
    missed = {entity.identity: entity for entity in gold_entities}
    spurious = {}
    pairs = []
    for prediction in predictions:
        if gold := missed.pop(prediction.identity, None):
            pairs.append(Pair(Kind.CORRECT, gold, prediction))
        else:
            spurious[prediction.identity] = prediction
    if missed and spurious:
        overlaps = _overlaps(list(missed.values()), list(spurious.values()))
        for gold, prediction in sorted(overlaps, key=lambda overlap: _distance(*overlap)):
            if gold.identity in missed and prediction.identity in spurious:
                kind = Kind.WRONG_BOUNDARY if gold.label == prediction.label else Kind.WRONG_TYPE
                pairs.append(
                    Pair(kind, missed.pop(gold.identity), spurious.pop(prediction.identity))
                )
    pairs += [Pair(Kind.MISSED, gold, None) for gold in missed.values()]
    pairs += [Pair(Kind.SPURIOUS, None, prediction) for prediction in spurious.values()]
    return pairs


def _overlaps(missed: list[Entity], spurious: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """One sweep from left to right, so that a record of any length takes linear time."""
    ahead = sorted(spurious, key=lambda prediction: -prediction.start)
    near: list[Entity] = []
    for gold in sorted(missed, key=lambda gold: gold.start):
        while ahead and ahead[-1].start < gold.end:
            near.append(ahead.pop())
        near = [prediction for prediction in near if prediction.end > gold.start]
        yield from ((gold, prediction) for prediction in near if prediction.start < gold.end)


def _distance(gold: Entity, prediction: Entity) -> tuple[bool, bool, int]:
    shared = min(gold.end, prediction.end) - max(gold.start, prediction.start)
    return (
        (gold.start, gold.end) != (prediction.start, prediction.end),
        gold.label != prediction.label,
        -shared,
    )
