"""Reads and writes the markup of MUC and VLSP 2018: `<ENAMEX TYPE="LOCATION">Huế</ENAMEX>`."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.labels import RawRecord
from vnner.formats.offsets import RawSpan, SpanLayer
from vnner.formats.options import WriteOptions
from vnner.formats.rendering import marked_up
from vnner.formats.source import Source
from vnner.formats.tags import clean_label
from vnner.formats.text import numbered_texts

_SIGN = re.compile(r"<(ENAMEX|TIMEX|NUMEX)\s+TYPE\s*=|</(ENAMEX|TIMEX|NUMEX)>", re.IGNORECASE)
_MARKUP = re.compile(r"<(/?)(?:ENAMEX|TIMEX|NUMEX)\b([^<>]*)(>?)", re.IGNORECASE)
_TYPE = re.compile(r"""\bTYPE\s*=\s*(?:["“”']\s*([^\s"“”'][^"“”']*)|(\w+))""", re.IGNORECASE)
_UNQUOTABLE = re.compile(r"""["“”'<>]""")
_LINE_END = re.compile(r"[\r\n]")
_MAX_DEPTH = 50


def matches(source: Source) -> bool:
    return "<" in source.sample and bool(_SIGN.search(source.sample))


def read(source: Source) -> Iterator[RawRecord]:
    for number, marked in numbered_texts(source):
        try:
            text, spans = _parse(marked)
        except DataError as error:
            source.fault(error.message, number)
            continue
        if text.strip():
            place, paragraphs = Place(source.name, number), source.options.paragraphs
            document = Document(text, (), None, None, paragraphs, place)
            yield RawRecord(document, {"the markup": SpanLayer(spans)})


def _parse(marked: str) -> tuple[str, list[RawSpan]]:
    first, *parts = _MARKUP.split(marked)
    length, opened, spans = len(first), [], list[RawSpan]()
    for closes, attributes, bracket, after in zip(*[iter(parts)] * 4, strict=True):
        if not bracket:
            raise DataError("an ENAMEX tag lacks its `>`. Add it.")
        if not closes:
            if not (label := _TYPE.search(attributes)):
                raise DataError('an ENAMEX tag has no type. Write <ENAMEX TYPE="LOCATION">.')
            opened.append(len(spans))
            spans.append(RawSpan(length, length, clean_label(label[1] or label[2])))
            if len(opened) > _MAX_DEPTH:
                raise DataError(f"entities nest more than {_MAX_DEPTH} deep. Close each one.")
        elif opened:
            index = opened.pop()
            spans[index] = spans[index]._replace(end=length)
        else:
            raise DataError("</ENAMEX> closes nothing. Remove it, or add its opening tag.")
        length += len(after)
    if opened:
        raise DataError("<ENAMEX> is not closed. Close it, or give --paragraphs if lines wrap.")
    return first + "".join(parts[3::4]), spans


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    """Writes a line for each input line, as VLSP's scorer needs. No line ends inside an entity."""
    marked = marked_up(documents, lambda e: f'<ENAMEX TYPE="{e.label}">', lambda _: "</ENAMEX>")
    for document, pieces in marked:
        labels = "".join(entity.label for entity in document.entities)
        if _MARKUP.search(document.text) or _UNQUOTABLE.search(labels):
            raise DataError(
                "the text or a type of this record would be read as markup, which ENAMEX cannot "
                "escape. Correct it, or write another format, such as jsonl.",
                document.place,
            )
        text = "".join(_LINE_END.sub(" ", piece) if entity else piece for piece, entity in pieces)
        out.write(text.removesuffix("\n") + ("\n\n" if document.paragraphs else "\n"))
