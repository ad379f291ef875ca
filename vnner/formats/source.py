"""A stream of bytes as chunks, lines or paragraphs of text, each with its line number."""

import re
import select
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedIOBase
from typing import TypeVar

import webencodings

from vnner.errors import DataError, Place, UsageError
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role

MAX_RECORD = 20_000_000  # characters
_CHUNK = 1 << 16  # bytes
_HEAD = 1 << 15  # characters
_PAUSE = 0.25  # seconds

_Record = TypeVar("_Record")


class Source:
    """One input and how to read it. `first_line` is for a stream that starts inside a file."""

    def __init__(
        self,
        stream: BufferedIOBase,
        name: str,
        role: Role,
        options: ReadOptions,
        findings: Findings,
        first_line: int = 1,
    ) -> None:
        self.name, self.role, self.options = name, role, options
        self.findings, self.first_line = findings, first_line
        # The start of the text, for telling its format. Filled by `look_ahead`.
        self.head = ""
        # Whether the record last handed out is all that a pipe or a keyboard has sent so far.
        self.drained = False
        self.live = not stream.seekable() or stream.isatty()
        # How many records each way of counting offsets has fitted.
        self.offset_counts: Counter[str] = Counter()
        self._stream = stream
        self._decoded = self._decode()
        self._ahead = ""

    def error(self, message: str, line: int = 0) -> DataError:
        return DataError(message, Place(self.name, line))

    def fault(self, message: str, line: int = 0) -> None:
        self.findings.fault(self.error(message, line))

    def note(self, message: str, line: int = 0) -> None:
        self.findings.note(message, Place(self.name, line))

    def limit(self, size: int, line: int) -> None:
        if size > MAX_RECORD:
            raise self.error(
                f"this record is longer than {MAX_RECORD:,} characters. Cut it into smaller ones.",
                line,
            )

    def look_ahead(self, settled: Callable[[str], bool]) -> None:
        """Fill `head`. A sender that pauses may be waiting for an answer, so a `settled` start
        is then enough; any other is read to the same length as a file's."""
        for chunk in self._decoded:
            self._ahead += chunk
            if len(self._ahead) >= _HEAD:
                break
            if self.live and chunk.endswith("\n") and self._pauses() and settled(self._ahead):
                break
        self.head = _unix(self._ahead[:_HEAD])
        if len(self._ahead) >= _HEAD:
            self.head = self.head[: self.head.rfind("\n") + 1 or None]

    def chunks(self) -> Iterator[str]:
        """The text untouched, cut anywhere."""
        if self._ahead:
            yield self._ahead
        yield from self._decoded

    def blocks(self, untouched: bool = False) -> Iterator[tuple[int, str]]:
        """Runs of whole lines. Unless `untouched`, every line ends in a line feed alone."""
        number, size = self.first_line, 0
        pending: list[str] = []
        for chunk in self.chunks():
            # A carriage return at the very end may be the first half of a line end.
            if cut := max(chunk.rfind("\n"), chunk.rstrip("\r").rfind("\r")) + 1:
                block = "".join(pending) + chunk[:cut]
                unix = _unix(block)
                yield number, block if untouched else unix
                number, pending, size = number + unix.count("\n"), [], 0
            pending.append(chunk[cut:])
            size += len(chunk) - cut
            self.limit(size, number)
        if rest := "".join(pending):
            yield number, rest if untouched else _unix(rest).removesuffix("\n") + "\n"

    def lines(self, blanks: bool = True) -> Iterator[tuple[int, str]]:
        for number, block in self.blocks():
            lines = list(enumerate(block[:-1].split("\n"), number))
            yield from self.paced(lines if blanks else [line for line in lines if line[1].strip()])

    def paragraphs(self, filler: str = "") -> Iterator[tuple[int, str, str]]:
        """For each blank line, the lines since the last one (if any) and the blank line itself.

        A line is blank if it holds only white space and `filler`.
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

    def paced(self, records: list[_Record]) -> Iterator[_Record]:
        """The records that have arrived together, with `drained` set at the last."""
        yield from records[:-1]
        self.drained = self.live
        yield from records[-1:]
        self.drained = False

    def _pauses(self) -> bool:
        try:
            return not select.select([self._stream], [], [], _PAUSE)[0]
        except OSError:  # Windows cannot wait on a pipe.
            return True

    def _decode(self) -> Iterator[str]:
        line = self.first_line
        remedy = "If it is text, save it as UTF-8 or name its encoding with --encoding"
        try:
            raw = iter(partial(self._stream.read1, _CHUNK), b"")
            for text in webencodings.iter_decode(raw, self.options.encoding, "strict")[0]:
                if text.count("\0") > 1 + len(text) // 5:
                    raise self.error(f"this is full of null bytes. {remedy} (utf-16le?).", line)
                yield text
                line += text.count("\n")
        except LookupError:
            raise UsageError(
                f"--encoding {self.options.encoding!r} is unknown. "
                "Give a name such as utf-8, utf-16le or windows-1258."
            ) from None
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            message = f"this is not valid {error.encoding}. {remedy}, such as windows-1258."
            raise self.error(message, line) from None


def _unix(text: str) -> str:
    if "\r" not in text:
        return text
    # Two carriage returns are what Windows makes of a line end that already had one.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
