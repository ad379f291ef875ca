"""Inline markup as in VLSP 2018: `<ENAMEX TYPE="LOCATION">Huế</ENAMEX>`, which may nest."""

import re
from collections.abc import Iterator

from vnner.document import Document
from vnner.formats import text
from vnner.formats.offsets import CODE_POINTS, Claim, entities_at
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import clean_label

MARKUP = re.compile(r"<(/?)ENAMEX\b([^<>]*)(>?)", re.IGNORECASE)
_TYPE = re.compile(r"""\bTYPE\s*=\s*(?:["“”']\s*([^\s"“”'][^"“”']*)|(\w+))""", re.IGNORECASE)
_MAX_DEPTH = 50


def read(source: Source, _: None) -> Iterator[Document]:
    for document in text.records(source):
        assert document.place
        document.text, claims = _without_markup(document.text, document.place.line, source)
        if source.role is Role.INPUT:
            yield document
        elif document.text.strip():
            yield document.with_entities(entities_at(document.text, claims, source, [CODE_POINTS]))


def _without_markup(marked: str, line: int, source: Source) -> tuple[str, list[Claim]]:
    first, *parts = MARKUP.split(marked)
    pieces, length = [first], len(first)
    opened: list[tuple[int, str]] = []
    claims, faults = [], []
    for closes, attributes, bracket, after in zip(*[iter(parts)] * 4, strict=True):
        if not bracket:
            faults.append("an ENAMEX tag lacks its `>`. Add it.")
            after = attributes + after
        if not closes:
            if not (label := _TYPE.search(attributes)):
                faults.append('an ENAMEX tag has no type. Write <ENAMEX TYPE="LOCATION">.')
            opened.append((length, clean_label(label[1] or label[2]) if label else ""))
            if len(opened) > _MAX_DEPTH:
                faults.append(f"entities nest more than {_MAX_DEPTH} deep. Close each one.")
        elif opened:
            start, kind = opened.pop()
            claims.append(Claim(start, length, kind, None, line))
        else:
            faults.append("</ENAMEX> closes nothing. Remove it, or add its opening tag.")
        pieces.append(after)
        length += len(after)
    if opened:
        faults.append("<ENAMEX> is not closed. Close it, or give --paragraphs if lines wrap.")
    if faults and source.role is not Role.INPUT:
        source.fault(faults[0], line)
    return "".join(pieces), [] if faults else claims
