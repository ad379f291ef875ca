"""The labelled documents of the user's files, as training holds them in memory."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from vnner.document import Document, Entity
from vnner.errors import DataError, Place
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.findings import Findings
from vnner.formats.unlabelled import without_copies
from vnner.training.provenance import describe_file

Files = str | Path | Sequence[str | Path]


def named(files: Files) -> str:
    return str(files) if isinstance(files, str | Path) else ", ".join(map(str, files))


def read_gold(files: Files, options: ReadOptions) -> tuple[list[Document], dict[str, Any]]:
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
