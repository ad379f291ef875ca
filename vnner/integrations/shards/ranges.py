"""Input files, and the runs of whole records in them that can be read alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vnner.errors import DataError, Place, UsageError
from vnner.files import STANDARD_INPUT, regular_status
from vnner.formats import ReadOptions, Role
from vnner.formats.containers import Member
from vnner.formats.detect import Detected
from vnner.formats.findings import Findings
from vnner.formats.layers import Entry
from vnner.formats.opening import sources_of
from vnner.formats.registry import READERS
from vnner.formats.source import Source
from vnner.formats.unpacking import CHUNK, Stream


class InputFile(NamedTuple):
    """One of the run's files, as it was when the run was planned."""

    number: int
    # Its path is absolute, as workers have another working folder.
    member: Member
    # Of the file on disk, and this one's part of that if it is a zip of several.
    stored_size: int
    size: int
    modified: int

    def check(self) -> None:
        status = regular_status(self.member.path)
        if status is None or status.st_size != self.stored_size:
            raise DataError(
                "this has changed during the run, or a worker cannot see it. "
                f"Every worker must find the same file at {self.member.path}.",
                Place(self.member.name),
            )

    def sources(
        self, options: ReadOptions, findings: Findings
    ) -> Iterator[tuple[Source, Detected]]:
        self.check()
        return sources_of(self.member, Role.INPUT, options, findings)

    def whole(self) -> "ByteRange":
        return ByteRange(self, 0, self.size)


class ByteRange(NamedTuple):
    """Whole records of one file, which can be read without the rest."""

    file: InputFile
    start: int
    stop: int
    # What the file's start says its encoding is, as only the first range has the byte order mark.
    encoding: str | None = None
    # Known once the lines of the ranges before it are counted.
    first_line: int = 1

    def entries(self, options: ReadOptions, findings: Findings) -> Iterator[Entry]:
        for source, detected in self.file.sources(options, findings):
            if self.encoding:
                stream = source.stream._replace(chunks=self._chunks())
                own = replace(options, encoding=self.encoding)
                source = Source(stream, own, findings, self.first_line)
            yield from READERS[detected.format].entries(source, detected.shape)

    def count_lines(self) -> int:
        # A line end is the same bytes in every encoding that is cut, and any byte is valid in this.
        options = ReadOptions(encoding="iso-8859-2")
        source = Source(Stream(self.file.member.name, self._chunks(), ""), options, Findings())
        return sum(block.count("\n") for _, block in source.blocks())

    def _chunks(self) -> Iterator[bytes]:
        self.file.check()
        with self.file.member.open() as stream:
            stream.seek(self.start)
            for position in range(self.start, self.stop, CHUNK):
                yield stream.read(min(CHUNK, self.stop - position))


def files_of(members: list[Member]) -> list[InputFile]:
    files, entries = [], Counter(member.path for member in members if member.entry)
    for number, member in enumerate(members):
        if member.path == STANDARD_INPUT or (status := regular_status(member.path)) is None:
            raise UsageError("workers cannot share standard input or a pipe. Give files.")
        size = status.st_size // (entries[member.path] or 1)
        member = member._replace(path=str(Path(member.path).absolute()))
        files.append(InputFile(number, member, status.st_size, size, status.st_mtime_ns))
    return files
