"""Pairs the gold entities of a record with its predicted ones, to classify the mistakes."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from vnner.document import Entity


class Kind(StrEnum):
    """Says whether a prediction is correct, or which of the four kinds of mistake was made."""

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
    """An outcome is a cell of the confusion matrix: a kind, a gold and a predicted type."""

    kind: Kind
    gold: str | None
    predicted: str | None


class Pair(NamedTuple):
    """Holds a gold entity and the prediction that is paired with it. One may be missing."""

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


def pair_up(gold_entities: Sequence[Entity], predictions: Sequence[Entity]) -> list[Pair]:
    """Puts every entity in exactly one pair. Neither side may hold the same entity twice.

    Exact matches are paired first. Among the other entities that overlap, the order of preference
    is the same span, then the same type, then the longest overlap.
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
                pairs.append(Pair(kind, gold, prediction))
                del missed[gold.identity], spurious[prediction.identity]
    pairs += [Pair(Kind.MISSED, gold, None) for gold in missed.values()]
    pairs += [Pair(Kind.SPURIOUS, None, prediction) for prediction in spurious.values()]
    return pairs


def _overlaps(missed: list[Entity], spurious: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """Finds the overlapping entities in one sweep, so that a long record takes linear time."""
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
