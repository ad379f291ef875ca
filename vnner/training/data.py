"""Reading the training and dev data."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from vnner.arguments import as_list
from vnner.document import Document
from vnner.errors import DataError, Place, UsageError
from vnner.formats import ReadOptions
from vnner.formats.containers import Paths
from vnner.model.config import Architecture
from vnner.text.spans import Adjustments, aligned_to_units
from vnner.training.corpus import Corpus, WordTypes, encode
from vnner.training.reading import named, options_for_gold, read_gold, read_raw

logger = logging.getLogger(__name__)

MOST_TYPES = 500  # the CRF's cost grows with the square of this
_MOST_HELD_OUT = 2000  # records
_LEAST_HELD_OUT = 300  # entities; the score of fewer says little, and their labels are missed


@dataclass(frozen=True)
class Data:
    """What a run learns from and is judged on. `sources` says where it came from."""

    corpus: Corpus
    word_types: WordTypes
    labels: tuple[str, ...]
    dev: Sequence[Document] = ()
    raw: Sequence[Document] = ()  # unlabelled
    sources: dict[str, Any] = field(default_factory=dict)


def load_data(
    files: Paths,
    dev_files: Paths | None,
    raw_files: Paths | None,
    options: ReadOptions,
    architecture: Architecture,
) -> Data:
    # Each is gone through more than once, which what `Path.glob` gives cannot be.
    files, dev_files, raw_files = (as_list(each or ()) for each in (files, dev_files, raw_files))
    if not files:
        raise UsageError("give at least one file to train on.")
    gold_options = options_for_gold(files, options) if raw_files else options
    documents, train_source = read_gold(files, gold_options)
    labels = tuple(sorted({entity.label for document in documents for entity in document.entities}))
    if len(labels) > MOST_TYPES:
        raise DataError(
            f"there are {len(labels):,} entity types, and the limit is {MOST_TYPES}. "
            "See with `vnner check` whether the right column is read as the tags.",
            Place(named(files)),
        )
    if dev_files:
        dev, dev_source = read_gold(dev_files, gold_options)
        _check_dev_types(dev, set(labels), Place(named(dev_files)))
        texts = {document.text for document in documents}
        if 2 * (shared := sum(document.text in texts for document in dev)) > len(dev):
            logger.warning("%d of the dev records are trained on, so dev F1 will flatter.", shared)
    else:
        (documents, dev), dev_source = _hold_out(documents), None
    word_types = WordTypes()
    corpus = encode(documents, architecture, labels, word_types, drop_sparse_levels=True)
    if not len(corpus.spans):
        raise DataError("no entity holds any text. Check the offsets.", Place(named(files)))
    inner, levels = sum(map(len, corpus.inner)), len(corpus.levels)
    logger.info(
        "Training on %s sentences with %s entities of %d types%s.",
        *(f"{count:,}" for count in (len(corpus.bounds) - 1, len(corpus.spans) + inner)),
        len(labels),
        f", in {levels} levels: {inner:,} lie inside another" if inner else "",
    )
    sources = {"train": train_source, "dev": dev_source, "held_out": 0 if dev_files else len(dev)}
    raw: list[Document] = []
    if raw_files:
        raw, sources["raw"] = read_raw(raw_files, options, gold_options, [*documents, *dev])
    dev = [aligned_to_units(document, Adjustments()) for document in dev]
    return Data(corpus, word_types, labels, dev, raw, sources)


def _hold_out(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """A tenth by the hash of the text: the same for every seed, and repeats stay on one side."""
    # Each type keeps an example to learn from.
    needed = {e.label: document.text for document in documents for e in document.entities}.values()
    texts = {document.text for document in documents}
    count = min(len(texts) // 10, _MOST_HELD_OUT)
    ranked = sorted((zlib.crc32(repr(text).encode()), text) for text in texts.difference(needed))
    held = {text for _, text in ranked[:count]}
    dev = [document for document in documents if document.text in held]
    if sum(len(document.entities) for document in dev) < _LEAST_HELD_OUT:
        logger.info(
            "No --dev, and too little data to spare any: training on all, to the last epoch."
        )
        return documents, []
    logger.info("No --dev: holding out %s of %s records.", f"{len(dev):,}", f"{len(documents):,}")
    return [document for document in documents if document.text not in held], dev


def _check_dev_types(dev: list[Document], labels: set[str], place: Place) -> None:
    found = {entity.label for document in dev for entity in document.entities}
    unknown = ", ".join(sorted(found - labels))
    if found.isdisjoint(labels):
        message = f"the training data has none of its types ({unknown}). Spell them alike in both."
        raise DataError(message, place)
    if unknown:
        logger.warning("%s: no training example has the type %s.", place, unknown)
