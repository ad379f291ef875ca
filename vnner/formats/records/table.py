"""Reads the rows of a CSV file, a sheet or a Parquet file as records, each with one text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vnner.document import Document
from vnner.errors import listed, quoted
from vnner.formats.headings import TOKEN_KEYS, column_index, is_number
from vnner.formats.options import TEXT_KEYS
from vnner.formats.records.reader import documents
from vnner.formats.source import Source
from vnner.formats.tables.delimited import body_rows, preview_table, read_table
from vnner.formats.tables.table import Row, Table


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


def read(source: Source) -> Iterator[Document]:
    if parquet := source.stream.parquet:
        records = parquet.records(name_tags=not source.options.labels)
        return documents(enumerate(records, 1), source)
    if source.shares_options and not has_text_column(source):
        source.options = replace(source.options, text_field=None)
    table, given = read_table(source), source.options
    heading = _heading(table, source)
    names = _distinct_names(heading.cells)
    text, tokens, *tags = (
        None if name is None else names[column_index(name, names, source)]
        for name in (given.text_field, given.token_column, *given.tag_columns)
    )
    tag_column = ",".join(filter(None, tags)) or None
    source.options = replace(given, text_field=text, token_column=tokens, tag_column=tag_column)
    rows = body_rows(table, heading, source)
    return documents(((line, _fields(names, cells)) for line, cells in rows), source)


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
        "its number if the table has no heading, or give `--from text`."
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
