"""Word files as lines of text."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

_TEXT_PARTS = re.compile(r"word/(document|footnotes|endnotes|header\d*|footer\d*)\.xml")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def paragraphs(archive: ZipFile) -> Iterator[bytes]:
    """A line for each paragraph, those in tables too: the body, then notes and margins."""
    for part in sorted(filter(_TEXT_PARTS.fullmatch, archive.namelist())):
        text = "".join(_text(ElementTree.fromstring(archive.read(part))))
        if text.strip():
            yield text.encode()


def _text(element: ElementTree.Element) -> Iterator[str]:
    for child in element:
        name = child.tag.rpartition("}")[2]
        if name == "t":
            yield child.text or ""
        # These hold tab stops, a second copy of a text box, and text that has been taken out.
        elif name not in ("pPr", "Fallback", "del", "moveFrom"):
            yield "\n" if name == "txbxContent" else _CHARACTERS.get(name, "")
            yield from _text(child)
            yield "\n" * (name == "p")
