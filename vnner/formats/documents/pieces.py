"""Represents a parsed file as pieces of text that can be edited and written back."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import webencodings

from vnner.document import Document
from vnner.formats.source import Source
from vnner.formats.text import read as read_text

Replacement = tuple[int, int, str]  # A start, an end, and the text to put between them.
Run = tuple[str, Any]  # Some text, and where the file stores it.

_REFERENCE = r"&#?\w{1,32};?"
_REFERENCES = re.compile(f"({_REFERENCE})")
_REFERENCES_AND_BREAKS = re.compile(rf"({_REFERENCE}|(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*)")


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """Applies sorted, disjoint replacements to `text`."""
    parts, done = list[str](), 0
    for start, end, new in replacements:
        parts += text[done:start], new
        done = end
    return "".join(parts) + text[done:]


def escape_text(text: str) -> str:
    return html.escape(text, quote=False)


class PieceKind(Enum):
    BODY = auto()  # Text that a reader of the file sees. Only this kind is tagged by `predict`.
    METADATA = auto()  # Other text that a person wrote, such as the description of a picture.
    MARKUP = auto()  # Text for programs, such as a class name.


@dataclass(eq=False, slots=True)
class Piece:
    """A piece is a paragraph, a subtitle, a page or an attribute's value.

    A change of style often cuts a name in two, so the text is a sequence of runs.
    """

    runs: list[Run]
    kind: PieceKind = PieceKind.BODY
    heading: str = ""  # What the file says that the text is, such as the sender of an e-mail.
    escape: Callable[[str], str] = str  # Turns new text into the syntax that the file needs here.
    edits: Sequence[Replacement] = ()  # They are sorted and do not overlap.

    @property
    def text(self) -> str:
        return "".join([text for text, _ in self.runs])

    @property
    def edited_text(self) -> str:
        return replaced(self.text, self.edits)

    def edited_runs(self) -> Iterator[Run]:
        """Yields the runs that change. The text of an edit goes into the run where it starts."""
        pending, offset = list(reversed(self.edits)), 0
        for text, location in self.runs if pending else ():
            parts, done = list[str](), 0
            while pending and pending[-1][0] < offset + len(text):
                start, end, new = pending.pop()
                parts += text[done : start - offset], self.escape(new)
                done = end - offset
                if done > len(text):
                    pending.append((offset + len(text), end, ""))
            if parts:
                yield "".join(parts) + text[done:], location
            offset += len(text)


Cell = list[Piece]
PieceTable = list[list[Cell]]  # A merged cell is followed by an empty one for each further column.


class ParsedFile:
    """This is the base class of the parsers. It holds one file in memory."""

    codec: str | None = None  # The encoding of what `write` returns, if that is text.

    def __init__(self, source: Source) -> None:
        self.source = source
        self.pieces: list[Piece] = []  # They are in reading order.
        self.tables: list[PieceTable] = []
        self.unread = Counter[str]()  # Counts what is not read, such as "a chart".

    def prepare_to_edit(self, remove_unread: bool) -> None:
        """Does the work that only writing needs. `mask` must remove what no piece holds."""

    def write(self) -> bytes:
        """Returns the file with the edits of its pieces applied."""
        raise NotImplementedError

    def shown_text(self) -> str:
        """Returns what a reader sees after any edits, with a line for each piece."""
        texts = (piece.edited_text for piece in self.pieces if piece.kind is PieceKind.BODY)
        return "".join(text.removesuffix("\n") + "\n" for text in texts)

    def records(self) -> Iterator[Document]:
        return read_text(self.source.with_text(self.shown_text()))

    def report_unread(self) -> None:
        for thing in self.unread.elements():
            self.source.note(f"this has {thing} that is not read, and is left out.")

    def decode(self, data: bytes, declared: str | None = None) -> tuple[str, str]:
        """Returns the text, with any byte order mark, and its codec.

        Valid UTF-8 overrules the declared encoding, which programs often forget to change.
        """
        if self.source.options.given("encoding"):
            declared = self.source.options.encoding
        is_utf_8 = not data.isascii() and data.decode(errors="ignore").encode() == data
        label = "utf-8" if is_utf_8 or not webencodings.lookup(declared or "") else declared
        text, encoding = webencodings.decode(data, label, errors="replace")
        codec = encoding.codec_info.name
        if text.count("\0") > 1 + len(text) // 5 or (not is_utf_8 and "\ufffd" in text):
            remedy = "Save it as UTF-8 or name its encoding with --encoding, such as windows-1258."
            raise self.source.error(f"this is not valid {encoding.name}. {remedy}")
        return data.decode(codec), codec


class MarkupFile(ParsedFile):
    """Edits a text file in place, so its markup stays. A run's location is its span in `text`."""

    codec: str
    text: str

    def runs_in(self, start: int, end: int, join_lines: bool = False) -> Iterator[Run]:
        """Reads a part of the text. Each character reference, such as `&amp;`, is one run.

        With `join_lines`, a line break and its indentation are one space, as in a browser.
        """
        pattern = _REFERENCES_AND_BREAKS if join_lines else _REFERENCES
        for index, written in enumerate(pattern.split(self.text[start:end])):
            is_literal = index % 2 == 0
            text = written if is_literal else html.unescape(written.strip() or " ")
            if written:
                yield text, (start, start + len(written))
            start += len(written)

    def write(self) -> bytes:
        runs = (run for piece in self.pieces for run in piece.edited_runs())
        edits = sorted((start, end, new) for new, (start, end) in runs)
        return replaced(self.text, edits).encode(self.codec, "xmlcharrefreplace")
