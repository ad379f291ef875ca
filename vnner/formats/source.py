"""Decodes a stream of bytes, and cuts it into lines or paragraphs with their line numbers."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from typing import TYPE_CHECKING, TypeVar

import webencodings

from vnner.errors import DataError, Place, UsageError
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role
from vnner.formats.unpacking import readable, refusal

if TYPE_CHECKING:
    from vnner.formats.tables.excel import Sheet
    from vnner.formats.tables.parquet import ParquetFile

MAX_RECORD = 20_000_000  # characters
UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SAMPLE = 1 << 15  # characters

_Item = TypeVar("_Item")


@dataclass(eq=False)
class Source:
    """A source is one file or sheet that is being read, with all that its reader needs to know."""

    name: str
    options: ReadOptions
    findings: Findings
    role: Role = Role.INPUT
    # The extension that the text would have as a file of its own.
    extension: str = ""
    first_line: int = 1
    # The unpacked bytes. For a sheet these are its rows as CSV, and for Parquet as JSON Lines.
    content: Iterable[bytes] = ()
    sheet: "Sheet | None" = None
    parquet: "ParquetFile | None" = None
    # The key of its reader.
    format: str = ""
    # The file with this text's labels, in a format that has two files.
    companion: "Source | None" = None
    # Whether --text-field may be meant for other files.
    shares_options: bool = False
    # Whether this is a pipe or a keyboard.
    live: bool = False

    def __post_init__(self) -> None:
        self.sample = ""  # The start of the text, which `look_ahead` fills.
        self.has_bom = False
        self.drained = False  # Whether all that a pipe has sent so far has been read.
        # The reader records here how it has read the file.
        self.layout = self.scheme = ""
        self.layers_taken: dict[str, None] = {}
        self._ahead, self._decoded = "", self._decode()

    def description(self) -> str:
        """Says how the file was read, such as `conll (tokens in column 1 of 2, BIO tags ...)`."""
        kind = f"{self.scheme} tags" if self.scheme else "spans"
        labels = f"{kind} in {', '.join(self.layers_taken)}" if self.layers_taken else "no labels"
        return f"{self.format} ({', '.join(filter(None, [self.layout, labels]))})"

    def with_text(self, text: str) -> "Source":
        """Returns a source of the same name that holds `text`."""
        source = Source(self.name, self.options, self.findings, extension=self.extension)
        source.sample, source._decoded = text, iter([text])
        return source

    def error(self, message: str, line: int = 0) -> DataError:
        return DataError(message, Place(self.name, line))

    def fault(self, message: str, line: int = 0) -> None:
        self.findings.fault(self.error(message, line))

    def note(self, message: str, line: int = 0) -> None:
        self.findings.note(message, Place(self.name, line))

    def limit(self, size: int, line: int) -> None:
        """Refuses a record of `size` characters if that is too many."""
        if size > MAX_RECORD:
            cause = f"this record is longer than {MAX_RECORD:,} characters"
            raise self.error(f"{cause}. Cut it into smaller ones.", line)

    def look_ahead(self, enough: Callable[[], bool]) -> None:
        """Fills `sample` with whole lines. A pipe is not waited for once they are `enough`."""
        for chunk in self._decoded:
            self._ahead += chunk
            if len(self._ahead) >= _SAMPLE:
                start = _unix(self._ahead[:_SAMPLE])
                self.sample = start[: start.rfind("\n") + 1 or None]
                return
            if self.live and self.role is Role.INPUT and chunk.endswith("\n"):
                self.sample = _unix(self._ahead)
                if enough():
                    return
        self.sample = _unix(self._ahead)

    def text(self) -> str:
        """Returns the whole text, with its own line ends."""
        chunks, size = [], 0
        for chunk in self.chunks():
            chunks.append(chunk)
            self.limit(size := size + len(chunk), 0)
        return "".join(chunks)

    def data(self) -> bytes:
        """Returns all the bytes of a binary format."""
        with readable(self.name):
            return b"".join(self.content)

    def chunks(self) -> Iterator[str]:
        """Yields the text with its own line ends, in pieces that may end anywhere."""
        if self._ahead:
            yield self._ahead
        yield from self._decoded

    def blocks(self, untouched: bool = False) -> Iterator[tuple[int, str]]:
        """Yields runs of whole lines. Unless `untouched`, every line ends in a line feed alone."""
        number, size = self.first_line, 0
        pending: list[str] = []

        # A generator that kept a reference to the block would hold a huge line in memory twice.
        def take_block() -> tuple[int, str]:
            nonlocal number
            first, block = number, "".join(pending)
            pending.clear()
            unix = _unix(block)
            number += unix.count("\n")
            if untouched:
                return first, block
            return first, unix if unix.endswith("\n") else unix + "\n"

        for chunk in self.chunks():
            # A carriage return at the very end may be the first half of a line end.
            if cut := max(chunk.rfind("\n"), chunk.rstrip("\r").rfind("\r")) + 1:
                pending.append(chunk[:cut])
                yield take_block()
                size = 0
            pending.append(chunk[cut:])
            self.limit(size := size + len(chunk) - cut, number)
        if size:
            yield take_block()

    def lines(self, blanks: bool = True) -> Iterator[tuple[int, str]]:
        for lines in starmap(_numbered_lines, self.blocks()):
            yield from self.paced(lines if blanks else [line for line in lines if line[1].strip()])

    def paragraphs(self, filler: str = "") -> Iterator[tuple[int, str, str]]:
        """Yields each paragraph's first line number, its text, and the blank line after it.

        A line is blank if it holds only white space and `filler`. A paragraph may be empty.
        """
        blank_line = re.compile(rf"\n([ \t\f\v\xa0\u3000\ufeff{filler}]*+)(?=\n)")
        number, size = self.first_line, 0
        pending: list[str] = []
        for _, block in self.blocks():
            # Here a line feed comes before each line, and not after it.
            *parts, rest = blank_line.split("\n" + block)
            found = []
            if parts:
                parts[0] = "".join(pending) + parts[0]
                pending, size = [], 0
            for lines, blank in zip(parts[::2], parts[1::2], strict=True):
                found.append((number, lines[1:], blank + "\n"))
                number += lines.count("\n") + 1
            yield from self.paced(found)
            pending.append(rest[:-1])
            size += len(rest)
            self.limit(size, number)
        if last := "".join(pending):
            yield number, last[1:], ""

    def paced(self, records: list[_Item]) -> Iterator[_Item]:
        """Yields records that have arrived together, with `drained` set during the last."""
        yield from records[:-1]
        self.drained = self.live
        yield from records[-1:]
        self.drained = False

    def _decode(self) -> Iterator[str]:
        encoding, line = _encoding_named(self.options.encoding), self.first_line
        with readable(self.name):
            first = next(chunks := iter(self.content), b"")
            self.has_bom = first.startswith((codecs.BOM_UTF8, *UTF16_BOMS))
            # In a later part of a file, U+FEFF is text. The decoder removes this mark in its place.
            chunks = chain([codecs.BOM_UTF8 * (line > 1) + first], chunks)
            try:
                for text in webencodings.iter_decode(chunks, encoding, "strict")[0]:
                    if text.count("\0") > 1 + len(text) // 5:
                        raise self._not_text(first, "is full of null bytes", "utf-16le", line)
                    yield text
                    line += text.count("\n")
            except UnicodeDecodeError as error:
                line += error.object.count(b"\n", 0, error.start)
                cause = f"is not valid {error.encoding}"
                raise self._not_text(first, cause, "windows-1258", line) from None

    def _not_text(self, start: bytes, cause: str, example: str, line: int) -> DataError:
        if error := refusal(start, self.name):
            return error
        remedy = f"save it as UTF-8 or name its encoding with --encoding, such as {example}"
        return self.error(f"this {cause}. If it is text, {remedy}.", line)


def _encoding_named(name: str) -> webencodings.Encoding:
    """Accepts the names that the web uses, and then Python's, such as utf-8-sig."""
    try:
        if encoding := webencodings.lookup(name):
            return encoding
        "".encode(name)  # This fails for a codec such as base64, which is not for text.
        return webencodings.Encoding(name, codecs.lookup(name))
    except (LookupError, ValueError):
        remedy = "Give a name such as utf-8, utf-16le or windows-1258"
        raise UsageError(f"--encoding {name!r} is unknown. {remedy}.") from None


def count_line_ends(text: str) -> int:
    return _unix(text).count("\n")


def _numbered_lines(first: int, block: str) -> list[tuple[int, str]]:
    return list(enumerate(block.split("\n")[:-1], first))


def _unix(text: str) -> str:
    if "\r" not in text:
        return text
    # Two carriage returns are what Windows makes of a line end that already had one.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
