"""Scores `--values` against the labels in `recipe/labels/values/`.

Run `python -m recipe.real DATA` first, and then `python -m benchmarks.values DATA`.
"""

import random
import zlib
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

import vnner
from recipe.public import with_text
from recipe.records import HERE, LABELS, Record, load
from recipe.sources import read_source
from vnner.document import Document, Entity
from vnner.values.fields import add_values
from vnner.values.units import search_key, split_kind


def _labels(split: str, name: str) -> list[Record]:
    return load(HERE / "labels" / "values" / f"{split}-{name}.jsonl")


@cache
def _with_values(data: Path, name: str) -> list[Document]:
    """The records of a set of real text, with the values of their gold entities."""
    documents = [
        Document(r["text"], [Entity(a, b, kind, r["text"][a:b]) for a, b, kind in r["label"]])
        for r in load(data / "real" / f"{name}.jsonl")
    ]
    return list(add_values(documents, LABELS))


def score_mentions(data: Path, split: str, errors: bool) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for gold in _labels(split, "mentions"):
        document = _with_values(data, gold["set"])[gold["record"]]
        start, end, label = gold["span"]
        entity = Entity(start, end, label, document.text[start:end])
        value = (document.values or {}).get(entity, {}).get("value")
        if value and label == "PHONE":  # The labels hold 12 bits of a hash, and no one's number.
            value = f"{zlib.crc32(value.encode()) % 4096:03x}"
        for kind in (label, "all"):
            counts[kind, "mentions"] += 1
            counts[kind, "definite"] += gold["value"] is not None
            counts[kind, "given"] += value is not None
            counts[kind, "right"] += value is not None and value == gold["value"]
        if errors and value != gold["value"]:
            print(f"  {entity.text!r}: {value}, and not {gold['value']}")
    for kind in sorted({kind for kind, _ in counts}):
        names = ("mentions", "definite", "given", "right")
        mentions, definite, given, right = (counts[kind, name] for name in names)
        print(
            f"{kind}: {mentions} mentions, {definite} with a definite value. "
            f"{given / mentions:.1%} get a value, and {right / given:.1%} of those are right."
        )


def score_people(data: Path, split: str, errors: bool) -> None:
    """B-cubed over all mentions. A mention without a value is a group by itself."""
    precisions, recalls = [], []
    for gold in _labels(split, "people"):
        document = _with_values(data, gold["set"])[gold["record"]]
        people = [entity for entity in document.entities if entity.label == "PER"]
        groups = [(document.values or {}).get(each, {}).get("value", each) for each in people]
        pairs = list(zip(groups, gold["people"], strict=True))
        for entity, (group, person) in zip(people, pairs, strict=True):
            precisions.append(pairs.count((group, person)) / groups.count(group))
            recalls.append(pairs.count((group, person)) / gold["people"].count(person))
            if errors and min(precisions[-1], recalls[-1]) < 1:
                print(f"  {entity.text!r}: {group if isinstance(group, str) else None}")
    precision, recall = (sum(scores) / len(scores) for scores in (precisions, recalls))
    f1 = 2 * precision * recall / (precision + recall)
    print(f"People: {len(recalls)} mentions, P {precision:.1%}, R {recall:.1%}, F1 {f1:.1%}")


def score_addresses(data: Path, split: str, errors: bool) -> None:
    """An address is right if it has each level of the label, and no smaller one."""
    labels = _labels(split, "addresses")
    sources = {record["id"].partition("/")[0] for record in labels}
    texts = {text.id: text.text for name in sources for text in read_source(data, name)}
    records = [with_text(record, texts[record["id"]]) for record in labels]
    tagger, chance = vnner.load(values=True, threads=1), random.Random(0)
    for name, mistype in (("as written", False), ("with added typing errors", True)):
        written = [_mistyped(r["text"], chance) if mistype else r["text"] for r in records]
        counts: Counter[str] = Counter()
        for record, document in zip(records, tagger.tag_many(written), strict=True):
            found, gold = finest_address(document), [*map(search_key, record["label"])]
            finest = next((n for n, level in enumerate(gold) if level), 3)
            is_wrong = any(found[:finest]) or any(
                own and level and own != level for own, level in zip(found, gold, strict=True)
            )
            lacks = any(level and not own for own, level in zip(found, gold, strict=True))
            verdict = "wrong" if is_wrong else "incomplete" if lacks else "right"
            counts[verdict] += 1
            if errors and verdict != "right":
                print(f"  {verdict}: {document.text[-70:]!r}: {found}")
        shares = ", ".join(f"{n / len(records):.1%} {key}" for key, n in counts.most_common())
        print(f"{len(records)} addresses, {name}: {shares}")


def finest_address(document: Document) -> list[str]:
    """The search keys of the ward, the district and the province of the smallest unit found."""
    places = [fields for fields in (document.values or {}).values() if "code" in fields]
    if not places:
        return ["", "", ""]
    finest = max(places, key=lambda fields: len(fields["code"]))
    *lower, province = (search_key(split_kind(name)[1]) for name in finest["value"].split(", "))
    wards = [] if len(finest["code"]) == 5 else [""]
    return [*[*wards, *lower, "", ""][:2], province]


def _mistyped(text: str, chance: random.Random) -> str:
    """The text with two characters of its last 45 dropped, added or changed."""
    for _ in range(2):
        places = [n for n in range(len(text))[-45:] if not text[n].isdigit()]
        place, letter = chance.choice(places), chance.choice("abcdghiklmnopqrstuvxy")
        text = text[:place] + chance.choice(["", letter, letter + text[place]]) + text[place + 1 :]
    return text


def main(
    data: Path,
    split: str = "test",
    errors: Annotated[bool, typer.Option(help="Print each mistake.")] = False,
) -> None:
    for score in (score_mentions, score_people, score_addresses):
        score(data, split, errors)


if __name__ == "__main__":
    typer.run(main)
