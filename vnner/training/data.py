"""Reads the training, dev and unlabelled files into memory."""

import hashlib
import heapq
import logging
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vnner.arguments import as_list
from vnner.document import Document, Entity
from vnner.errors import DataError, Place, UsageError, VnnerError
from vnner.formats import Paths, Reading, ReadOptions, Role
from vnner.rules.keys import fingerprints
from vnner.text.layout import syllable_layouts

logger = logging.getLogger(__name__)

_MAX_RAW_CHARACTERS = 10_000_000  # This is some 80,000 sentences. More would add little.
_MAX_HELD_OUT_RECORDS = 2000
_MIN_HELD_OUT_ENTITIES = 300  # A score on fewer says little, and training needs their labels.


@dataclass(frozen=True)
class Data:
    """Holds the documents that a run learns from and is scored on."""

    train: Sequence[Document]
    dev: Sequence[Document] = ()
    raw: Sequence[Document] = ()  # unlabelled
    place: Place | None = None  # the training files, for messages
    sources: dict[str, Any] = field(default_factory=dict)  # names and hashes, for training.json


def load_data(files: Paths, dev: Paths | None, raw: Paths | None, options: ReadOptions) -> Data:
    # A caller may give iterators, as `Path.glob` does, and each is needed more than once.
    files, dev_files, raw_files = (as_list(each or ()) for each in (files, dev, raw))
    if not files:
        raise UsageError("give at least one file to train on.")
    gold_options = _gold_options(files, options) if raw_files else options
    documents, source = read_gold(files, gold_options)
    sources: dict[str, Any] = {"train": source, "dev": None, "held_out": 0}
    if dev_files:
        dev_documents, sources["dev"] = read_gold(dev_files, gold_options)
        _check_dev(dev_documents, documents, _place(dev_files))
    else:
        documents, dev_documents = _hold_out(documents)
        sources["held_out"] = len(dev_documents)
    unlabelled: list[Document] = []
    if raw_files:
        labelled = [*documents, *dev_documents]
        unlabelled, sources["raw"] = _read_raw(raw_files, options, gold_options, labelled)
    return Data(documents, dev_documents, unlabelled, _place(files), sources)


def labels_in(documents: Iterable[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities}


def read_gold(files: Paths, options: ReadOptions) -> tuple[list[Document], dict[str, Any]]:
    reading = Reading(files, Role.GOLD, options, drop_copies=True)
    documents = [_compact(document) for document in reading if document.text.strip()]
    if not labels_in(documents):
        message = "there are no entities here. See with `vnner check` how the file is read."
        raise DataError(message, _place(files))
    return documents, _describe_data(reading.files, documents)


def _gold_options(files: list[Any], options: ReadOptions) -> ReadOptions:
    """Drops --text-field if the labelled files lack that field: it is then meant for --raw."""
    if options.text_field and all(Path(each).is_file() or Path(each).is_dir() for each in files):
        try:
            next(iter(Reading(files, Role.INPUT, options)), None)
        except VnnerError:
            return replace(options, text_field=None)
    return options


def _hold_out(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Splits off a tenth by the hash of the text, so that duplicates stay on one side."""
    # Each type keeps an example to learn from.
    needed = {e.label: document.text for document in documents for e in document.entities}.values()
    texts = {document.text for document in documents}
    count = min(len(texts) // 10, _MAX_HELD_OUT_RECORDS)
    ranked = sorted((zlib.crc32(repr(text).encode()), text) for text in texts.difference(needed))
    held = {text for _, text in ranked[:count]}
    dev = [document for document in documents if document.text in held]
    if sum(len(document.entities) for document in dev) < _MIN_HELD_OUT_ENTITIES:
        logger.info("No --dev, and too little data to hold any out: keeping the last epoch.")
        return documents, []
    logger.info(f"No --dev: holding out {len(dev):,} of {len(documents):,} records.")
    return [document for document in documents if document.text not in held], dev


def _check_dev(dev: list[Document], train: list[Document], place: Place) -> None:
    found, labels = labels_in(dev), labels_in(train)
    unknown = ", ".join(sorted(found - labels))
    if found.isdisjoint(labels):
        message = (
            f"the training data has none of its types ({unknown}). Use the same names in both."
        )
        raise DataError(message, place)
    if unknown:
        logger.warning(f"{place}: no training example has the type {unknown}.")
    texts = {document.text for document in train}
    if (shared := sum(document.text in texts for document in dev)) > len(dev) / 2:
        logger.warning(f"{shared} of the dev records are trained on, so dev F1 will be too high.")


def _read_raw(
    files: Paths, options: ReadOptions, gold_options: ReadOptions, labelled: Iterable[Document]
) -> tuple[list[Document], dict[str, Any]]:
    """Reads the distinct texts that are not labelled, or a uniform sample if they are too many."""
    # The other options describe the layout of the labelled files.
    own = ReadOptions(encoding=options.encoding, text_field=options.text_field)
    own = replace(own, columns=options.columns)
    unused = ["encoding", "text_field"] if gold_options.text_field else ["encoding"]
    reading = Reading(files, Role.INPUT, own, allow_unused=unused)
    seen = {key for key, _ in _fingerprinted(labelled)} | {0}
    sample: list[tuple[int, int, Document]] = []  # a heap, which keeps the highest hashes
    size = dropped = 0
    for key, document in _fingerprinted(reading):
        if key not in seen:
            seen.add(key)
            size += len(document.text)
            heapq.heappush(sample, (zlib.crc32(key.to_bytes(8)), key, _compact(document)))
        while size > _MAX_RAW_CHARACTERS and len(sample) > 1:
            _, key, document = heapq.heappop(sample)
            seen.remove(key)
            size, dropped = size - len(document.text), dropped + 1
    if not sample:
        message = "there is no text here that is not labelled already. Give more, or no --raw."
        raise DataError(message, _place(files))
    sampled = f", a sample that leaves out {dropped:,}" if dropped else ""
    logger.info(f"Also learning from {len(sample):,} unlabelled records{sampled}.")
    documents = [document for _, _, document in sorted(sample)]
    return documents, _describe_data(reading.files, documents)


def _fingerprinted(documents: Iterable[Document]) -> Iterator[tuple[int, Document]]:
    for layout in syllable_layouts(documents):
        yield from zip(fingerprints(layout), layout.documents, strict=True)


def _compact(document: Document) -> Document:
    """Drops what training does not need, and keeps one copy of each token and label."""
    tokens = document.tokens and tuple(map(sys.intern, document.tokens))
    entities = tuple(
        Entity(start, end, sys.intern(label), sys.intern(text))
        for start, end, label, text, _ in document.entities
    )
    return Document(document.text, entities, tokens, document.columns, document.paragraphs)


def describe_file(path: Path) -> dict[str, str]:
    """Returns the file's name and hash. Models get shared, and a whole path can reveal too much."""
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}


def _describe_data(files: Iterable[str], documents: Sequence[Document]) -> dict[str, Any]:
    # The content is hashed too, since options change what is read, and a pipe has no file hash.
    content = hashlib.sha256()
    for document in documents:
        spans = [entity.identity for entity in document.entities]
        content.update(repr((document.text, spans, document.columns)).encode())
    described = [describe_file(Path(file)) for file in files if Path(file).is_file()]
    return {"files": described, "records": len(documents), "content": content.hexdigest()}


def _place(files: Paths) -> Place:
    return Place(", ".join(map(str, as_list(files))))
