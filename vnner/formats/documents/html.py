"""Parses HTML pages and XML files. Each block, such as a paragraph or a cell, is one piece.

Tags are found by their positions, because a parser that builds a tree would rewrite the markup.
"""

import html
import re
from collections import Counter

from vnner.formats.documents.pieces import (
    Cell,
    MarkupFile,
    Piece,
    PieceKind,
    PieceTable,
    escape_text,
)
from vnner.formats.source import Source

_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}charset\s*=\s*["']?(?!utf-16)([\w-]+)""", re.I)
# This matches a comment, a CDATA section or a declaration, or else a tag.
_MARKUP = re.compile(
    r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<[!?][^>]*>?"
    r"""|</?(?P<tag>[a-zA-Z][^\s/<>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+>"""
)
_END_OF_CODE = {tag: re.compile(rf"(?i)</{tag}|\Z") for tag in ("script", "style")}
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
    r"""(?s)(?<=^<!--)([^\[].*?)(?=(?:-->)?\Z)|(?<=^<!\[CDATA\[)(.*?)(?=(?:\]\]>)?\Z)"""
    r"""|(?<=["'])((?:[ !#-&(-~]*+[^\0-~])++[ !#-&(-~]*+)(?=["'])"""
)
# Data URLs, and the copy of each shape that Word puts in the pages that it saves.
_EMBEDDED_FILE = re.compile(r"""(;base64,|o:gfxdata=")[^"'()<>]+""")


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
        done = 0
        while markup := _MARKUP.search(self.text, done):
            self._add_text(done, markup.start())
            done = self._add_markup(markup)
        self._add_text(done, len(self.text))

    def _add_markup(self, markup: re.Match[str]) -> int:
        """Reads a tag or a comment, and returns where the text continues."""
        (start, end), tag = markup.span(), (markup["tag"] or "").lower()
        if not tag:
            self._add_code(start, end)
            return end
        if self._element or not _INLINE.fullmatch(tag):
            self._block = None
        if is_start := not markup[0].startswith("</"):
            self._start_tag(tag, start, end)
        if not is_start or markup[0].endswith("/>"):
            self._open[tag] = max(self._open[tag] - 1, 0)
            del self._open_tables[self._open["table"] :]
        elif tag in _END_OF_CODE:
            self._add_code(end, end := next(_END_OF_CODE[tag].finditer(self.text, end)).start())
        return end

    def _start_tag(self, tag: str, start: int, end: int) -> None:
        matches = list(_ATTRIBUTE.finditer(self.text, start, end))
        attributes = {match[1].lower(): match[match.lastindex or 0] for match in matches}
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
            width = attributes.get("colspan", "")[:2]
            cells = [Cell() for _ in range(int(width) if width.isdecimal() else 1)] or [Cell()]
            self._open_tables[-1][-1] += cells
            self._cell = cells[0]
        field = html.unescape(attributes.get("name") or attributes.get("property", ""))
        for match in matches:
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
            is_prose = index % (_TEXT_IN_CODE.groups + 1)
            kind = PieceKind.METADATA if is_prose else PieceKind.MARKUP
            if text:
                run = text, (start, start := start + len(text))
                self.pieces.append(Piece([run], kind, escape=_escape_js))

    def _add_text(self, start: int, end: int) -> None:
        if start == end:
            return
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
