"""Reads Parquet as records, and writes records with the column types that they came with."""

import base64
import json
import pickle
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import IO, Any

import orjson

from vnner.document import ORIGINAL
from vnner.errors import DataError, missing_extra
from vnner.formats.progress import Progress
from vnner.formats.records.fields import Fields, dumps
from vnner.formats.unpacking import check_unpacked_size, readable, unpacked_limit

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise missing_extra("parquet") from None

_BATCH_ROWS, _ROW_GROUP = 1024, 10_000
_BYTES = re.compile(rb'\{"base64":"[^"]*"\}')
_ARROW_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
_ENTITY_FIELDS = {"start": int, "end": int, "label": str, "text": str, "score": float}


class ParquetRecord(dict[str, Any]):
    """Holds a row as JSON values, and remembers where its typed values are for `write`."""

    batch: Any
    index: int


class ParquetFile:
    """Reads a Parquet file. It is scanned on opening, to refuse a decompression bomb early."""

    def __init__(self, raw: IO[bytes], name: str, size: int, progress: Progress | None) -> None:
        self._file, self._name, self._progress = pq.ParquetFile(raw), name, progress
        self._reported = 0  # The first rows are read twice, but progress must not go back.
        self.schema, metadata = self._file.schema_arrow, self._file.metadata
        groups = [metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups)]
        check_unpacked_size(sum(groups), size, name)
        # One stored value, almost as large as its row group, can be repeated in every row.
        self._batch_rows = min(_BATCH_ROWS, unpacked_limit(size) // max([1, *groups]))
        unpacked = 0
        for batch in self._file.iter_batches(self._batch_rows, use_threads=False):
            check_unpacked_size(unpacked := unpacked + batch.nbytes, size, name)

    def batches(self) -> Iterator[Any]:
        done = 0
        with readable(self._name):
            for batch in self._file.iter_batches(self._batch_rows, use_threads=False):
                if self._progress and done > self._reported:
                    self._reported = done
                    self._progress(done / self._file.metadata.num_rows)
                done += len(batch)
                yield batch

    def records(self, name_tags: bool) -> Iterator[ParquetRecord]:
        """Yields the rows. With `name_tags`, tag numbers get the names that their column stores."""
        features = _features(self.schema) if name_tags else {}
        tag_names = {key: dict(enumerate(_tag_names(each))) for key, each in features.items()}
        for batch in self.batches():
            columns = dict(zip(batch.schema.names, map(json_values, batch.columns), strict=True))
            for key, names in tag_names.items():
                if "O" in names.values() and key in columns:
                    columns[key] = [row and [names.get(n, n) for n in row] for row in columns[key]]
            for index, values in enumerate(zip(*columns.values(), strict=True)):
                record = ParquetRecord(zip(columns, values, strict=True))
                record.batch, record.index = batch, index
                yield record

    def as_json_lines(self) -> Iterator[bytes]:
        """Yields the rows for `mask`, with a null for bytes that are not text."""
        for record in self.records(name_tags=False):
            yield _BYTES.sub(b"null", orjson.dumps(record)) + b"\n"


def _features(schema: Any) -> dict[str, Any]:
    """Returns Hugging Face's description of each column."""
    stored = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return stored.get("info", {}).get("features") or {}


def _tag_names(feature: Any) -> list[str]:
    """Returns the names of a list of `ClassLabel`, which older files write as `[feature]`."""
    inner = feature[0] if isinstance(feature, list) else feature.get("feature")
    return inner.get("names", []) if isinstance(inner, dict) else []


def tag_metadata(schema: Any, columns: Sequence[str]) -> dict[str, str] | None:
    """Returns metadata that has only the tag names of those of `columns` that have any."""
    features = _features(schema).items()
    return _metadata({k: each for k, each in features if k in columns and "O" in _tag_names(each)})


def _metadata(features: dict[str, Any]) -> dict[str, str] | None:
    return {"huggingface": dumps({"info": {"features": features}})} if features else None


def json_values(column: Any) -> list[Any]:
    """Returns a column's values as JSON has them, with dates and decimals as strings."""
    values = column.cast(_in_microseconds(column.type), safe=False).to_pylist()
    return orjson.loads(orjson.dumps(values, _as_json))


def _in_microseconds(type_: Any) -> Any:
    """Returns a type without nanoseconds, which Python's own times cannot hold."""
    if pa.types.is_struct(type_):
        return pa.struct([field.with_type(_in_microseconds(field.type)) for field in type_])
    if pa.types.is_list(type_) or pa.types.is_large_list(type_):
        return pa.large_list(_in_microseconds(type_.value_type))
    if pa.types.is_timestamp(type_):
        return pa.timestamp("us", type_.tz)
    coarser = {pa.time64("ns"): pa.time64("us"), pa.duration("ns"): pa.duration("us")}
    return coarser.get(type_, type_)


def _as_json(value: object) -> object:
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(value).decode()}


