"""Opens the zip archive of a Word or Excel file: XML parts, and their relationships.

Parts are found through relationships and elements by their local names. So the files of Office
Online, whose parts have other names, and strict files, which have other namespaces, read alike.
"""

import io
import posixpath
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

Element = Any  # lxml has no type annotations.

CONTENT_TYPES = "[Content_Types].xml"


class Relationship(NamedTuple):
    id: str
    type: str  # The last word of its URI, such as `header` or `image`.
    part: str | None  # None if the target is outside the package.
    element: Element


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        # The names of parts are not case-sensitive.
        self._names = {name.lower(): name for name in self._archive.namelist()}
        self._trees: dict[str, Element] = {}
        self._replaced: dict[str, bytes] = {}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names.values())

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(part)

    def replace(self, part: str, data: bytes) -> None:
        self._replaced[part] = data
        self._trees.pop(part, None)

    def tree(self, part: str) -> Element:
        """Returns the root element of a part. Changes to it are written back."""
        if part not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            with self.open(part) as file:
                tree = etree.parse(file, parser)
            if tree.docinfo.doctype:  # Office refuses it too. Its entities would not be read.
                raise ValueError("a part has a document type declaration")
            self._trees[part] = tree.getroot()
        return self._trees[part]

    def relationships(self, part: str) -> Iterator[Relationship]:
        """Yields the relationships of a part, or for an empty name those of the package."""
        listing = self._names.get(relationships_part(part).lower())
        for element in list(self.tree(listing)) if listing else ():
            path = posixpath.join("/", posixpath.dirname(part), unquote(element.get("Target", "")))
            is_external = element.get("TargetMode") == "External"
            target = None if is_external else self._names.get(posixpath.normpath(path)[1:].lower())
            type = element.get("Type", "").rpartition("/")[2]
            yield Relationship(element.get("Id"), type, target, element)

    def related(self, part: str, *types: str) -> list[str]:
        """Returns the parts that a part refers to, in the order of `types`, such as `styles`."""
        links = list(self.relationships(part))
        found = (r.part for wanted in types for r in links if r.part and r.type == wanted)
        return list(dict.fromkeys(found))

    def keep_only(self, parts: set[str]) -> dict[str, list[Relationship]]:
        """Removes all other parts. Returns the relationships that each kept part has lost."""
        parts = {"", *parts}
        lost = {p: [r for r in self.relationships(p) if r.part not in parts] for p in parts}
        for relationship in chain(*lost.values()):
            remove(relationship.element)
        wanted = {name.lower() for part in parts for name in (part, relationships_part(part))}
        wanted.add(CONTENT_TYPES.lower())
        self._names = {key: name for key, name in self._names.items() if key in wanted}
        for override in self.tree(CONTENT_TYPES).findall("{*}Override"):
            if override.get("PartName", "")[1:] not in self:
                remove(override)
        return lost

    def write(self) -> bytes:
        with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=3) as archive:
            for name in self:
                with archive.open(name, "w") as part:
                    if (root := self._trees.get(name)) is None:
                        part.write(self._replaced.get(name) or self._archive.read(name))
                    else:
                        root.getroottree().write(part, encoding="UTF-8", standalone=True)
        return file.getvalue()


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def tags(names: str) -> list[str]:
    """Returns patterns for lxml that match these local names in any namespace."""
    return [f"{{*}}{name}" for name in names.split()]


def local_name(qualified_name: str) -> str:
    return qualified_name.rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str | None:
    """Returns an attribute by its local name, or None if there is no such element or attribute."""
    items = () if element is None else element.items()
    return next((value for key, value in items if local_name(key) == name), None)


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
