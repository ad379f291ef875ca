"""Writes a Parquet file back from its rows, which are masked as JSON Lines."""

import io
import json
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vnner.formats.records.fields import dumps
from vnner.formats.source import Source
from vnner.formats.tables.parquet import ParquetFile, json_values, tag_metadata

# A dictionary may hold values that no row uses, and bytes may not be text. Neither was searched.
_UNSEARCHED = re.compile("dictionary|binary")


def rewritten_parquet(file: ParquetFile, lines: Iterable[str], source: Source) -> bytes:
    """Returns the file with these rows. A column keeps its type unless it has changed."""
    table = pa.Table.from_batches(file.batches(), file.schema)
    rows = [json.loads(line) for line in lines if line.strip()]
    names = list(rows[0]) if rows else table.column_names
    if len(names) < table.num_columns:
        raise source.error("two columns would have one name. Rename one, or give -o NAME.jsonl.")
    columns = []
    for name, column in zip(names, table.columns, strict=True):
        values = [row[name] for row in rows]
        is_same = not _UNSEARCHED.search(str(column.type)) and values == json_values(column)
        columns.append(column if is_same else _array(values))
    metadata = tag_metadata(file.schema, names)
    pq.write_table(pa.table(columns, names, metadata=metadata), out := io.BytesIO())
    return out.getvalue()


def _array(values: list[Any]) -> Any:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):  # Some of its numbers have become placeholders.
        return pa.array([v if v is None or isinstance(v, str) else dumps(v) for v in values])
