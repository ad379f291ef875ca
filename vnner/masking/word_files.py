"""Removes everything outside the paragraphs of a Word file that could hold a name.

Parts are kept by an allow-list, so unknown kinds of part are removed too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from vnner.formats.documents.pieces import Piece, PieceKind
from vnner.formats.documents.word import NOT_SHOWN, STORY_TYPES, WordFile
from vnner.formats.office_package import Element, attribute, local_name, remove, tags

_KEPT_PARTS = {
    *STORY_TYPES,
    *("officeDocument", "styles", "numbering", "settings", "fontTable", "theme"),
    "commentsExtended",
}
_REMOVED_ELEMENTS = tags(
    f"{NOT_SHOWN} altChunk delText delInstrText"
    # The former formatting of tracked changes, and the marks of moves.
    " rPrChange pPrChange sectPrChange tblPrChange tblPrExChange trPrChange tcPrChange"
    " tblGridChange numberingChange cellIns cellDel cellMerge"
    " moveFromRangeStart moveFromRangeEnd moveToRangeStart moveToRangeEnd conflictDel"
    " customXmlInsRangeStart customXmlInsRangeEnd customXmlDelRangeStart customXmlDelRangeEnd"
    " customXmlMoveFromRangeStart customXmlMoveFromRangeEnd"
    " customXmlMoveToRangeStart customXmlMoveToRangeEnd"
    # Titles, lists of choices, and data that is not shown.
    " sdtPr sdtEndPr smartTagPr customXmlPr tblCaption tblDescription helpText statusText"
    " fldData binData ink signatureline numPicBullet lvlPicBulletId divId"
    # Settings that name users, files or variables.
    " permStart permEnd docVars mailMerge documentProtection writeProtection"
)
_REFERENCES = etree.XPath(
    "//*/@r:* | //*/@strict:* | //*/@office:relid",
    namespaces={
        "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
        "strict": "http://purl.oclc.org/ooxml/officeDocument/relationships",
        "office": "urn:schemas-microsoft-com:office:office",
    },
)
_UNWRAPPED = "unwrapped"  # An element with this tag is replaced by its children.
_FRAMES = tags("drawing pict object")
# The descriptions and link targets of shapes, and copies of shapes in base64.
_REMOVED_ATTRIBUTES = tags("descr title alt href tooltip gfxdata equationxml date initials")
# Other fields, such as links and mail merge, become the plain text that they show.
_LAYOUT_FIELD = re.compile(
    r"\s*(PAGE|NUMPAGES|SECTIONPAGES|TOC|PAGEREF|REF|NOTEREF|HYPERLINK|FORMCHECKBOX)"
    r'(\s+(\\\S|"?_(Toc|Ref)\d+"?|"\d-\d"|MERGEFORMAT|Arabic|roman))*\s*',
    re.IGNORECASE,
)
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


def remove_unread(file: WordFile) -> None:
    """Accepts tracked changes and removes what is not read. Pictures are counted."""
    package = file.package
    for story in map(package.tree, file.stories):
        for run in file.styles.hidden_runs(story):
            etree.strip_elements(run, "{*}t")
    kept, pending = {"", file.stories[0]}, ["", file.stories[0]]
    while pending:
        part, cut = pending.pop(), set[str]()
        for relationship in package.relationships(part):
            if relationship.type not in _KEPT_PARTS or not relationship.part:
                file.unread["a picture"] += relationship.type == "image"
                cut.add(relationship.id)
                remove(relationship.element)
            elif relationship.part not in kept:
                kept.add(relationship.part)
                pending.append(relationship.part)
        if part:
            _clean(package.tree(part), cut)
    package.keep_only(kept)


@contextmanager
def editing_markup(file: WordFile) -> Iterator[list[Piece]]:
    """Yields the free text of attributes as pieces, and then stores their edits.

    Equal values share a piece, so a reference to a style or a bookmark changes along with its name.
    """
    places: dict[str, list[tuple[Element, str]]] = defaultdict(list)
    related = file.package.relationships(file.stories[0])
    parts = [r.part for r in related if r.part and r.type in ("styles", "numbering")]
    for root in map(file.package.tree, [*file.stories, *parts]):
        for element in root.iter(*tags(" ".join(_FREE_TEXT))):
            wanted = _FREE_TEXT[local_name(element.tag)]
            for key, value in element.items():
                if local_name(key) == wanted:
                    places[value].append((element, key))
    yield (pieces := [Piece([run], PieceKind.MARKUP) for run in places.items()])
    for text, locations in (run for piece in pieces for run in piece.edited_runs()):
        for element, key in locations:
            element.set(key, text)


def _clean(root: Element, cut_relationships: set[str]) -> None:
    _remove_deleted_rows(root)
    etree.strip_elements(root, *_REMOVED_ELEMENTS)
    _unlink_fields(root)
    if cut_relationships:
        _remove_references(root, cut_relationships)
    etree.strip_tags(root, _UNWRAPPED, *tags("ins moveTo conflictIns"))
    etree.strip_attributes(root, *_REMOVED_ATTRIBUTES)
    for element in root.iter(*tags("comment docPr cNvPr")):
        for key in element.attrib:
            if local_name(key) in ("author", "name"):
                element.set(key, "")


def _remove_deleted_rows(root: Element) -> None:
    for mark in list(root.iter("{*}del")):
        if local_name(mark.getparent().tag) == "trPr":
            row = mark.getparent().getparent()
            is_last = len(row.getparent().findall("{*}tr")) == 1
            remove(row.getparent() if is_last else row)


def _unlink_fields(root: Element) -> None:
    """Removes the codes and marks of fields, and keeps the text that they show."""
    open_fields: list[list[Element]] = []
    for element in list(root.iter(*tags("fldChar instrText"))):
        mark = attribute(element, "fldCharType")
        if mark == "begin" or not open_fields:
            open_fields.append([])
        open_fields[-1].append(element)
        if mark == "end":
            field = open_fields.pop()
            if not _LAYOUT_FIELD.fullmatch("".join(each.text or "" for each in field)):
                for each in field:
                    remove(each)
    for element in list(root.iter("{*}fldSimple")):
        if not _LAYOUT_FIELD.fullmatch(attribute(element, "instr") or ""):
            element.tag = _UNWRAPPED


def _remove_references(root: Element, ids: set[str]) -> None:
    """Removes the pictures, objects and links that refer to relationships that are gone."""
    for element in [value.getparent() for value in _REFERENCES(root) if value in ids]:
        frame = next(element.iterancestors(*_FRAMES), None)
        if local_name(element.tag) == "hyperlink":
            element.tag = _UNWRAPPED
        elif frame is not None and frame.find(".//{*}txbxContent") is None:
            remove(frame)
        else:
            remove(element)
