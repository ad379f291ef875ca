"""The labelled training text, fit for a model to learn from."""

import random
from collections.abc import Iterable
from pathlib import Path

from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.records import Record, load, rewritten
from recipe.sources import SOURCES

MAIN_KINDS = ("news", "papers", "listings", "comments")
KINDS = (*MAIN_KINDS, "forums", "contacts", "scans", "recent")


def real_text(data: Path, chance: random.Random, kinds: Iterable[str] = KINDS) -> list[Record]:
    """With all twelve types. Private people get other names and numbers at each call."""
    pseudonyms = Pseudonyms(Names(data / "names", chance), chance)
    return [
        rewritten(record, pseudonyms.for_mention) if is_personal(record) else record
        for record in load(*(data / "real" / f"train-{kind}.jsonl" for kind in kinds))
    ]


def is_personal(record: Record) -> bool:
    return SOURCES[record["id"].partition("/")[0]].personal
