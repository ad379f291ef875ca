"""The documents of the user's files, as training holds them in memory."""

import hashlib
import heapq
import logging
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vnner.arguments import as_list
from vnner.document import Document, Entity
from vnner.errors import DataError, Place
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.attempts import successes
from vnner.formats.containers import Paths
from vnner.formats.findings import Findings
from vnner.formats.unlabelled import without_copies
from vnner.rules.keys import fingerprints
from vnner.text.layout import syllable_layouts
from vnner.training.provenance import describe_file

logger = logging.getLogger(__name__)

MOST_RAW_CHARACTERS = 10_000_000  # some 80,000 sentences; more would cost time and teach little


def named(files: Paths) -> str:
    return ", ".join(map(str, as_list(files)))


def options_for_gold(files: Paths, options: ReadOptions) -> ReadOptions:
    """Beside raw text, --text-field may be meant for that alone."""
    is_pipe = not all(Path(path).is_file() or Path(path).is_dir() for path in as_list(files))
    if is_pipe or not options.text_field:
        return options

    def tried(way: ReadOptions) -> ReadOptions:
        next(iter(Reading(files, Role.INPUT, way)), None)
        return way

    return next(successes(tried, [options, replace(options, text_field=None)]))


def read_gold(files: Paths, options: ReadOptions) -> tuple[list[Document], dict[str, Any]]:
    reading = Reading(files, Role.GOLD, options)
    # A reading leaves these out of several files alone, so that it can stream one.
    kept = without_copies(iter(reading), reading.is_empty, copies := Findings())
    documents = [_lean(document) for document in kept if document.text.strip()]
    copies.summarise()
    if not any(document.entities for document in documents):
        raise DataError(
            "there are no entities here. See with `vnner check` how the file is read.",
            Place(named(files)),
        )
    return documents, describe_data(reading.files, documents)


def read_raw(
    files: Paths, options: ReadOptions, gold_options: ReadOptions, known: Iterable[Document]
) -> tuple[list[Document], dict[str, Any]]:
    """The distinct texts that are not `known`, or an even sample of them if they are too many.

    Of the options, those that describe the labelled files' layout do not apply. A --text-field
    that is not among their `gold_options` must be of use here.
    """
    own = ReadOptions(None, options.encoding, options.text_field, columns=options.columns)
    borrowed = ["encoding", "text_field"] if gold_options.text_field else ["encoding"]
    reading = Reading(files, Role.INPUT, own, borrowed=borrowed)
    taken = {key for key, _ in _fingerprinted(known)} | {0}
    sample: list[tuple[int, int, Document]] = []  # a heap, which keeps the highest hashes
    size = dropped = 0
    for key, document in _fingerprinted(reading):
        if key not in taken:
            taken.add(key)
            size += len(document.text)
            heapq.heappush(sample, (zlib.crc32(key.to_bytes(8)), key, _lean(document)))
        while size > MOST_RAW_CHARACTERS and len(sample) > 1:
            _, key, document = heapq.heappop(sample)
            taken.remove(key)
            size, dropped = size - len(document.text), dropped + 1
    if not sample:
        message = "there is no text here that is not labelled already. Give more, or no --raw."
        raise DataError(message, Place(named(files)))
    sampled = f", a sample that leaves out {dropped:,}" if dropped else ""
    logger.info("Also learning from %s unlabelled records%s.", f"{len(sample):,}", sampled)
    documents = [document for _, _, document in sorted(sample)]
    return documents, describe_data(reading.files, documents)


def _fingerprinted(documents: Iterable[Document]) -> Iterator[tuple[int, Document]]:
    for layout in syllable_layouts(documents):
        yield from zip(fingerprints(layout), layout.documents, strict=True)


def _lean(document: Document) -> Document:
    """Without what training does not need, and with one copy of each word and label."""
    tokens = document.tokens and tuple(map(sys.intern, document.tokens))
    entities = tuple(
        Entity(start, end, sys.intern(label), sys.intern(text))
        for start, end, label, text, _ in document.entities
    )
    return Document(document.text, entities, tokens, document.columns, document.paragraphs)


def describe_data(files: Iterable[str], documents: Sequence[Document]) -> dict[str, Any]:
    # Files can stay the same while options change what is read from them, and pipes have no hash.
    content = hashlib.sha256()
    for document in documents:
        spans = [entity.identity for entity in document.entities]
        content.update(repr((document.text, spans, document.columns)).encode())
    described = [describe_file(Path(file)) for file in files if Path(file).is_file()]
    return {"files": described, "records": len(documents), "content": content.hexdigest()}
