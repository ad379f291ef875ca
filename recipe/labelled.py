"""The labelled training text, fit for a model to learn from."""

import random
from collections.abc import Iterable
from pathlib import Path

from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.records import HERE, PATTERNS, Record, load, rewritten
from recipe.sources import SOURCES
from vnner import Tagger

KINDS = ("news", "papers", "listings", "comments", "forums", "contacts", "scans", "recent")


def real_text(data: Path, chance: random.Random, kinds: Iterable[str] = KINDS) -> list[Record]:
    """With all twelve types. Private people get other names and numbers at each call."""
    return disguised(data, load(*(data / f"real/train-{kind}.jsonl" for kind in kinds)), chance)


def disguised(data: Path, records: list[Record], chance: random.Random) -> list[Record]:
    pseudonyms = Pseudonyms(Names(data / "names", chance), chance)
    return [
        rewritten(record, pseudonyms.for_mention)
        if SOURCES[record["id"].partition("/")[0]].personal
        else record
        for record in records
    ]


def written_text() -> list[Record]:
    """Fiction with all twelve types, of the kinds that are too private to be found in public."""
    return load(*sorted((HERE / "written" / "all-types").glob("*.jsonl")))


def public_sentences(data: Path, tagger: Tagger) -> list[Record]:
    return _completed(load(data / "general" / "train.jsonl"), tagger)


def written_sentences(tagger: Tagger) -> list[Record]:
    return _completed(load(*sorted((HERE / "written").glob("train-*.jsonl"))), tagger)


def _completed(records: list[Record], tagger: Tagger) -> list[Record]:
    """Only names are labelled in these, so `tagger` adds the nine other types between them."""
    for record, tagged in zip(records, tagger.tag_many(r["text"] for r in records), strict=True):
        record["label"] += [
            [start, end, label]
            for start, end, label, _, _ in tagged.entities
            if label in PATTERNS and all(end <= a or b <= start for a, b, _ in record["label"])
        ]
    return records
