"""Reads the rows of a CSV file, a sheet or a Parquet file as records, each with one text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vnner.errors import listed, quoted
from vnner.formats.headings import TOKEN_KEYS, column_index, heading_key, is_number
from vnner.formats.labels import RawRecord
from vnner.formats.options import TEXT_KEYS
from vnner.formats.records.reader import read_records
from vnner.formats.source import Source
from vnner.formats.tables.delimited import body_rows, preview_table, read_table
from vnner.formats.tables.table import Row, Table

# Above a single column, these are clearly a heading. Any other first row may as well be a text.
_LONE_HEADING = re.compile(
    r"(product |full )?(title|name|body|description|comment|review|message|address|question)s?"
    r"|tieu de|(ho (va )?)?ten|ten san pham|mo ta|binh luan|tin nhan|dia chi|cau( hoi)?"
)


def has_text_column(source: Source) -> bool:
    """Tells whether a table's heading names the text or the tokens, or the options number them."""
    return is_number(_named_column(source)) or bool(text_heading(preview_table(source), source))


def text_heading(table: Table, source: Source) -> Row | None:
    named = _named_column(source)
    if not named or is_number(named):
        return table.heading([*TEXT_KEYS, *TOKEN_KEYS])
    return table.heading(source.options.text_fields if source.options.text_field else [named])


def _named_column(source: Source) -> str:
    return str(source.options.text_field or source.options.token_column or "")


def read(source: Source) -> Iterator[RawRecord]:
    if parquet := source.parquet:
        if len(parquet.schema) == 1 and not _named_column(source):
            source.options = replace(source.options, text_field=parquet.schema.names[0])
        records = parquet.records(name_tags=not source.options.labels)
        return read_records(enumerate(records, 1), source)
    if source.shares_options and not has_text_column(source):
        source.options = replace(source.options, text_field=None)
    table = read_table(source)
    if not _named_column(source) and not text_heading(table, source):
        source.options = replace(source.options, text_field=_lone_heading(table))
    heading, given = _heading(table, source), source.options
    names = _distinct_names(heading.cells)
    text, tokens, *tags = (
        None if name is None else names[column_index(name, names, source)]
        for name in (given.text_field, given.token_column, *given.tag_columns)
    )
    tag_column = ",".join(filter(None, tags)) or None
    source.options = replace(given, text_field=text, token_column=tokens, tag_column=tag_column)
    rows = body_rows(table, heading, source)
    return read_records(((line, _fields(names, cells)) for line, cells in rows), source)


def _lone_heading(table: Table) -> str | None:
    """Returns the heading of a table with one column. Some texts may have unquoted commas."""
    cells = ["".join(row.cells).strip() for row in table.sample if row.filled == 1]
    is_one_column = 2 * len(cells) >= len(table.sample) > 0 and table.sample[0].filled == 1
    return cells[0] if is_one_column and _LONE_HEADING.fullmatch(heading_key(cells[0])) else None


def _heading(table: Table, source: Source) -> Row:
    """Returns the heading. For a table without one, that is a row of empty cells at line 0."""
    if heading := text_heading(table, source):
        return heading
    if is_number(_named_column(source)):
        rows = table.sample[:1] if table.separator else table.sample
        return Row(0, [""] * max((len(row.cells) for row in rows), default=0))
    first = table.first_full_row()
    raise source.error(
        f"no column is headed {quoted(_named_column(source) or 'text')}; the first row has "
        f"{listed(first.cells if first else ())}. Name the text's column with --text-field, by "
        "its number if the table has no heading, or give `--from text`, or for a token on each "
        "line `--from conll`."
    )


def _distinct_names(headings: Sequence[str]) -> list[str]:
    """Adds its number to the heading of a column that is empty or a repeat."""
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, headings), 1):
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return list(names)


def _fields(names: list[str], cells: list[str]) -> dict[str, str]:
    if len(cells) > len(names):  # A sheet may have a note beside its table.
        names = _distinct_names(names + [""] * (len(cells) - len(names)))
    return dict(zip(names, cells, strict=True))
