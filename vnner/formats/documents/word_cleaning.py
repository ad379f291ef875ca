"""Removes everything from a part of a Word file that could hold a name and is not read."""

import re

from lxml import etree

from vnner.formats.office_package import Element, attribute, local_name, remove, tags

# Tracked deletions, and the second copy of a text box that is kept for old programs.
NOT_SHOWN = "del moveFrom Fallback"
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


def clean(root: Element, cut_relationships: set[str]) -> None:
    """Accepts tracked changes, and removes authors, field codes and references to cut parts."""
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
