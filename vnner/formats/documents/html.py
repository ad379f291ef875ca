"""Parses HTML pages and XML files. Each block, such as a paragraph or a cell, is one piece.

The standard library's parser is used because it gives positions in the source. A parser that builds
a tree would rewrite the markup of the whole page.
"""

import html
import re
from collections import Counter
from html.parser import HTMLParser
from itertools import pairwise
from typing import NamedTuple

from vnner.formats.documents.markup import MarkupFile, escape_text
from vnner.formats.documents.pieces import Cell, Piece, PieceKind, PieceTable
from vnner.formats.source import Source

_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}charset\s*=\s*["']?(?!utf-16)([\w-]+)""", re.I)
# These elements do not end a piece, so `Lê <b>An</b>` is read as one name.
_INLINE = re.compile(
    "a|abbr|b|bd[io]|big|br|cite|code|data|del|dfn|em|font|i|img|ins|kbd|mark|nobr|q|s|samp|small"
    "|span|strike|strong|sub|sup|time|tt|u|var|wbr"
)
_ATTRIBUTE = re.compile(r"""(?<=[\s"'/])([^\s=/<>"']++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_TEXT_ATTRIBUTES = {"alt", "aria-label", "label", "placeholder", "srcdoc", "title"}
_TEXT_META = re.compile("author|creator|description|keywords|title", re.I)
# A comment, a CDATA section, or a string that is not ASCII. A comment that starts with a bracket
# holds markup for Internet Explorer or Word.
_TEXT_IN_CODE = re.compile(
    r"""(?s)(?<=^<!--)([^\[].*)(?=-->$)|(?<=^<!\[CDATA\[)(.*)(?=\]\]>$)"""
    r"""|(?<=["'])((?:[ !#-&(-~]*+[^\0-~])++[ !#-&(-~]*+)(?=["'])"""
)
# Data URLs, and the copy of each shape that Word puts in the pages that it saves.
_EMBEDDED_FILE = re.compile(r"""(;base64,|o:gfxdata=")[^"'()<>]+""")


class _Token(NamedTuple):
    start: int
    kind: str
    tag: str = ""
    attributes: dict[str, str | None] | None = None


class _Tokenizer(HTMLParser):
    """Lists where each token starts. A token ends where the next one starts."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self.tokens: list[_Token] = []
        self.feed(source)
        self.close()
        self.tokens.append(_Token(len(source), "text"))

    def _position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start = self._position()
        self.tokens.append(_Token(start, "start", tag, dict(attrs)))
        # The parser reports nothing for a script that is never closed.
        self.tokens.append(_Token(start + len(self.get_starttag_text() or ""), "text"))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self.tokens[-1:-1] = [self.tokens[-1]._replace(kind="end", tag=tag)]

    def handle_endtag(self, tag: str) -> None:
        self.tokens.append(_Token(self._position(), "end", tag))

    def handle_data(self, data: str) -> None:
        if not self.tokens or self.tokens[-1].kind != "text":
            self.tokens.append(_Token(self._position(), "text"))

    def handle_comment(self, data: str) -> None:
        self.tokens.append(_Token(self._position(), "comment"))

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


class HtmlFile(MarkupFile):
    def __init__(self, source: Source, text: str | None = None) -> None:
        """Reads `source`, or the `text` of a page inside it. Embedded pictures are dropped."""
        super().__init__(source)
        self.codec = "utf-8"
        if text is None:
            declared = _CHARSET.search(data := source.data())
            text, self.codec = self.decode(data, declared[1].decode() if declared else None)
        self.text, self.unread["a picture"] = _EMBEDDED_FILE.subn(r"\1", text)
        self._block: Piece | None = None
        self._open_tables: list[PieceTable] = []
        self._cell = Cell()
        self._element = ""  # In XML, the name of an element says what its text is.
        self._open = Counter[str]()
        for (start, kind, tag, attributes), (end, *_) in pairwise(_Tokenizer(self.text).tokens):
            if tag and (self._element or not _INLINE.fullmatch(tag)):
                self._block = None
            if kind == "start":
                self._start_tag(tag, attributes or {}, start, end)
            elif kind == "end":
                self._open[tag] = max(self._open[tag] - 1, 0)
                del self._open_tables[self._open["table"] :]
            elif kind == "comment" or self._open["script"] or self._open["style"]:
                self._add_code(start, end)
            else:
                self._add_text(start, end)

    def _start_tag(self, tag: str, attributes: dict[str, str | None], start: int, end: int) -> None:
        self._open[tag] += 1
        self._element = tag if self.source.extension == ".xml" else ""
        if tag == "br" and self._block:
            self._block.runs.append(("\n", (start, start)))
        elif tag == "table":
            self._cell = Cell()  # A caption belongs to no cell.
            self.tables.append([[]])
            self._open_tables.append(self.tables[-1])
        elif tag == "tr" and self._open_tables:
            self._open_tables[-1].append([])
        elif tag in ("td", "th") and self._open_tables:
            width = (attributes.get("colspan") or "")[:2]
            cells = [Cell() for _ in range(int(width) if width.isdecimal() else 1)] or [Cell()]
            self._open_tables[-1][-1] += cells
            self._cell = cells[0]
        field = attributes.get("name") or attributes.get("property") or ""
        for match in _ATTRIBUTE.finditer(self.text, start, end):
            name = match[1].lower()
            is_input = (tag, name) == ("input", "value")
            is_meta = name == "content" and _TEXT_META.search(field)
            runs = list(self.runs_in(*match.span(match.lastindex or 0)))
            piece = Piece(runs, PieceKind.MARKUP, field if is_input else "", html.escape)
            # Markup is ASCII, so a person wrote any value that has other letters.
            if is_input or is_meta or name in _TEXT_ATTRIBUTES or not piece.text.isascii():
                piece.kind = PieceKind.METADATA
            self.pieces.append(piece)

    def _add_code(self, start: int, end: int) -> None:
        """Adds a script, a style sheet, a declaration or a comment. They have no references."""
        for index, text in enumerate(_TEXT_IN_CODE.split(self.text[start:end])):
            if text:
                run = text, (start, start := start + len(text))
                kind = (
                    PieceKind.METADATA if index % (_TEXT_IN_CODE.groups + 1) else PieceKind.MARKUP
                )
                self.pieces.append(Piece([run], kind, escape=_escape_js))

    def _add_text(self, start: int, end: int) -> None:
        keeps_lines = self._open["pre"] or self._open["textarea"]
        runs = list(self.runs_in(start, end, join_lines=not keeps_lines))
        if self._block is None:
            if not self.text[start:end].strip("\ufeff \t\r\n"):
                return
            self._block = Piece([], heading=self._element, escape=escape_text)
            self.pieces.append(self._block)
            if self._open_tables:
                self._cell.append(self._block)
        elif runs and _is_new_word(self._block.runs[-1][0][-1:], runs[0][0][:1]):
            self._block.runs.append((" ", (start, start)))
        self._block.runs += runs


def _is_new_word(before: str, after: str) -> bool:
    """Says whether touching elements are separate words, as in `<a>Tin</a><a>Lê An</a>`."""
    changes_class = before.isdigit() != after.isdigit() or (before.islower() and after.isupper())
    return before.isalnum() and after.isalnum() and changes_class


def _escape_js(text: str) -> str:
    return re.sub(r"""["'`<>\\\n]""", lambda match: f"\\u{ord(match[0]):04x}", text)
