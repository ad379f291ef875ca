"""The labelled training text, fit for a model to learn from."""

import random
from collections.abc import Container, Iterable
from pathlib import Path

from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.records import HERE, PATTERNS, Record, load, rewritten
from recipe.sources import SOURCES
from vnner import Tagger

KINDS = ("news", "papers", "listings", "comments", "forums", "contacts", "scans", "recent")


def real_text(
    data: Path, chance: random.Random, kinds: Iterable[str] = KINDS, famous: Container[str] = ()
) -> list[Record]:
    """With all twelve types. Private people get other names and numbers at each call."""
    records = load(*(data / f"real/train-{kind}.jsonl" for kind in kinds))
    return disguised(data, records, chance, famous)


def disguised(
    data: Path, records: list[Record], chance: random.Random, famous: Container[str] = ()
) -> list[Record]:
    """`famous` has, in lower case, the names that stay since public text has them too."""
    pseudonyms = Pseudonyms(Names(data / "names", chance), chance)

    def disguise(text: str, label: str | None) -> str:
        stays = label == "PER" and text.lower() in famous
        return text if stays else pseudonyms.for_mention(text, label)

    return [
        rewritten(record, disguise) if SOURCES[record["id"].partition("/")[0]].personal else record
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
