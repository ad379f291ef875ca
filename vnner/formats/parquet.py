"""Parquet, which is read as JSON Lines and written from the same records."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, Any

import orjson

from vnner.errors import missing_extra
from vnner.formats.records.fields import dumps

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise missing_extra("parquet") from None

_PLAIN = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
_ENTITY = {"start": int, "end": int, "label": str, "text": str, "score": float}
_ENTITIES = pa.list_(pa.struct({name: _PLAIN[plain] for name, plain in _ENTITY.items()}))


def json_lines(raw: IO[bytes]) -> tuple[Iterator[bytes], tuple[str, ...]]:
    """The rows, and the names that Hugging Face stores for the numbers in `ner_tags`."""
    file = pq.ParquetFile(raw)
    stored = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
    feature = stored.get("info", {}).get("features", {}).get("ner_tags", {})
    labels = tuple(feature["feature"].get("names", ()) if "feature" in feature else ())
    batches = (batch.to_pylist() for batch in file.iter_batches(64, use_threads=False))
    return (b"".join(orjson.dumps(r, str) + b"\n" for r in rows) for rows in batches), labels


def write(records: Iterable[Mapping[str, Any]], out: IO[bytes]) -> None:
    """Records wait on disk until each field's type is known. One of mixed types becomes JSON."""
    seen: defaultdict[str, set[Any]] = defaultdict(set, text={pa.string()})
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as waiting:
        for record in records:
            waiting.write(dumps(record) + "\n")
            for key, value in record.items():
                seen[key].update(_types(value))
        types = {key: met.pop() if len(met) == 1 else None for key, met in seen.items()}
        types["entities"] = _ENTITIES
        schema = pa.schema({key: type_ or pa.string() for key, type_ in types.items()})
        waiting.seek(0)
        with pq.ParquetWriter(out, schema) as writer:
            while rows := [json.loads(line) for line in islice(waiting, 10_000)]:
                columns = {
                    key: [v if (v := row.get(key)) is None or type_ else dumps(v) for row in rows]
                    for key, type_ in types.items()
                }
                writer.write_table(pa.table(columns, schema))


def _types(value: Any) -> set[Any]:
    """None stands for what has no plain type. A null or an empty list fits any."""
    if isinstance(value, list | tuple):
        return {type_ and pa.list_(type_) for each in value for type_ in _types(each)}
    too_large = type(value) is int and abs(value) >= 2**63
    return set() if value is None else {None if too_large else _PLAIN.get(type(value))}
