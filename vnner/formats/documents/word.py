"""Word files (`.docx`). Each paragraph is one piece, in whichever part or text box it stands."""

import io
import posixpath
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from vnner.formats.documents import legacy_fonts
from vnner.formats.documents.html import HtmlFile
from vnner.formats.documents.mail import MailFile
from vnner.formats.documents.pieces import (
    NotWordError,
    ParsedFile,
    Piece,
    Table,
    decode,
)
from vnner.formats.documents.word_styles import Styles
from vnner.formats.office_package import (
    Element,
    Package,
    attribute,
    local_name,
    remove,
    tags,
)
from vnner.formats.unpacking import open_zip

# The parts that hold paragraphs beside the main one, in the order in which they are read.
STORY_TYPES = ("footnotes", "endnotes", "header", "footer", "comments")
# Tracked deletions, and the second copy of a text box that is kept for old programs.
NOT_SHOWN = "del moveFrom Fallback"

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}
_SKIPPED = {*NOT_SHOWN.split(), "tabs"}
_WALKED = tags(" ".join(["p t tbl tr tc", *_CHARACTERS, *_SKIPPED]))
_UNREAD_TYPES = {
    "chart": "a chart",
    "chartEx": "a chart",
    "diagramData": "a diagram",
    "oleObject": "an embedded file",
    "package": "an embedded file",
}
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_MIN_DIGIT_BOXES = 8  # The shortest phone and identity numbers have this many digits.
_UNICODE_FONT = "Times New Roman"


class WordFile(ParsedFile):
    """A Word file in which the location of each run is an element.

    Attributes:
        stories: The parts that hold paragraphs. The main part is the first.
    """

    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        super().__init__()
        self.package = package = Package(open_zip(io.BytesIO(data), len(data), ""))
        main = next((r.part for r in package.relationships("") if r.type == "officeDocument"), None)
        main = main or "word/document.xml"
        if main not in package or local_name(package.tree(main).tag) != "document":
            raise NotWordError
        related = [(r.type, r.part) for r in package.relationships(main) if r.part]
        others = (part for wanted in STORY_TYPES for type, part in related if type == wanted)
        self.stories = list(dict.fromkeys([main, *others]))
        found = (package.tree(part) for type, part in related if type == "styles")
        self.styles = Styles(next(found, etree.Element("styles")))
        roots = [package.tree(part) for part in self.stories]
        _convert_legacy_fonts(roots, self.styles)
        for part, root in zip(self.stories, roots, strict=True):
            self._include_chunks(part)
            self._read(root)
            types = (r.type for r in package.relationships(part))
            self.unread.update(filter(None, map(_UNREAD_TYPES.get, types)))
        self.pieces = list(_joining_digit_boxes(self.pieces))

    def write(self) -> bytes:
        for piece in self.pieces:
            for text, element in piece.edited_runs():
                _set_text(element, text)
        return self.package.write()

    def _read(self, root: Element) -> None:
        hidden = self.styles.hidden_runs(root)
        if any(run.findtext("{*}t") for run in hidden):
            self.unread["hidden text"] += 1
        stray = Piece([])  # Takes any text that a faulty writer has put outside paragraphs.
        paragraphs, tables = [stray], list[Table]()
        walk = etree.iterwalk(root, events=("start", "end"), tag=_WALKED)
        for event, element in walk:
            name = local_name(element.tag)
            if event == "end":
                if name in ("p", "tbl"):
                    (paragraphs if name == "p" else tables).pop()
            elif name == "t" or name in _CHARACTERS:
                if not (hidden and element.getparent() in hidden):
                    paragraphs[-1].runs.append((_CHARACTERS.get(name, element.text or ""), element))
            elif name == "p":
                # The paragraph of a text box follows the one that it is anchored in.
                paragraphs.append(Piece([], cell=tables[-1].cell if tables else None))
                self.pieces.append(paragraphs[-1])
            elif name == "tbl":
                tables.append(Table())
            elif name == "tr":
                tables[-1].start_row()
            elif name == "tc":
                width = attribute(element.find("{*}tcPr/{*}gridSpan"), "val") or "1"
                tables[-1].start_cell(int(width[:2]))
            else:
                walk.skip_subtree()
        if stray.runs:
            self.pieces.append(stray)

    def _include_chunks(self, part: str) -> None:
        """Turns each embedded page or document into plain paragraphs, as Word does on opening."""
        targets = {r.id: r.part for r in self.package.relationships(part)}
        for chunk in list(self.package.tree(part).iter("{*}altChunk")):
            target = targets.get(attribute(chunk, "id") or "")
            lines = _lines_of_chunk(target, self.package.read(target)) if target else None
            if lines is None:
                self.unread["an embedded file"] += 1
                continue
            namespace = chunk.tag.removesuffix("altChunk")
            for line in lines or [""]:
                chunk.addprevious(paragraph := etree.Element(namespace + "p"))
                run = etree.SubElement(paragraph, namespace + "r")
                _set_text(etree.SubElement(run, namespace + "t"), line)
            remove(chunk)


def _set_text(element: Element, text: str) -> None:
    """Makes an element, which may have stood for a hyphen or a symbol, hold `text`."""
    element.tag = element.tag.removesuffix(local_name(element.tag)) + "t"
    element.attrib.clear()
    element.set(_XML_SPACE, "preserve")
    element.text = text


def _lines_of_chunk(name: str, data: bytes) -> list[str] | None:
    extension = posixpath.splitext(name)[1].lower()
    if extension == ".txt":
        return decode(data, None)[0].splitlines()
    file: ParsedFile
    if data.startswith(b"PK"):
        file = WordFile(data)
    elif extension in (".htm", ".html", ".xhtml"):
        file = HtmlFile(data)
    elif extension in (".mht", ".mhtml"):
        file = MailFile(data)
    else:
        return None
    return [line for piece in file.shown_pieces for line in piece.text.splitlines()]


def _joining_digit_boxes(pieces: list[Piece]) -> Iterator[Piece]:
    """Forms have a cell for each digit of a number. Such a row of cells becomes one piece."""

    def row_of_box(piece: Piece) -> object:
        return piece.cell and len(piece.text.strip()) <= 1 and piece.cell[:2]

    previous = ""
    for row, group in groupby(pieces, row_of_box):
        boxes = list(group)
        runs = [run for box in boxes for run in box.runs if run[0].strip()] if row else []
        digits = "".join(text for text, _ in runs if text.strip().isdigit())
        # A row that counts from 1 numbers the columns.
        if len(digits) >= _MIN_DIGIT_BOXES and not digits.startswith("12345678"):
            yield Piece(runs, heading=previous)
        else:
            yield from boxes
        previous = boxes[-1].text


def _convert_legacy_fonts(roots: list[Element], styles: Styles) -> None:
    """Converts text in TCVN3 and VNI fonts to Unicode, and gives it a font that can show it."""
    legacy = [
        (fonts, key)
        for root in (*roots, styles.root)
        for fonts in root.iter("{*}rFonts")
        for key, name in fonts.items()
        if legacy_fonts.FONT_NAME.match(name)
    ]
    if not legacy:
        return
    for element in (each for root in roots for each in root.iter(*tags("t softHyphen"))):
        # Word stores the TCVN3 letter `ư` as a soft hyphen.
        stored = element.text or "" if local_name(element.tag) == "t" else "\xad"
        if (text := legacy_fonts.to_unicode(stored, styles.font(element.getparent()))) != stored:
            _set_text(element, text)
    for element, key in legacy:
        element.set(key, _UNICODE_FONT)
