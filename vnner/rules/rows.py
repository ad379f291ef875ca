"""Reads the rows of a rules file, which is a table or a list of phrases."""

from collections.abc import Iterator
from dataclasses import dataclass

from vnner.errors import Place, listed
from vnner.formats import Findings, ReadOptions
from vnner.formats.containers import Member
from vnner.formats.headings import matching
from vnner.formats.opening import open_sources
from vnner.formats.source import Source
from vnner.formats.tables.delimited import body_rows, preview_table, read_table
from vnner.formats.tables.table import Row, Table

_PHRASE, _PATTERN = ("phrase", "cụm từ"), ("pattern", "regex")
_TYPE, _VALUE = ("type", "label", "loại", "nhãn"), ("value", "giá trị")
_TABLES = (".csv", ".tsv", ".xlsx")
_SEVERAL_CELLS = "this row has several cells. Save it as a table with a column `phrase`."
_NO_TABLE = (
    "this is not a table of rules. Give it the headings `phrase` and `type`, and rows such as "
    "`aspirin,DRUG`. For a list with one phrase on each line, give `--rules TYPE=FILE`."
)


@dataclass(slots=True)
class RuleRow:
    """Holds one rule as it was typed, in the file or sheet `name`."""

    name: str
    line: int
    label: str
    phrase: str
    pattern: str = ""
    value: str = ""

    @property
    def place(self) -> Place:
        return Place(self.name, self.line)


def rule_rows(member: Member, label: str, findings: Findings) -> Iterator[RuleRow]:
    """Yields the rows of a file, or of each sheet. `label` is the type of those that have none."""
    for source in open_sources(member, ReadOptions(format="text"), findings):
        sheets = source.sheet.workbook.sheets if source.sheet else []
        # No heading is looked for in a list, since `pattern` may be one of its phrases.
        may_be_table = source.extension in _TABLES or not label
        if source.format != "text" or source.parquet:
            raise source.error(_NO_TABLE)
        if may_be_table and (heading := _heading(preview_table(source), label)):
            yield from _table_rows(source, heading, label)
        elif any(_heading(Table(sheet.rows()), label) for sheet in sheets):
            findings.leave_out("this sheet has no table of rules", Place(source.name))
        elif label:
            yield from _list_rows(source, label)
        else:
            raise source.error(_NO_TABLE)


def _heading(table: Table, label: str) -> Row | None:
    heading = table.heading(_PHRASE + _PATTERN)
    return heading if heading and (label or matching(tuple(heading.cells), _TYPE)) else None


def _table_rows(source: Source, heading: Row, default_label: str) -> Iterator[RuleRow]:
    def column(names: tuple[str, ...]) -> int:
        found = [n for n, cell in enumerate(heading.cells) if matching((cell,), names)]
        if len(found) > 1:
            alike = listed(heading.cells[n] for n in found)
            raise source.error(f"the columns {alike} mean the same. Keep one.", heading.line)
        return found[0] if found else -1

    phrase, pattern, label, value = map(column, (_PHRASE, _PATTERN, _TYPE, _VALUE))
    for line, cells in body_rows(read_table(source), heading, source):
        cells.append("")  # This is the cell of a missing column.
        own_label = cells[label].strip() or default_label
        expression, code = cells[pattern].strip(), cells[value].strip()
        yield RuleRow(source.name, line, own_label, cells[phrase], expression, code)


def _list_rows(source: Source, label: str) -> Iterator[RuleRow]:
    lines = (Row(number, text.split("\t")) for number, text in source.lines())
    for row in read_table(source) if source.extension in _TABLES else lines:
        if row.filled > 1:
            raise source.error(_SEVERAL_CELLS, row.line)
        if row.filled:
            yield RuleRow(source.name, row.line, label, "".join(row.cells))
