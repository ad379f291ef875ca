"""Reads the gold, the predictions and the training data of an evaluation."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.evaluation.alignment import align
from vnner.evaluation.entity_types import Renaming
from vnner.files import among
from vnner.formats import Reading, ReadOptions, Role
from vnner.text.normal import Phrase, Speller
from vnner.text.spans import Adjustments, aligned_to_units

logger = logging.getLogger(__name__)


class Gold:
    """Holds the gold records in memory, and reads the files of predictions for them."""

    def __init__(
        self,
        paths: Sequence[str | Path],
        prediction_paths: Sequence[str | Path],
        options: ReadOptions,
        renaming: Renaming,
    ) -> None:
        self._renaming = renaming
        # Only predictions are read strictly. Gold in IO or IOB1 must keep its entities.
        self._reading = Reading(paths, Role.GOLD, replace(options, strict=False))
        # The files are opened before the gold is read, because one pipe may carry both.
        self.predictions = [self._open(str(path), options) for path in prediction_paths]
        self.records = list(self._comparable(self._reading, ", ".join(map(str, paths))))
        self.types = {entity.label for record in self.records for entity in record.entities}

    def _open(self, path: str, options: ReadOptions) -> Iterator[Document]:
        options = replace(options, tag_column=None)
        is_gold = path in self._reading.files or bool(among(path, self._reading.files))
        if is_gold and not self._reading.has_several_files:
            reading = self._reading.again(Role.PREDICTED, options)
        else:  # `predict` writes UTF-8, in a format that need not be the gold's.
            options = replace(options, format=None, encoding="utf-8")
            reading = Reading(path, Role.PREDICTED, options, allow_unused=True)
        return self._aligned(reading, path, is_gold)

    def _aligned(self, reading: Reading, name: str, is_gold: bool) -> Iterator[Document]:
        """Yields the file's prediction for each gold record."""
        has_gaps = self._reading.findings.records_left_out > 0
        yield from align(self.records, self._comparable(reading, name), name, has_gaps)
        if is_gold and self.types and reading.layers_taken <= self._reading.layers_taken:
            raise DataError(
                "the same labels would be both the gold and the predictions. Give a gold file of "
                "its own, or name the gold here with --tag-column.",
                Place(name),
            )

    def _comparable(self, documents: Iterable[Document], name: str) -> Iterator[Document]:
        """Aligns entities to whole tokens, and skips blank records, as some formats do."""
        adjustments, is_empty = Adjustments(), True
        for document in self._renaming.apply(documents):
            if document.text.strip():
                is_empty = False
                yield aligned_to_units(document, adjustments)
        if is_empty:
            raise DataError("there is no text here to score. Check the file's name.", Place(name))
        if adjustments:
            logger.warning("%s: %s", name, adjustments)


def seen_in(
    paths: Sequence[str | Path], options: ReadOptions, renaming: Renaming
) -> Callable[[str], bool]:
    """Reads training data, and returns a test of whether a text is one of its entities."""
    speller = Speller()

    @cache
    def words(text: str) -> Phrase:
        return tuple(map(str.casefold, speller.phrase(text)))

    options = replace(options, strict=False, columns=(), unlabelled="keep")
    documents = renaming.apply(Reading(paths, Role.GOLD, options, allow_unused=True))
    seen = {words(entity.text) for document in documents for entity in document.entities}
    return lambda text: words(text) in seen
