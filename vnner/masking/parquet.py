"""Rewrites a Parquet file. A column keeps its type, unless a placeholder makes it text."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from vnner.formats.source import Source
from vnner.formats.tables.parquet import ParquetFile, json_values, tag_metadata
from vnner.formats.unpacking import readable
from vnner.masking.columns import Column, Passages
from vnner.masking.headings import heading_passages
from vnner.masking.passages import Fields, Rewriter
from vnner.masking.rows import BLOCK_ROWS, is_masked, is_named
from vnner.masking.tables import Changes, changed_cells, check_fields


class _Leaf(NamedTuple):
    """A column of plain values, or all the values of one field inside lists and structs."""

    column: int
    path: tuple[str, ...]
    array: Any

    def names(self) -> list[str]:
        """Returns what the user may call it: `user`, or `user.name`."""
        return [".".join(self.path[:end]) for end in range(1, len(self.path) + 1)]


def rewrite_parquet(
    file: ParquetFile, source: Source, rewriter: Rewriter, fields: Fields, needs_fields: bool
) -> Any:
    """Returns the new table, without the old one's metadata except for its tag names."""
    table = pa.Table.from_batches(file.batches(), file.schema)
    with readable(source.name):
        arrays, names = [each.combine_chunks() for each in table.columns], table.column_names
        leaves = [
            leaf for n, each in enumerate(arrays) for leaf in _leaves(_Leaf(n, (names[n],), each))
        ]
    known = [(name, leaf.column) for leaf in leaves for name in leaf.names()]
    missing = {n for chosen in fields for n in chosen if not any(is_named([n], *k) for k in known)}
    check_fields([missing], source, fields, needs_fields)
    fields = fields if missing.isdisjoint(fields.only) else fields._replace(only=())

    headings = list(dict.fromkeys(name for leaf in leaves for name in leaf.path))
    columns = ((leaf, _passages(leaf, rewriter, fields)) for leaf in leaves)
    new_leaves = iter([_changed(*each, source) for each in changed_cells(columns, rewriter)])
    [(_, changes)] = changed_cells([(None, heading_passages(headings, rewriter))], rewriter)
    renamed = {headings[index]: new for index, new in changes.items()}
    new_arrays = [_rebuilt(array, new_leaves, renamed) for array in arrays]
    new_names = [renamed.get(name, name) for name in names]
    return pa.table(new_arrays, new_names, metadata=tag_metadata(file.schema, new_names))


def _is_list(array: Any) -> bool:
    return isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray)


def _leaves(node: _Leaf) -> Iterator[_Leaf]:
    if isinstance(node.array, pa.StructArray):
        for field, child in zip(node.array.type, node.array.flatten(), strict=True):
            yield from _leaves(_Leaf(node.column, (*node.path, field.name), child))
    elif _is_list(node.array):  # A map is a list of pairs.
        yield from _leaves(node._replace(array=node.array.values))
    else:
        yield node


def _rebuilt(array: Any, leaves: Iterator[Any], renamed: dict[str, str]) -> Any:
    """Returns an array of the same shape, which holds the next of `leaves`."""
    if isinstance(array, pa.StructArray):
        children = [_rebuilt(child, leaves, renamed) for child in array.flatten()]
        names = [renamed.get(field.name, field.name) for field in array.type]
        return pa.StructArray.from_arrays(children, names, mask=array.is_null())
    if not _is_list(array):
        return next(leaves)
    values = _rebuilt(array.values, leaves, renamed)
    if isinstance(array, pa.MapArray):
        return pa.MapArray.from_arrays(array.offsets, *values.flatten(), mask=array.is_null())
    if isinstance(array, pa.FixedSizeListArray):
        return pa.FixedSizeListArray.from_arrays(values, array.type.list_size, mask=array.is_null())
    return type(array).from_arrays(array.offsets, values, mask=array.is_null())


def _texts(array: Any) -> list[str | None]:
    """Returns each value as text, or None for a null and for bytes that are not text."""
    return [
        None if value is None or isinstance(value, dict) else _text(value)
        for value in json_values(array)
    ]


def _text(value: object) -> str:
    """pandas stores whole numbers as floats where one is missing, and dates as their midnight."""
    text = str(value)
    return text.removesuffix(".0" if isinstance(value, float) else "T00:00:00")


def _passages(leaf: _Leaf, rewriter: Rewriter, fields: Fields) -> Passages:
    if not is_masked(fields, leaf.names(), leaf.column):
        return []
    hide = any(is_named(fields.hide, name, leaf.column) for name in leaf.names())
    cells = [text or "" for text in _texts(leaf.array)]
    column = Column(leaf.path[-1], cells[:BLOCK_ROWS], rewriter, hide)
    blocks = (cells[start : start + BLOCK_ROWS] for start in range(0, len(cells), BLOCK_ROWS))
    return [passage for block in blocks for passage in column.passages(block)]


def _changed(leaf: _Leaf, changes: Changes, source: Source) -> Any:
    array = leaf.array
    if isinstance(array, pa.DictionaryArray):  # Its dictionary may hold values that no row uses.
        array = _changed(leaf._replace(array=array.dictionary_decode()), changes, source)
        return array.dictionary_encode()
    is_text = array.type in (pa.string(), pa.large_string())
    is_binary = "binary" in str(array.type)
    if not (changes or is_binary):
        return array
    texts = [changes.get(index, text) for index, text in enumerate(_texts(array))]
    if is_binary and texts.count(None) > array.null_count:
        source.note("a column holds bytes that are not text, which the output leaves out.")
    return pa.array(texts, array.type if is_text else pa.binary() if is_binary else pa.string())
