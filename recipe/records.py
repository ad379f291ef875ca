"""Reads, writes and edits records: JSON Lines of {"text", "label": [[start, end, type]]}."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from vnner.files import atomic_text
from vnner.text.sentences import sentence_starts

Record = dict[str, Any]

HERE = Path(__file__).parent
NAMES = ("PER", "ORG", "LOC")
PATTERNS = ("DATE", "TIME", "MONEY", "PHONE", "EMAIL", "URL", "ID", "DOC", "HOUSE")
LABELS = tuple(sorted(NAMES + PATTERNS))  # A model numbers its types in this order.


def load(*paths: Path) -> list[Record]:
    records: list[Record] = []
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            records += map(json.loads, lines)
    return records


def save(records: Iterable[Record], path: Path) -> None:
    with atomic_text(path) as out:
        out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def rewrite(record: Record, change: Callable[[str, str | None], str]) -> Record:
    """Applies `change(text, type)` to each entity, and with no type to the text between them."""
    text, done, spans = "", 0, []
    for start, end, label in sorted(record["label"]):
        text += change(record["text"][done:start], None)
        mention = change(record["text"][start:end], label)
        spans.append([len(text), len(text) + len(mention), label])
        text, done = text + mention, end
    return record | {"text": text + change(record["text"][done:], None), "label": spans}


def join(records: Iterable[Record], separator: str) -> Record:
    """Concatenates the records' texts, and shifts the offsets of their entities to match."""
    text, spans = "", []
    for record in records:
        spans += [[len(text) + a, len(text) + b, label] for a, b, label in record["label"]]
        text += record["text"] + separator
    return {"text": text.removesuffix(separator), "label": spans}


def sentences(record: Record, paragraphs: bool = False) -> Iterator[Record]:
    """Splits a record into sentences as the tagger does, but never inside an entity."""
    text, spans = record["text"], record.get("label", [])
    starts = sentence_starts(text, paragraphs=paragraphs)
    cuts = {cut for cut in starts if not any(a < cut < b for a, b, _ in spans)}
    for start, stop in pairwise(sorted({0, *cuts, len(text)})):
        if any(map(str.isalnum, sentence := text[start:stop].rstrip())):
            own = [[a - start, b - start, label] for a, b, label in spans if start <= a < stop]
            yield record | {"text": sentence, "label": own}
