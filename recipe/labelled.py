"""Loads the labelled training text, with the details of private people pseudonymised."""

import random
from collections.abc import Container, Iterable
from pathlib import Path

from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.records import HERE, PATTERNS, Record, load, rewrite
from recipe.sources import source_of
from vnner import Tagger

TRAINING_GENRES = sorted(
    file.stem.removeprefix("train-") for file in HERE.glob("labels/real/train-*")
)


def real_text(
    data: Path,
    rng: random.Random,
    genres: Iterable[str] = TRAINING_GENRES,
    public_names: Container[str] = (),
) -> list[Record]:
    """Returns real text with all twelve types. Each call draws new pseudonyms."""
    records = load(*(data / f"real/train-{genre}.jsonl" for genre in genres))
    return pseudonymise(data, records, rng, public_names)


def pseudonymise(
    data: Path, records: list[Record], rng: random.Random, public_names: Container[str] = ()
) -> list[Record]:
    """Replaces the personal details in personal sources, apart from lower-cased `public_names`."""
    pseudonyms = Pseudonyms(Names(data / "names", rng), rng)

    def replace(text: str, label: str | None) -> str:
        is_public = label == "PER" and text.lower() in public_names
        return text if is_public else pseudonyms.for_mention(text, label)

    return [rewrite(each, replace) if source_of(each["id"]).personal else each for each in records]


def written_text() -> list[Record]:
    """Returns invented records with all twelve types, of genres that are too private to crawl."""
    return load(*sorted((HERE / "written" / "all-types").glob("*.jsonl")))


def public_sentences(data: Path, tagger: Tagger) -> list[Record]:
    return _add_other_types(load(data / "general" / "train.jsonl"), tagger)


def written_sentences(tagger: Tagger) -> list[Record]:
    return _add_other_types(load(*sorted((HERE / "written").glob("train-*.jsonl"))), tagger)


def _add_other_types(records: list[Record], tagger: Tagger) -> list[Record]:
    """Adds `tagger`'s nine other types to records in which only names are labelled."""
    for record, tagged in zip(records, tagger.tag_many(r["text"] for r in records), strict=True):
        record["label"] += [
            [start, end, label]
            for start, end, label, _, _ in tagged.entities
            if label in PATTERNS and all(end <= a or b <= start for a, b, _ in record["label"])
        ]
    return records
