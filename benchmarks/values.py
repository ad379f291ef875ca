"""Scores `--values` against the labels in `recipe/labels/values/`.

Run `python -m recipe.real DATA` first, and then `python -m benchmarks.values DATA`.
"""

import zlib
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Annotated

import openpyxl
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
    """Returns the records of a set of real text, with the values of their gold entities."""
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
    """Prints B-cubed scores over all mentions. A mention without a value is its own group."""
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


def labelled_addresses(data: Path, split: str) -> list[Record]:
    labels = _labels(split, "addresses")
    sources = {record["id"].partition("/")[0] for record in labels}
    texts = {text.id: text.text for name in sources for text in read_source(data, name)}
    return [with_text(record, texts[record["id"]]) for record in labels]


def mistyped_addresses(data: Path) -> list[Record]:
    """Reads addresses with typing errors, and their collectors' labels, for testing only."""
    book = openpyxl.load_workbook(data / "ToanVuong-Address-Parsing/Group_22.xlsx", read_only=True)
    heading, *rows = book.worksheets[1].values
    columns = [heading.index(name) for name in ("text", "ward", "district", "province")]
    cells = ([str(row[column] or "") for column in columns] for row in rows)
    return [{"text": text, "label": levels} for text, *levels in cells]


def score_addresses(name: str, records: list[Record], errors: bool) -> None:
    """Prints the share of right addresses: those with each gold level, and no smaller one."""
    tagged = vnner.load(values=True, threads=1).tag_many(record["text"] for record in records)
    counts: Counter[str] = Counter()
    for record, document in zip(records, tagged, strict=True):
        found = finest_address(document)
        gold = [search_key(level).lstrip("0") for level in record["label"]]
        finest = next((n for n, level in enumerate(gold) if level), 3)
        pairs = [(own, level) for own, level in zip(found, gold, strict=True) if level]
        if any(found[:finest]) or any(own and own != level for own, level in pairs):
            verdict = "wrong"
        else:
            verdict = "right" if all(own for own, _ in pairs) else "incomplete"
        counts[verdict] += 1
        if errors and verdict != "right":
            print(f"  {verdict}: {document.text[-70:]!r}: {found}")
    shares = ", ".join(f"{n / len(records):.1%} {key}" for key, n in counts.most_common())
    print(f"{len(records)} {name}: {shares}")


def finest_address(document: Document) -> list[str]:
    """Returns the search keys of the smallest unit found: ward, district and province."""
    places = [fields for fields in (document.values or {}).values() if "code" in fields]
    if not places:
        return ["", "", ""]
    finest = max(places, key=lambda fields: len(fields["code"]))
    *lower, province = (search_key(split_kind(name)[1]) for name in finest["value"].split(", "))
    wards = [] if len(finest["code"]) == 5 else [""]
    return [*[*wards, *lower, "", ""][:2], province]


def main(
    data: Path,
    split: str = "test",
    errors: Annotated[bool, typer.Option(help="Print each mistake.")] = False,
) -> None:
    score_mentions(data, split, errors)
    score_people(data, split, errors)
    score_addresses("addresses", labelled_addresses(data, split), errors)
    if split == "test":
        score_addresses("mistyped addresses", mistyped_addresses(data), errors)


if __name__ == "__main__":
    typer.run(main)
