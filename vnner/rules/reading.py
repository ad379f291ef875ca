"""Reads rules files, which are tables or lists. A bad row is an error with its line."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from vnner.arguments import type_and_path
from vnner.errors import DataError, Place, listed, quoted
from vnner.formats import Findings, ReadOptions
from vnner.formats.containers import Member, members_of
from vnner.formats.headings import matching
from vnner.formats.opening import open_sources
from vnner.formats.source import Source
from vnner.formats.tables.delimited import body_rows, preview_table, read_table
from vnner.formats.tables.table import Row, Table
from vnner.formats.tags import clean_label
from vnner.model.keys import Keys
from vnner.model.rules import FORBIDDEN, PREFIX, Pattern, Rules, distinct_keys, merge_rules
from vnner.rules.keys import UNACCENTED, prefix_keys, unaccented_keys, unit_keys
from vnner.text.layout import starts_when_joined
from vnner.text.units import unit_offsets

_BLOCK = 2**14  # Phrases are hashed this many at a time.
_TAG = re.compile("[BI]-.", re.IGNORECASE)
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


def read_rules(files: Iterable[str | Path]) -> Rules | None:
    """Returns the rules of all the files. Where two files disagree, the later one wins."""
    findings = Findings()
    rules = [_build(name, rows, findings) for name, rows in _files(files, findings)]
    findings.summarise()
    return merge_rules(*rules)


def read_phrases(files: Iterable[str | Path]) -> list[tuple[str, str]]:
    """Returns each phrase of the files with its type. Patterns and the type `O` are left out."""
    rows = (row for _, rows in _files(files, Findings()) for row in rows if not row.pattern)
    return [(row.phrase.strip(), row.label) for row in rows if row.label != FORBIDDEN]


def _files(
    files: Iterable[str | Path], findings: Findings
) -> Iterator[tuple[str, Iterator[RuleRow]]]:
    for label, path in map(type_and_path, files):
        for member in members_of(path, False, findings):
            yield member.name, _checked(_rows(member, label, findings))


def _rows(member: Member, label: str, findings: Findings) -> Iterator[RuleRow]:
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


def _checked(rows: Iterator[RuleRow]) -> Iterator[RuleRow]:
    """Yields the rows with their types checked and spelled in one way."""
    labels: dict[str, str] = {}
    try:
        for row in rows:
            if row.label not in labels:
                labels[row.label] = _label(row.label, labels.values(), row.place)
            row.label = labels[row.label]
            yield row
    except DataError as error:
        # That option is for the text to tag. Rules are always in Unicode.
        message = re.sub(" or name its encoding.*", ".", error.message)
        raise DataError(message, error.place) from None


def _label(cell: str, known: Iterable[str], place: Place) -> str:
    label = clean_label(cell)
    label = FORBIDDEN if label in ("o", "0") else label
    if not label:
        remedy = f"Give one, or {FORBIDDEN} for what is never an entity"
        raise DataError(f"this rule has no type. {remedy}.", place)
    if _TAG.match(label):
        raise DataError(f"{quoted(label)} is a tag. Give the type, {quoted(label[2:])}.", place)
    for other in known:
        if other != label and other.casefold().rstrip(".") == label.casefold().rstrip("."):
            message = f"the type {quoted(label)} is {quoted(other)} above. Use one spelling."
            raise DataError(message, place)
    return label


def _build(name: str, rows: Iterable[RuleRow], findings: Findings) -> Rules:
    """Returns the rules of one file, with each phrase also in its unaccented form."""
    labels, patterns = dict[str, int](), dict[str, tuple[Pattern, Place]]()
    values, sheets, lines, numbers = dict[int, str](), list[str](), array("q"), array("i")
    blocks, rows = [], iter(rows)
    while block := list(islice(rows, _BLOCK)):
        for row in block:
            labels.setdefault(row.label, len(labels))
            if row.pattern:
                _add_pattern(patterns, row)
        phrases = [row for row in block if not row.pattern]
        sheets += [row.name for row in phrases]
        lines.extend([row.line for row in phrases])
        numbers.extend([labels[row.label] for row in phrases])
        blocks.append(_hashed(phrases))
        if any(row.value for row in phrases):
            _add_values(values, phrases, *blocks[-1][1:], findings)
    if not labels:
        raise DataError("this has no rules. Add some rows.", Place(name))

    prefixes, keys, bare_keys = map(np.concatenate, zip(*blocks, strict=True))
    blocks.clear()
    prefixes, types = distinct_keys(prefixes), np.array(numbers, np.int32)
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    for later in (types != types[firsts[inverse]]).nonzero()[0]:
        earlier = firsts[inverse[later]]
        places = (Place(sheets[each], lines[each]) for each in (earlier, later))
        raise _disagreement("phrase", list(labels)[types[earlier]], *places)
    del firsts, inverse  # With a million phrases, the next step needs this memory.
    # Without their accents two phrases may be the same. Then any type wins over O.
    order = np.argsort(types != labels.get(FORBIDDEN, -1), kind="stable")
    return Rules.of(
        np.concatenate([prefixes, bare_keys[order], keys]),
        np.concatenate([np.full(len(prefixes), PREFIX, np.int32), types[order], types]),
        list(labels),
        [pattern for pattern, _ in patterns.values()],
        {key: value for key, value in values.items() if value},
    )


def _hashed(rows: list[RuleRow]) -> tuple[Keys, Keys, Keys]:
    """Returns the keys of all prefixes, of each phrase, and of each without its accents."""
    text = " ".join([row.phrase for row in rows])
    starts, ends = unit_offsets(text)
    bounds = starts.searchsorted(starts_when_joined(row.phrase for row in rows))
    for empty in (np.diff(bounds) == 0).nonzero()[0]:
        raise DataError("this rule has no phrase and no pattern. Give one.", rows[empty].place)
    keys = prefix_keys(unit_keys(text, starts, ends), bounds)
    bare_keys = prefix_keys(unaccented_keys(text, starts, ends) ^ UNACCENTED, bounds)
    lasts = bounds[1:] - 1
    prefixes = np.concatenate([np.delete(keys, lasts), np.delete(bare_keys, lasts)])
    return prefixes, keys[lasts], bare_keys[lasts]


def _add_values(
    values: dict[int, str], rows: list[RuleRow], keys: Keys, bare_keys: Keys, findings: Findings
) -> None:
    """Adds the value of each key. It is empty if two rows give different ones."""
    for row, key, bare_key in zip(rows, keys.tolist(), bare_keys.tolist(), strict=True):
        if values.get(key, row.value) != row.value:
            findings.note("this phrase has another value above, so it gets none.", row.place)
        for each in (key, bare_key):
            values[each] = row.value if values.get(each, row.value) == row.value else ""


def _add_pattern(patterns: dict[str, tuple[Pattern, Place]], row: RuleRow) -> None:
    from vnner.rules.patterns import compile_pattern

    if row.phrase.strip():
        raise DataError("this row has a phrase and a pattern. Give each its own row.", row.place)
    try:
        compile_pattern(row.pattern)
    except ValueError as error:
        message = f"the pattern {quoted(row.pattern)} cannot be used: {error}. Correct it."
        raise DataError(message, row.place) from None
    pattern = Pattern(row.pattern, row.label, row.value)
    earlier, place = patterns.setdefault(row.pattern, (pattern, row.place))
    if earlier.label != row.label:
        raise _disagreement("pattern", earlier.label, place, row.place)


def _disagreement(what: str, label: str, earlier: Place, place: Place) -> DataError:
    message = f"this {what} has the type {quoted(label)} at {earlier}. Keep one of the two rows."
    return DataError(message, place)
