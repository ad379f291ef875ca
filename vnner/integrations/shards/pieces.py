"""Input files, and the runs of whole records in them that can be read alone."""

import io
import stat
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vnner.document import Document
from vnner.errors import DataError, Place, UsageError
from vnner.formats import ReadOptions, Role
from vnner.formats.detect import detect
from vnner.formats.findings import Findings
from vnner.formats.paths import STANDARD_INPUT, inputs_of
from vnner.formats.reading import Paths, read_source
from vnner.formats.source import Source

_BLOCK = 1 << 20  # bytes


class File(NamedTuple):
    number: int
    # As the user gave it, for records and messages. Workers have another working folder.
    name: str
    path: Path
    size: int
    modified: int
    format: str | None

    def open(self) -> io.BufferedReader:
        if not self.path.is_file() or self.path.stat().st_size != self.size:
            raise DataError(
                "this has changed during the run, or a worker cannot see it. "
                f"Every worker must find the same file at {self.path}.",
                Place(self.name),
            )
        return self.path.open("rb")

    def whole(self) -> "Piece":
        return Piece(self, 0, self.size)


class Piece(NamedTuple):
    file: File
    start: int
    stop: int
    # What the file's start says its encoding is, as only the first piece has the byte order mark.
    encoding: str | None = None
    # Known once the lines of the pieces before it are counted.
    first_line: int = 1

    def documents(self, options: ReadOptions, findings: Findings) -> Iterator[Document]:
        name = self.file.name
        with self.file.open() as stream:
            source = Source(
                stream, name, Role.INPUT, options, Findings() if self.start else findings
            )
            detected = detect(source, self.file.format)
            if self != self.file.whole():
                options = replace(options, encoding=self.encoding or options.encoding)
                part = _Range(stream, self.start, self.stop)
                source = Source(part, name, Role.INPUT, options, findings, self.first_line)
                source.look_ahead(lambda _: False)
            yield from read_source(source, detected)

    def count_lines(self) -> int:
        """The line ends that `Source` would find, without the cost of decoding."""
        count, held = 0, b""
        with self.file.open() as stream:
            part = _Range(stream, self.start, self.stop)
            while block := part.read1(_BLOCK):
                block = held + block
                # Carriage returns at the very end may be the start of a line end.
                whole = block.rstrip(b"\r")
                held = block[len(whole) :]
                count += whole.count(b"\n")
                if b"\r" in whole:
                    count += whole.count(b"\r") - whole.count(b"\r\n") - whole.count(b"\r\r\n")
        return count


def files_of(paths: Paths, options: ReadOptions) -> list[File]:
    files: list[File] = []
    for each in inputs_of(paths, Role.INPUT):
        for name in each.files:
            path = Path(name).absolute()
            if name == STANDARD_INPUT or not stat.S_ISREG((facts := path.stat()).st_mode):
                raise UsageError("workers cannot share standard input or a pipe. Give files.")
            named = options.format or each.format
            files.append(File(len(files), name, path, facts.st_size, facts.st_mtime_ns, named))
    return files


class _Range(io.BufferedIOBase):
    """Some bytes of a file, as a stream that ends where they do."""

    def __init__(self, stream: io.BufferedReader, start: int, stop: int) -> None:
        stream.seek(start)
        self._stream, self._left = stream, stop - start

    def read1(self, size: int = -1, /) -> bytes:
        block = self._stream.read(self._left if size < 0 else min(size, self._left))
        self._left -= len(block)
        return block

    def seekable(self) -> bool:
        return True  # `Source` takes any other stream for a pipe.