def write(
    rows: Iterable[tuple[Fields, Fields]], out: IO[bytes], value_fields: Mapping[str, type]
) -> None:
    """Writes records, each of which is given with the fields that it was read from.

    They wait on disk until the type of each column is known. One of mixed types holds JSON.
    """
    seen: defaultdict[str, set[Any]] = defaultdict(set, text={pa.string()})
    features, groups, rows = dict[str, Any](), 0, iter(rows)
    with tempfile.TemporaryFile() as waiting:
        while group := list(islice(rows, _ROW_GROUP)):
            columns: dict[str, Any] = {}
            for key in dict.fromkeys(key for record, _ in group for key in record):
                if original := _original_column(key, group, features):
                    columns[key] = original
                    seen[key].add(original.type)
                else:
                    columns[key] = [record.get(key) for record, _ in group]
                    seen[key].update(map(_arrow_type, columns[key]))
            pickle.dump((len(group), columns), waiting)
            groups += 1
        types = {key: _common_type(met) for key, met in seen.items()}
        entity = {name: _ARROW_TYPES[t] for name, t in {**_ENTITY_FIELDS, **value_fields}.items()}
        types["entities"] = pa.list_(pa.struct(entity))
        schema = pa.schema({k: t or pa.string() for k, t in types.items()}, _metadata(features))
        waiting.seek(0)
        with pq.ParquetWriter(out, schema) as writer:
            for length, columns in (pickle.load(waiting) for _ in range(groups)):
                arrays = [_array(k, columns.get(k, [None] * length), t) for k, t in types.items()]
                writer.write_table(pa.table(arrays, schema=schema))


def _original_column(key: str, group: list[tuple[Fields, Fields]], features: dict[str, Any]) -> Any:
    """Returns the input's typed column if `key` holds it unchanged, and adds it to `features`."""
    name = key if key in group[0][1] else key.removeprefix(ORIGINAL)
    unchanged = [
        read
        for record, read in group
        if isinstance(read, ParquetRecord) and name in read
        if record.get(key) is read[name] or (key == "text" and read[name] is None)
    ]
    if len(unchanged) < len(group) or key == "entities":
        return None
    runs = [list(run) for _, run in groupby(unchanged, lambda read: id(read.batch))]
    parts = [run[0].batch[name].take([read.index for read in run]) for run in runs]
    described = [_features(run[0].batch.schema).get(name) for run in runs]
    feature = features.setdefault(key, described[0]) if described[0] else None
    # Another file may have another type there, or other names for its tag numbers.
    is_alike = len({part.type for part in parts}) == 1 and all(d == feature for d in described)
    is_usable = key != "text" or parts[0].type in (pa.string(), pa.large_string())
    return pa.chunked_array(parts) if is_alike and is_usable else None


def _arrow_type(value: Any) -> Any:
    """Returns the type of a JSON value, or None for an object and for a list of mixed types."""
    if isinstance(value, list | tuple):
        inner = _common_type(set(map(_arrow_type, value)))
        return inner and pa.list_(inner)
    if value is None:
        return pa.null()
    return None if type(value) is int and abs(value) >= 2**63 else _ARROW_TYPES.get(type(value))


def _common_type(types: set[Any]) -> Any:
    """Returns a type that can hold values of all `types`, or None if there is none."""
    if len(types) < 2 or None in types:
        return None if None in types else next(iter(types), pa.null())
    try:
        schemas = [pa.schema({"": each}) for each in types]
        return pa.unify_schemas(schemas, promote_options="permissive")[0].type
    except pa.ArrowException:
        return None


def _array(key: str, values: Any, type_: Any) -> Any:
    if type_ is None:
        plain = values if isinstance(values, list) else json_values(values)
        return pa.array([None if each is None else dumps(each) for each in plain], pa.string())
    try:
        return pa.array(values, type_) if isinstance(values, list) else values.cast(type_)
    except pa.ArrowException:
        message = f"the values of {key!r} do not fit one Parquet column. Write JSON Lines instead."
        raise DataError(message) from None
