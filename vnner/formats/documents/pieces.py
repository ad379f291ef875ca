"""What the document readers share: a file as pieces of text that can be edited and written back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NamedTuple

import webencodings

Edit = tuple[int, int, str]  # A start, an end, and the text to put between them.
Run = tuple[str, Any]  # Some text, and where the file stores it.


class NotWordError(Exception):
    """A zip archive holds no Word document."""


class Kind(Enum):
    BODY = auto()  # Text that a reader of the file sees. Only this kind is tagged by `predict`.
    METADATA = auto()  # Other text that a person wrote, such as the description of a picture.
    MARKUP = auto()  # Text for programs, such as a class name or a field code.
    BINARY = auto()  # A picture or another file, in base64.


class Cell(NamedTuple):
    table: "Table"
    row: int
    column: int


class Table:
    """A table that is being read. `cell` is the position of its current cell."""

    def __init__(self) -> None:
        self.cell: Cell | None = None
        self._row = self._column = 0
        self._first_free_row: dict[int, int] = {}  # for each column, below any merged cell

    def start_row(self) -> None:
        self._row, self._column = self._row + bool(self.cell), 0

    def start_cell(self, width: int, height: int = 1) -> None:
        while self._first_free_row.get(self._column, 0) > self._row:
            self._column += 1
        self.cell = Cell(self, self._row, self._column)
        for column in range(self._column, self._column + max(width, 1)):
            self._first_free_row[column] = self._row + max(height, 1)


@dataclass(eq=False, slots=True)
class Piece:
    """A paragraph, a subtitle, a page or an attribute's value.

    A change of style often cuts a name in two, so the text is a sequence of runs.

    Attributes:
        heading: What the text is, where the file says so, such as the sender of an e-mail.
        escape: Turns the text of an edit into the syntax that the file needs here.
        edits: The changes that `ParsedFile.write` makes. They are sorted and do not overlap.
    """

    runs: list[Run]
    kind: Kind = Kind.BODY
    heading: str = ""
    cell: Cell | None = None
    escape: Callable[[str], str] = str
    edits: Sequence[Edit] = ()

    @property
    def text(self) -> str:
        return "".join([text for text, _ in self.runs])

    @property
    def edited_text(self) -> str:
        whole = replace(self, runs=[(self.text, None)])
        return next(whole.edited_runs(), whole.runs[0])[0]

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


@dataclass
class Attachment:
    """A file inside an e-mail. It is written back as it then is, unless `data` is None."""

    name: str
    data: bytes | None
    encoding: str | None


class ParsedFile:
    """A file in memory.

    Attributes:
        pieces: Its text, in reading order.
        unread: How often it shows something whose text is not among the pieces, as "a chart".
        scanned_pages: The numbers of the pages that are scans, or whose text is unreadable.
        codec: The encoding of what `write` returns, or None if that is not text.
    """

    codec: str | None = None

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.attachments: list[Attachment] = []
        self.unread: Counter[str] = Counter()
        self.scanned_pages: list[int] = []

    @property
    def shown_pieces(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind is Kind.BODY]

    def write(self) -> bytes:
        """Returns the file with the edits of its pieces applied."""
        raise NotImplementedError


def decode(data: bytes, declared: str | None) -> tuple[str, str]:
    """Returns the text and its codec. A byte order mark stays in the text.

    Valid UTF-8 overrules the declared encoding, because programs that save a page or a message as
    UTF-8 often leave the old declaration in it.
    """
    is_utf_8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    label = "utf-8" if is_utf_8 or not webencodings.lookup(declared or "") else declared
    codec = webencodings.decode(data[:4], label)[1].codec_info.name
    if (text := data.decode(codec)).count("\0") > 1 + len(text) // 5:
        raise UnicodeDecodeError(codec, data, 0, 1, "null bytes, as in UTF-16 or a binary file")
    return text, codec
