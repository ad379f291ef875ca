"""Inline markup as in VLSP 2018: `<ENAMEX TYPE="LOCATION">Huế</ENAMEX>`, which may nest."""

import re
from collections.abc import Iterator
from functools import partial

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.layers import Entry, Layer, as_given
from vnner.formats.offsets import Claim
from vnner.formats.source import Source
from vnner.formats.tags import clean_label
from vnner.formats.text import texts

SIGN = re.compile(r"<ENAMEX\s+TYPE\s*=|</ENAMEX>", re.IGNORECASE)
_MARKUP = re.compile(r"<(/?)ENAMEX\b([^<>]*)(>?)", re.IGNORECASE)
_TYPE = re.compile(r"""\bTYPE\s*=\s*(?:["“”']\s*([^\s"“”'][^"“”']*)|(\w+))""", re.IGNORECASE)
_MAX_DEPTH = 50


def read(source: Source, _: None) -> Iterator[Entry]:
    for number, marked in texts(source):
        try:
            text = _parse(marked)[0]
        except DataError:
            text = marked  # What is no markup is text, which `predict` must keep.
        if text.strip():
            place, paragraphs = Place(source.name, number), source.options.paragraphs
            yield Document(text, (), None, None, paragraphs, place), partial(_layers, marked)


def _layers(marked: str) -> list[Layer]:
    return [Layer("the markup", _parse(marked)[1], claims=as_given)]


def _parse(marked: str) -> tuple[str, list[Claim]]:
    first, *parts = _MARKUP.split(marked)
    length, opened, claims = len(first), [], []
    for closes, attributes, bracket, after in zip(*[iter(parts)] * 4, strict=True):
        if not bracket:
            raise DataError("an ENAMEX tag lacks its `>`. Add it.")
        if not closes:
            if not (label := _TYPE.search(attributes)):
                raise DataError('an ENAMEX tag has no type. Write <ENAMEX TYPE="LOCATION">.')
            opened.append((length, clean_label(label[1] or label[2])))
            if len(opened) > _MAX_DEPTH:
                raise DataError(f"entities nest more than {_MAX_DEPTH} deep. Close each one.")
        elif opened:
            start, name = opened.pop()
            claims.append(Claim(start, length, name))
        else:
            raise DataError("</ENAMEX> closes nothing. Remove it, or add its opening tag.")
        length += len(after)
    if opened:
        raise DataError("<ENAMEX> is not closed. Close it, or give --paragraphs if lines wrap.")
    return first + "".join(parts[3::4]), claims
