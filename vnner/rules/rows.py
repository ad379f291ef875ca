"""The rows of a rules file, which is a table as a spreadsheet saves it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from vnner.errors import DataError, Place, listed
from vnner.formats import ReadOptions
from vnner.formats.containers import Member
from vnner.formats.findings import Findings
from vnner.formats.headings import matching
from vnner.formats.records import table
from vnner.formats.source import Source
from vnner.formats.unpacking import readable, streams_of

_TYPE = ("type", "label", "loại", "nhãn")
_PHRASE = ("phrase", "cụm từ")
_PATTERN = ("pattern", "regex")
_HEADINGS = (
    "Give it the headings `phrase` and `type`, and rows such as `aspirin,DRUG`. Regular "
    "expressions go under `pattern`."
)


class Sheet(NamedTuple):
    name: str
    rows: Iterator[tuple[int, str, str, str]]  # a line, and its phrase, pattern and type


def sheets_of(member: Member, findings: Findings) -> Iterator[Sheet]:
    """The file's table, or each sheet of a workbook that has the headings."""
    with readable(member.name), member.open() as raw:
        sources = [Source(each, ReadOptions(), findings) for each in streams_of(raw, member.name)]
        shapes = list(map(_shape, sources))
        if not any(shapes):
            raise DataError(f"this is no table of rules. {_HEADINGS}", Place(member.name))
        for source, shape in zip(sources, shapes, strict=True):
            if shape:
                yield Sheet(source.name, _rows(source, shape))
            elif source.sample.strip():
                findings.leave_out("this sheet has no table of rules", Place(source.name))


def _shape(source: Source) -> table.TableShape | None:
    source.look_ahead()
    for heading in _TYPE:
        source.options = replace(source.options, text_field=heading)
        shape = table.find_heading(source)
        if shape and matching(shape.names, _PHRASE + _PATTERN):
            return shape
    return None


def _rows(source: Source, shape: table.TableShape) -> Iterator[tuple[int, str, str, str]]:
    def column(headings: tuple[str, ...]) -> int:
        # The table's reader numbers a heading that comes again.
        names = [n for n in shape.names if matching((n.rstrip("_0123456789"),), headings)]
        if len(names) > 1:
            message = f"the columns {listed(names)} mean the same. Keep one, or rename the others."
            raise source.error(message, shape.heading)
        return shape.names.index(names[0]) if names else -1

    phrase, pattern, label = map(column, (_PHRASE, _PATTERN, _TYPE))
    for line, cells in table.filled_rows(source, shape):
        yield line, cells[phrase], cells[pattern], cells[label]
