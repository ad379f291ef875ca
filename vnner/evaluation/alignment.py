"""Aligns a file of predictions with the gold records, which may be in another format."""

import logging
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from vnner.document import Document, Entity
from vnner.errors import DataError, Place, quoted
from vnner.text.normal import spelling
from vnner.text.spans import covering, piece_offsets
from vnner.text.units import units

logger = logging.getLogger(__name__)

_REMEDY = "Gold and predictions must hold the same text in the same order."


def align(
    gold_records: Iterable[Document], predicted: Iterator[Document], name: str, gold_has_gaps: bool
) -> Iterator[Document]:
    """Yields the prediction for each gold record, with its entities moved onto the gold text.

    If unlabelled records were left out of the gold (`gold_has_gaps`), their predictions are
    skipped. Otherwise the first difference between the two texts is an error.
    """
    skipped = 0
    for gold in gold_records:
        first_error = None
        for prediction in predicted:
            if not (error := _first_difference(gold, prediction)):
                break
            if not gold_has_gaps:
                raise error
            first_error = first_error or error
            skipped += 1
        else:
            raise first_error or DataError(f"{name} ends before this record. {_REMEDY}", gold.place)
        yield prediction if gold.text == prediction.text else _moved_onto(gold, prediction)
    for prediction in predicted:
        if not gold_has_gaps:
            raise DataError(f"the gold data ends before this record. {_REMEDY}", prediction.place)
        skipped += 1
    if skipped:
        logger.info("%s: %d of its records have no gold, and are not scored.", name, skipped)


def _moved_onto(gold: Document, prediction: Document) -> Document:
    """Moves predictions onto a text that differs in spacing, underscores or Unicode form."""
    if gold.tokens is None or prediction.tokens is None:
        gold, prediction = Document(gold.text), Document(prediction.text, prediction.entities)
    (starts, ends), own_offsets = piece_offsets(gold), piece_offsets(prediction)
    moved = {}
    for entity in prediction.entities:
        first, stop, label = covering(entity, *own_offsets)
        if first < stop:
            start, end = starts[first], ends[stop - 1]
            moved[start, end, label] = Entity(start, end, label, gold.text[start:end], entity.score)
    return gold.with_entities(list(moved.values()))


def _first_difference(gold: Document, prediction: Document) -> DataError | None:
    """Describes the first token that differs. Units are compared unless both sides have tokens."""
    by_token = gold.tokens is not None and prediction.tokens is not None
    if gold.text == prediction.text and (not by_token or gold.tokens == prediction.tokens):
        return None
    sides = gold, prediction
    words = (side.tokens or () if by_token else units(side.text) for side in sides)
    for index, pair in enumerate(zip_longest(*words)):
        if None in pair or spelling(pair[0]) != spelling(pair[1]):
            expected, found = (
                "the record's end" if each is None else quoted(each) for each in pair
            )
            gold_place, place = (_place(side, index, by_token) for side in sides)
            return DataError(
                f"this has {found} where {gold_place} has {expected}. {_REMEDY}", place
            )
    return None


def _place(document: Document, index: int, by_token: bool) -> Place | None:
    """Finds the line of a token or unit, or that of its record if tokens have no lines."""
    place, lines = document.place, document.token_lines
    if place is None or not lines:
        return place
    if not by_token:
        tokens = zip(lines, document.tokens or (), strict=True)
        lines = [line for line, token in tokens for _ in units(token)] or lines
    return place._replace(line=[*lines, lines[-1] + 1][index])
