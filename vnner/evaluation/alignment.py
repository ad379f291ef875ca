"""Bringing gold and predicted records, which may come in different formats, onto one text."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.evaluation.mismatch import REMEDY, first_difference
from vnner.formats.records.fields import Record
from vnner.formats.records.label_studio import is_task
from vnner.text.normal import spelling
from vnner.text.spans import Adjustments, covering, piece_offsets
from vnner.text.units import units

logger = logging.getLogger(__name__)


def spelled_units(text: str) -> list[str]:
    return [spelling(unit) for unit in units(text)]


def snapped(document: Document, tally: Adjustments) -> Document:
    """The document with its entities on whole pieces, each span and type once. Nested ones stay."""
    if not document.entities:
        return document
    starts, ends = piece_offsets(document)
    entities: dict[tuple[int, int, str], Entity] = {}
    for entity in document.entities:
        first, stop, label = covering(entity, starts, ends)
        if first >= stop:
            tally.empty += 1
            continue
        start, end = starts[first], ends[stop - 1]
        if (start, end) != entity[:2]:
            tally.moved += 1
            entity = Entity(start, end, label, document.text[start:end], entity.score)
        entities.setdefault(entity[:3], entity)
    return document.with_entities(list(entities.values()))


def predictions_for(
    gold: Iterable[Document], predicted: Iterator[Document], name: str, gold_has_gaps: bool
) -> Iterator[Sequence[Entity]]:
    """For each gold record, the entities of its predicted record, as offsets into the gold text.

    Where the gold leaves out unlabelled records, their predictions are passed over.
    """
    passed_over = 0
    for truth in gold:
        gold_has_gaps |= isinstance(truth.origin, Record) and is_task(truth.origin.fields)
        first_fault = None
        for guess in predicted:
            if not (fault := first_difference(truth, guess)):
                break
            if not gold_has_gaps:
                raise fault
            first_fault = first_fault or fault
            passed_over += 1
        else:
            raise first_fault or DataError(f"{name} ends before this record. {REMEDY}", truth.place)
        yield guess.entities if truth.text == guess.text else _moved(truth, guess)
    for guess in predicted:
        if not gold_has_gaps:
            raise DataError(f"the gold data ends before this record. {REMEDY}", guess.place)
        passed_over += 1
    if passed_over:
        logger.info("%s: %d of its records have no gold, and are not scored.", name, passed_over)


def _moved(truth: Document, guess: Document) -> list[Entity]:
    """The predictions on a text that differs only in spacing, underscores or Unicode form."""
    if truth.tokens is None or guess.tokens is None:
        truth, guess = Document(truth.text), Document(guess.text, guess.entities)
    (starts, ends), own_offsets = piece_offsets(truth), piece_offsets(guess)
    moved = {}
    for entity in guess.entities:
        first, stop, label = covering(entity, *own_offsets)
        if first < stop:
            start, end = starts[first], ends[stop - 1]
            text = truth.text[start:end]
            moved[start, end, label] = Entity(start, end, label, text, entity.score)
    return list(moved.values())
