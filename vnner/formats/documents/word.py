"""Parses Word files. Each paragraph is one piece, also in headers, notes and text boxes."""

import io
from collections import defaultdict
from itertools import groupby

from lxml import etree

from vnner.formats.documents import legacy_fonts
from vnner.formats.documents.pieces import Cell, ParsedFile, Piece, PieceKind, PieceTable
from vnner.formats.documents.word_cleaning import NOT_SHOWN, clean
from vnner.formats.documents.word_styles import Styles
from vnner.formats.office_package import Element, Package, attribute, local_name, tags
from vnner.formats.source import Source
from vnner.formats.unpacking import open_zip, zip_refusal

# The parts that hold paragraphs beside the main one, in the order in which they are read.
_STORY_TYPES = ("footnotes", "endnotes", "header", "footer", "comments")
# A masked file keeps these parts too, and no others.
_LAYOUT_TYPES = ("styles", "numbering", "settings", "fontTable", "theme", "commentsExtended")
# The attributes with free text that the file needs: names, captions of lists and watermarks.
_FREE_TEXT = {
    "textpath": "string",
    "lvlText": "val",
    "bookmarkStart": "name",
    "hyperlink": "anchor",
    "style": "styleId",
    **dict.fromkeys(("name", "aliases", "basedOn", "next", "link"), "val"),
    **dict.fromkeys(("pStyle", "rStyle", "tblStyle"), "val"),
}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}
_SKIPPED = {*NOT_SHOWN.split(), "tabs"}
_WALKED = tags(" ".join(["p t tbl tr tc", *_CHARACTERS, *_SKIPPED]))
_UNREAD_TYPES = {
    **dict.fromkeys(("chart", "chartEx", "diagramData"), "a chart"),
    **dict.fromkeys(("aFChunk", "oleObject", "package"), "an embedded file"),
}
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_MIN_DIGIT_BOXES = 8  # The shortest phone and identity numbers have this many digits.
_UNICODE_FONT = "Times New Roman"


class WordFile(ParsedFile):
    """Holds a Word file. The location of each run is an element, or a list of attributes."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        data = source.data()
        self._package = package = Package(open_zip(io.BytesIO(data), len(data), source.name))
        main = next(iter(package.related("", "officeDocument")), "word/document.xml")
        if main not in package or local_name(package.tree(main).tag) != "document":
            raise zip_refusal(source.name)
        self._main, self._stories = main, [main, *package.related(main, *_STORY_TYPES)]
        found = map(package.tree, package.related(main, "styles"))
        self._styles = Styles(next(found, etree.Element("styles")))
        roots = [package.tree(part) for part in self._stories]
        _convert_legacy_fonts(roots, self._styles)
        self._hidden_runs = set[Element]()
        for part, root in zip(self._stories, roots, strict=True):
            self._read(root)
            types = (r.type for r in package.relationships(part))
            self.unread.update(filter(None, map(_UNREAD_TYPES.get, types)))
        for row in (row for table in self.tables for row in table):
            _join_digit_boxes(row)

    def prepare_to_edit(self, remove_unread: bool) -> None:
        """Adds the free text of attributes to the pieces, after it has removed what is not read."""
        package = self._package
        parts = [*self._stories, *package.related(self._main, *_LAYOUT_TYPES)]
        if remove_unread:
            for run in self._hidden_runs:
                etree.strip_elements(run, "{*}t")
            lost = package.keep_only(set(parts))
            for part in parts:
                clean(package.tree(part), {each.id for each in lost[part]})
                self.unread["a picture"] += sum(each.type == "image" for each in lost[part])
        else:
            self.unread.clear()  # Nothing is left out.
        # Equal values share a piece, so a reference to a style or a bookmark changes with its name.
        places: dict[str, list[tuple[Element, str]]] = defaultdict(list)
        for part in [*self._stories, *package.related(self._main, "styles", "numbering")]:
            for element in package.tree(part).iter(*tags(" ".join(_FREE_TEXT))):
                for key, value in element.items():
                    if local_name(key) == _FREE_TEXT[local_name(element.tag)]:
                        places[value].append((element, key))
        self.pieces += (Piece([run], PieceKind.MARKUP) for run in places.items())

    def write(self) -> bytes:
        for text, location in (run for piece in self.pieces for run in piece.edited_runs()):
            if isinstance(location, list):
                for element, key in location:
                    element.set(key, text)
            else:
                _set_text(location, text)
        return self._package.write()

    def _read(self, root: Element) -> None:
        self._hidden_runs |= (hidden := self._styles.hidden_runs(root))
        if any(run.findtext("{*}t") for run in hidden):
            self.unread["hidden text"] += 1
        paragraphs, tables = list[Piece](), list[PieceTable]()
        walk = etree.iterwalk(root, events=("start", "end"), tag=_WALKED)
        for event, element in walk:
            name = local_name(element.tag)
            if event == "end":
                if name in ("p", "tbl"):
                    (paragraphs if name == "p" else tables).pop()
                elif name == "tc":
                    width = attribute(element.find("{*}tcPr/{*}gridSpan"), "val") or "1"
                    tables[-1][-1] += [[] for _ in range(int(width[:2]) - 1)]
            elif name == "t" or name in _CHARACTERS:
                if not (hidden and element.getparent() in hidden):
                    paragraphs[-1].runs.append((_CHARACTERS.get(name, element.text or ""), element))
            elif name == "p":
                # The paragraph of a text box follows the one that it is anchored in.
                paragraphs.append(Piece([]))
                self.pieces.append(paragraphs[-1])
                if tables:
                    tables[-1][-1][-1].append(paragraphs[-1])
            elif name == "tbl":
                tables.append([])
                self.tables.append(tables[-1])
            elif name == "tr":
                tables[-1].append([])
            elif name == "tc":
                tables[-1][-1].append([])
            else:
                walk.skip_subtree()


def _set_text(element: Element, text: str) -> None:
    """Makes an element, which may have stood for a hyphen or a symbol, hold `text`."""
    element.tag = element.tag.removesuffix(local_name(element.tag)) + "t"
    element.attrib.clear()
    element.set(_XML_SPACE, "preserve")
    element.text = text


def _join_digit_boxes(row: list[Cell]) -> None:
    """Joins into one piece the cells of a form that each hold one digit of a number."""
    label = ""
    for is_box, group in groupby(row, lambda cell: all(len(p.text.strip()) < 2 for p in cell)):
        cells = list(group)
        pieces = [piece for cell in cells for piece in cell]
        runs = [run for piece in pieces for run in piece.runs if run[0].strip()]
        digits = "".join(text for text, _ in runs if text.strip().isdigit())
        # A row that counts from 1 numbers the columns.
        if is_box and len(digits) >= _MIN_DIGIT_BOXES and not digits.startswith("12345678"):
            for cell in cells:
                while cell:
                    cell.pop().runs = []
            pieces[0].runs, pieces[0].heading = runs, label
        label = pieces[-1].text if pieces else label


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
