"""Scores a model from raw text on each kind of real text, for the model card."""

from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import vnner
from benchmarks.table import heading, row
from recipe.records import Record, load, save

NAMES = ("PER", "ORG", "LOC")
PATTERNS = ("DATE", "TIME", "MONEY", "PHONE", "EMAIL", "URL", "ID", "DOC", "HOUSE")
KINDS = ("news", "papers", "listings", "comments")


def _lowered(records: list[Record]) -> list[Record]:
    # A letter whose lower case is longer, as İ's is, would shift the offsets.
    return [
        record | {"text": "".join(letter.lower()[0] for letter in record["text"])}
        for record in records
    ]


def _figures(tagger: vnner.Tagger, records: list[Record], types: tuple[str, ...]) -> list[str]:
    """Micro F1 of these types alone, its interval, and the F1 of each name among them."""
    if set(types).isdisjoint(tagger.labels):  # which `evaluate` refuses
        return ["0.0", "", *("" for _ in NAMES)]
    present = {label for record in records for _, _, label in record["label"]}
    others = present.union(tagger.labels).difference(types)
    with TemporaryDirectory() as scratch:
        save(records, gold := Path(scratch, "gold.jsonl"))
        result = vnner.evaluate(
            gold,
            tagger,
            label_map=dict.fromkeys(others, "O"),
            options=vnner.ReadOptions(unlabelled="keep"),
        ).to_dict()
    return [
        f"{100 * result['micro']['f1']:.1f}",
        " to ".join(f"{100 * end:.1f}" for end in result["micro"]["interval"]),
        *(f"{100 * result['types'][name]['f1']:.1f}" if name in types else "" for name in NAMES),
    ]


def main(data: Path, model: str = "general", split: str = "test") -> None:
    """`python -m recipe.real` makes the sets of real text in the data folder."""
    news, papers, listings, comments = (
        load(data / "real" / f"{split}-{kind}.jsonl") for kind in KINDS
    )
    sets = [
        ("News articles", news, NAMES),
        ("News, lower-cased", _lowered(news), NAMES),
        ("Papers", papers, NAMES),
        ("Listings", listings, NAMES),
        ("Papers and listings", papers + listings, NAMES),
        ("Comments", comments, NAMES),
        ("Comments, PER alone", comments, ("PER",)),
        ("All four, the nine other types", news + papers + listings + comments, PATTERNS),
        ("Public sentences", load(data / "general" / f"{split}.jsonl"), NAMES),
    ]
    tagger = vnner.load(model)
    heading("Set", "Entities", "Micro F1", "95% interval", *NAMES)
    for name, records, types in sets:
        entities = sum(label in types for record in records for _, _, label in record["label"])
        row(name, f"{entities:,}", *_figures(tagger, records, types))


if __name__ == "__main__":
    typer.run(main)
