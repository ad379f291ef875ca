"""Inline markup as in VLSP 2018: `<ENAMEX TYPE="LOCATION">Huế</ENAMEX>`, which may nest."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TextIO

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.inline import marked_up
from vnner.formats.layers import Entry, Layer, as_given
from vnner.formats.offsets import Claim
from vnner.formats.options import WriteOptions
from vnner.formats.source import Source
from vnner.formats.tags import clean_label
from vnner.formats.text import texts
from vnner.text.spans import Adjustments

logger = logging.getLogger(__name__)

SIGN = re.compile(r"<ENAMEX\s+TYPE\s*=|</ENAMEX>", re.IGNORECASE)
_MARKUP = re.compile(r"<(/?)ENAMEX\b([^<>]*)(>?)", re.IGNORECASE)
_TYPE = re.compile(r"""\bTYPE\s*=\s*(?:["“”']\s*([^\s"“”'][^"“”']*)|(\w+))""", re.IGNORECASE)
_UNQUOTABLE = re.compile(r"""["“”'<>]""")
_LINE_END = re.compile(r"[\r\n]")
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
    length, opened, claims = len(first), [], list[Claim]()
    for closes, attributes, bracket, after in zip(*[iter(parts)] * 4, strict=True):
        if not bracket:
            raise DataError("an ENAMEX tag lacks its `>`. Add it.")
        if not closes:
            if not (label := _TYPE.search(attributes)):
                raise DataError('an ENAMEX tag has no type. Write <ENAMEX TYPE="LOCATION">.')
            opened.append(len(claims))
            claims.append(Claim(length, length, clean_label(label[1] or label[2])))
            if len(opened) > _MAX_DEPTH:
                raise DataError(f"entities nest more than {_MAX_DEPTH} deep. Close each one.")
        elif opened:
            index = opened.pop()
            claims[index] = claims[index]._replace(end=length)
        else:
            raise DataError("</ENAMEX> closes nothing. Remove it, or add its opening tag.")
        length += len(after)
    if opened:
        raise DataError("<ENAMEX> is not closed. Close it, or give --paragraphs if lines wrap.")
    return first + "".join(parts[3::4]), claims


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    """Lines stay as they are, as VLSP's scorer pairs them, but none ends inside an entity."""
    adjustments = Adjustments()
    for document in documents:
        labels = "".join(entity.label for entity in document.entities)
        if _MARKUP.search(document.text) or _UNQUOTABLE.search(labels):
            raise DataError(
                "the text or a type of this record would be taken for markup, which ENAMEX has "
                "no way to escape. Correct it, or write another format, such as jsonl.",
                document.place,
            )
        stretches = marked_up(
            document, lambda e: f'<ENAMEX TYPE="{e.label}">', lambda _: "</ENAMEX>", adjustments
        )
        text = "".join(_LINE_END.sub(" ", each) if entity else each for each, entity in stretches)
        out.write(text.removesuffix("\n") + ("\n\n" if document.paragraphs else "\n"))
    if adjustments:
        logger.warning("%s", adjustments)
