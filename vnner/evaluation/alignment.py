"""Bringing gold and predicted records, which may come in different formats, onto one text."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.evaluation.mismatch import REMEDY, first_difference
from vnner.text.spans import covering, piece_offsets

logger = logging.getLogger(__name__)


def predictions_for(
    gold_records: Iterable[Document],
    predicted: Iterator[Document],
    name: str,
    gold_has_gaps: Callable[[], bool],
) -> Iterator[Sequence[Entity]]:
    """For each gold record, the entities of its predicted record, as offsets into the gold text.

    Where the gold leaves out unlabelled records, their predictions are passed over.
    """
    passed_over = 0
    for gold in gold_records:
        first_fault = None
        for prediction in predicted:
            if not (fault := first_difference(gold, prediction)):
                break
            if not gold_has_gaps():
                raise fault
            first_fault = first_fault or fault
            passed_over += 1
        else:
            raise first_fault or DataError(f"{name} ends before this record. {REMEDY}", gold.place)
        yield (prediction.entities if gold.text == prediction.text else _moved(gold, prediction))
    for prediction in predicted:
        if not gold_has_gaps():
            raise DataError(f"the gold data ends before this record. {REMEDY}", prediction.place)
        passed_over += 1
    if passed_over:
        logger.info("%s: %d of its records have no gold, and are not scored.", name, passed_over)


def _moved(gold: Document, prediction: Document) -> list[Entity]:
    """The predictions on a text that differs only in spacing, underscores or Unicode form."""
    if gold.tokens is None or prediction.tokens is None:
        gold, prediction = (
            Document(gold.text),
            Document(prediction.text, prediction.entities),
        )
    (starts, ends), own_offsets = piece_offsets(gold), piece_offsets(prediction)
    moved = {}
    for entity in prediction.entities:
        first, stop, label = covering(entity, *own_offsets)
        if first < stop:
            start, end = starts[first], ends[stop - 1]
            text = gold.text[start:end]
            moved[start, end, label] = Entity(start, end, label, text, entity.score)
    return list(moved.values())
