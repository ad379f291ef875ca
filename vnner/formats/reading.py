"""From paths to documents."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import cast

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.detect import Detected, detect
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role
from vnner.formats.paths import STANDARD_INPUT, inputs_of
from vnner.formats.registry import READERS, reader_named
from vnner.formats.source import Source
from vnner.formats.unlabelled import without_unreached

Paths = str | Path | Iterable[str | Path]


def read(
    paths: Paths, role: Role = Role.GOLD, options: ReadOptions | None = None
) -> Iterator[Document]:
    """The documents of files, folders and `-` for standard input, one at a time."""
    return iter(Reading(paths, role, options))


class Reading:
    """One pass over some paths, for a caller that also needs to know how it is going."""

    def __init__(
        self,
        paths: Paths,
        role: Role,
        options: ReadOptions | None = None,
        findings: Findings | None = None,
    ) -> None:
        self._role, self._options = role, options or ReadOptions()
        self._findings = findings or Findings()
        self._format = self._options.format and reader_named(self._options.format)
        self._inputs = inputs_of(paths, role)
        self._source: Source | None = None

    @property
    def files(self) -> list[str]:
        """Every file that the paths stand for, which an output must not replace."""
        files = [file for each in self._inputs for file in each.files]
        texts = (file for each in self._inputs if each.format == "brat" for file in each.files)
        return files + [str(Path(text).with_suffix(".ann")) for text in texts]

    @property
    def has_several_files(self) -> bool:
        return sum(len(each.files) for each in self._inputs) > 1

    def is_idle(self) -> bool:
        """Whether the next document may be long in coming, as its sender awaits an answer."""
        return self._source is not None and self._source.drained

    def __iter__(self) -> Iterator[Document]:
        for each in self._inputs:
            named = self._format or each.format
            if named == "brat":
                documents = (self._read(file, named, whole=False) for file in each.files)
                yield from self._finished(chain.from_iterable(documents))
            else:
                for file in each.files:
                    yield from self._read(file, named, whole=True)
        self._findings.summarise()

    def _read(self, file: str, named: str | None, whole: bool) -> Iterator[Document]:
        """`whole` says that the file is an export of its own, and not one text of a folder."""
        name = "<stdin>" if file == STANDARD_INPUT else file
        try:
            with _opened(file) as stream:
                source = Source(stream, name, self._role, self._options, self._findings)
                self._source = source
                detected = detect(source, named)
                self._findings.found(str(detected))
                documents = read_source(source, detected)
                if whole and READERS[detected.format].may_be_unfinished:
                    documents = self._finished(documents)
                yield from documents
        except DataError as error:
            self._findings.fault(error)

    def _finished(self, documents: Iterator[Document]) -> Iterator[Document]:
        choice = self._options.unlabelled
        if self._role in (Role.INPUT, Role.PREDICTED) or choice == "keep":
            return documents
        return without_unreached(documents, self._role, choice, self._findings)


def read_source(source: Source, detected: Detected) -> Iterator[Document]:
    """The documents of a stream whose format is known, which may be any part of a file."""
    reader = READERS[detected.format]
    if source.options.columns and not reader.has_columns and source.head.strip():
        raise source.error(
            f"column {', '.join(source.options.columns)} is needed for each token, and "
            f"{detected.format} has no columns. Give CoNLL columns, CoNLL-U or JSON tokens."
        )
    return reader.read(source, detected.layout)


def _opened(file: str) -> AbstractContextManager[BufferedIOBase]:
    if file == STANDARD_INPUT:
        return nullcontext(cast(BufferedIOBase, sys.stdin.buffer))
    try:
        return Path(file).open("rb")
    except OSError as error:
        raise DataError(f"this cannot be opened: {error.strerror}.", Place(file)) from None
