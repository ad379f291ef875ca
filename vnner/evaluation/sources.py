"""Reading the files of an evaluation into documents that can be compared."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from vnner.document import Document, Entity
from vnner.errors import DataError, Place, UsageError
from vnner.evaluation.alignment import predictions_for
from vnner.evaluation.renaming import Renaming
from vnner.evaluation.seen import phrases_in
from vnner.evaluation.systems import Predict
from vnner.files import STANDARD_INPUT, among
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.findings import Findings
from vnner.formats.shared_pass import SharedPass
from vnner.text.phrases import Phrase
from vnner.text.spans import Adjustments, aligned_to_units

logger = logging.getLogger(__name__)


class GoldFiles:
    """The gold files, and the files of predictions that are read alongside them."""

    def __init__(
        self, paths: Sequence[str | Path], options: ReadOptions, renaming: Renaming
    ) -> None:
        self._paths, self._options, self._renaming = paths, options, renaming
        name = ", ".join(map(str, paths))
        # Strictness is a demand on predictions. Gold in IO or IOB1 must keep its entities.
        self._reading = Reading(paths, Role.GOLD, replace(options, strict=False))
        self._may_share = not self._reading.has_several_files
        self.records: Iterable[Document] = _comparable(renaming.apply(self._reading), name)

    def types(self) -> set[str]:
        """Those in use, by a pass of its own. A pipe cannot be read again, so it is held."""
        if all(map(_can_be_read_again, self._reading.files)):
            reading = Reading(self._paths, Role.GOLD, self._reading.options, _FaultsOnly())
            records = self._renaming.apply(reading)
        else:
            records = self.records = list(self.records)
        return {entity.label for record in records for entity in record.entities}

    def predictor(self, path: str | Path) -> Predict:
        """What gives each gold record its entities in the file. Call it before any is read."""
        gold, strict = self._reading, self._options.strict
        is_gold = str(path) in gold.files or bool(among(path, gold.files))
        # A layer that is named changes which others a reader reports.
        if is_gold and self._may_share and not gold.options.tag_columns:
            self._may_share = False
            return partial(self._predictions, gold.predictions(strict), str(path), is_gold)
        if is_gold and not _can_be_read_again(path):
            raise UsageError(
                "a pipe can be both gold and predictions only alone, and without --tag-column. "
                "Save it as a file.",
                Place(str(path)),
            )
        # `predict` writes UTF-8, in any format, with its tags last.
        options = replace(self._options, format=None, encoding="utf-8", tag_column=None)
        reading = Reading(path, Role.PREDICTED, options, borrowed=True)
        return partial(self._predictions, reading, str(path), is_gold)

    def _predictions(
        self, reading: Reading | SharedPass, name: str, is_gold: bool, gold: Iterable[Document]
    ) -> Iterator[Sequence[Entity]]:
        documents = _comparable(self._renaming.apply(reading), name)
        findings, has_entities = self._reading.findings, False
        paired = predictions_for(gold, documents, name, lambda: findings.records_left_out > 0)
        for entities in paired:
            has_entities = has_entities or bool(entities)
            yield entities
        taken, gold_layers = reading.layers_taken, self._reading.layers_taken
        is_shared = taken <= gold_layers if self._options.tag_columns else taken == gold_layers
        if is_gold and has_entities and is_shared:
            raise DataError(
                "the same labels would be both the gold and the predictions. Give a gold file of "
                "its own, or name the gold here with --tag-column.",
                Place(name),
            )


def _can_be_read_again(path: str | Path) -> bool:
    return path != STANDARD_INPUT and Path(path).is_file()


class _FaultsOnly(Findings):
    def summarise(self) -> None:
        """The pass that scores the records gives the warnings."""


def training_phrases(
    paths: Sequence[str | Path], options: ReadOptions, renaming: Renaming
) -> set[Phrase]:
    options = replace(options, strict=False, columns=(), unlabelled="keep")
    return phrases_in(renaming.apply(Reading(paths, Role.GOLD, options, borrowed=True)))


def _comparable(documents: Iterable[Document], name: str) -> Iterator[Document]:
    """Entities on whole tokens or units and no blank records, which only some formats keep."""
    adjustments = Adjustments()
    empty = True
    for document in documents:
        record = aligned_to_units(document, adjustments)
        if record.text.strip():
            empty = False
            yield record
    if empty:
        raise DataError("there is no text here to score. Check the file's name.", Place(name))
    if adjustments:
        logger.warning("%s: %s", name, adjustments)
