"""Pairing the gold entities of a record with its predicted ones, which sorts the mistakes."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from vnner.document import Entity


class Kind(StrEnum):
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


def pair_up(gold: Sequence[Entity], predicted: Sequence[Entity]) -> list[Pair]:
    """Every entity in exactly one pair. Neither side may hold the same span and type twice.

    Exact matches pair first. Of the others that overlap, the same span goes before the same type,
    and that before the longest overlap.
    """
    missed = {entity.identity: entity for entity in gold}
    spurious = {}
    pairs = []
    for prediction in predicted:
        if reference := missed.pop(prediction.identity, None):
            pairs.append(Pair(Kind.CORRECT, reference, prediction))
        else:
            spurious[prediction.identity] = prediction
    if missed and spurious:
        overlaps = _overlaps(list(missed.values()), list(spurious.values()))
        for reference, prediction in sorted(overlaps, key=lambda overlap: _distance(*overlap)):
            if reference.identity in missed and prediction.identity in spurious:
                kind = (
                    Kind.WRONG_BOUNDARY if reference.label == prediction.label else Kind.WRONG_TYPE
                )
                pairs.append(
                    Pair(kind, missed.pop(reference.identity), spurious.pop(prediction.identity))
                )
    pairs += [Pair(Kind.MISSED, reference, None) for reference in missed.values()]
    pairs += [Pair(Kind.SPURIOUS, None, prediction) for prediction in spurious.values()]
    return pairs


def _overlaps(gold: list[Entity], predicted: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """One sweep from left to right, so that a record of any length takes linear time."""
    ahead = sorted(predicted, key=lambda prediction: -prediction.start)
    near: list[Entity] = []
    for reference in sorted(gold, key=lambda reference: reference.start):
        while ahead and ahead[-1].start < reference.end:
            near.append(ahead.pop())
        near = [prediction for prediction in near if prediction.end > reference.start]
        yield from (
            (reference, prediction) for prediction in near if prediction.start < reference.end
        )


def _distance(reference: Entity, prediction: Entity) -> tuple[bool, bool, int]:
    shared = min(reference.end, prediction.end) - max(reference.start, prediction.start)
    return (
        (reference.start, reference.end) != (prediction.start, prediction.end),
        reference.label != prediction.label,
        -shared,
    )
