"""The recipe's one file format: JSON Lines of {"text", "label": [[start, end, type]]}."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from vnner.files import atomic_text

Record = dict[str, Any]

HERE = Path(__file__).parent


def load(*paths: Path) -> list[Record]:
    records: list[Record] = []
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            records += map(json.loads, lines)
    return records


def save(records: Iterable[Record], path: Path) -> None:
    with atomic_text(path) as out:
        out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def written(split: str) -> list[Record]:
    return load(*sorted((HERE / "written").glob(f"{split}-*.jsonl")))


def labelled(data: Path, split: str) -> list[Record]:
    """The labelled sentences of a split: those from public text, then those written for it."""
    return load(data / "general" / f"{split}.jsonl") + written(split)
