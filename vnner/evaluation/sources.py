"""Reading the files of an evaluation into documents that can be compared."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vnner.document import Document, Entity
from vnner.errors import DataError, Place
from vnner.evaluation.alignment import predictions_for, snapped
from vnner.evaluation.labels import Renaming
from vnner.evaluation.tally import phrase
from vnner.formats import ReadOptions, Role, read
from vnner.text.spans import Adjustments

logger = logging.getLogger(__name__)


def gold_records(
    paths: Sequence[str | Path], options: ReadOptions, renaming: Renaming
) -> Iterator[Document]:
    # Strictness is a demand on predictions. Gold in IO or IOB1 must keep its entities.
    documents = read(paths, Role.GOLD, replace(options, strict=False))
    return _comparable(renaming.apply(documents), ", ".join(map(str, paths)))


def predicted_entities(
    path: str | Path, gold: Iterable[Document], options: ReadOptions, renaming: Renaming
) -> Iterator[Sequence[Entity]]:
    """The entities that the file gives each record of `gold`."""
    # These describe the gold file. `predict` writes UTF-8, in any format, with its tags last.
    own_options = replace(options, format=None, encoding="utf-8", tag_column=None)
    documents = _comparable(renaming.apply(read(path, Role.PREDICTED, own_options)), str(path))
    return predictions_for(gold, documents, str(path), gold_has_gaps=options.unlabelled == "drop")


def training_phrases(
    paths: Sequence[str | Path], options: ReadOptions, renaming: Renaming
) -> set[str]:
    options = replace(options, strict=False, columns=(), unlabelled="keep")
    documents = renaming.apply(read(paths, Role.GOLD, options))
    return {phrase(entity.text) for document in documents for entity in document.entities}


def _comparable(documents: Iterable[Document], name: str) -> Iterator[Document]:
    """Entities on whole pieces, and no blank records, which some formats keep and others lack."""
    adjustments = Adjustments()
    empty = True
    for document in documents:
        record = snapped(document, adjustments)
        if record.text.strip():
            empty = False
            yield record
    if empty:
        raise DataError("there is no text here to score. Check the file's name.", Place(name))
    if adjustments:
        logger.warning("%s: %s", name, adjustments)
