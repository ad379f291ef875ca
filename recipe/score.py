"""Scores a model on each genre of real text, and prints the tables of the model card."""

import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

import vnner
from benchmarks.table import heading, row
from recipe.records import HERE, LABELS, NAMES, Record, join, load, save
from vnner.masking.passages import Passage

GENRES = sorted(file.stem.removeprefix("dev-") for file in HERE.glob("labels/real/dev-*"))
PERSONAL = ("PER", "PHONE", "EMAIL", "ID", "HOUSE")
_WORD = re.compile(r"\w+")


def _lowered(records: list[Record]) -> list[Record]:
    # A letter whose lower case is longer, as İ's is, would shift the offsets.
    return [
        record | {"text": "".join(letter.lower()[0] for letter in record["text"])}
        for record in records
    ]


def _evaluate(tagger: vnner.Tagger, records: list[Record], types: tuple[str, ...]) -> Record:
    with TemporaryDirectory() as scratch:
        save(records, gold := Path(scratch, "gold.jsonl"))
        options = vnner.ReadOptions(unlabelled="keep")
        return vnner.evaluate(gold, tagger, types=types, options=options).to_dict()


def _count(records: list[Record], types: tuple[str, ...]) -> str:
    return f"{sum(label in types for record in records for *_, label in record['label']):,}"


def _print_scores(
    name: str, tagger: vnner.Tagger, records: list[Record], types: tuple[str, ...] = LABELS
) -> None:
    micro, names = (_evaluate(tagger, records, each)["micro"] for each in (types, NAMES))
    interval = " to ".join(f"{100 * end:.1f}" for end in micro["interval"])
    f1, names_f1 = (f"{100 * each['f1']:.1f}" for each in (micro, names))
    row(name, _count(records, types), f1, interval, names_f1)


def masking_counts(tagger: vnner.Tagger, records: list[Record]) -> Counter[str]:
    """Counts the personal mentions that `mask` hides fully, and the ordinary words it hides."""
    counts: Counter[str] = Counter()
    for record in records:
        text = record["text"]
        hidden, labelled = np.zeros((2, len(text)), bool)
        (replacements,) = vnner.Masker(tagger).replacements([Passage(text)])
        for start, end, _ in replacements:
            hidden[start:end] = True
        shown = ~hidden & np.array([letter.isalnum() for letter in text])
        for start, end, label in record["label"]:
            labelled[start:end] = True
            if label in PERSONAL:
                counts.update(["mentions", label])
                counts.update([] if shown[start:end].any() else ["hidden", f"hidden {label}"])
        for word in (slice(*found.span()) for found in _WORD.finditer(text)):
            if not labelled[word].any():
                counts.update(["words", "lost"] if hidden[word].any() else ["words"])
    return counts


def _masking_row(name: str, counts: Counter[str]) -> None:
    hidden = counts["hidden"] / (counts["mentions"] or np.nan)
    lost = counts["lost"] / counts["words"]
    row(name, f"{counts['mentions']:,}", f"{hidden:.1%}", f"{lost:.1%}")


def main(data: Path, model: str = "general", split: str = "test") -> None:
    """Scores MODEL on the sets that `python -m recipe.real` has written in the data folder."""
    sets = {genre: load(data / "real" / f"{split}-{genre}.jsonl") for genre in GENRES}
    everything = [record for records in sets.values() for record in records]
    tagger = vnner.load(model)
    heading("Set", "Entities", "F1", "95% interval", "F1 of PER, ORG and LOC")
    for genre, records in (sets | {"news, lower-cased": _lowered(sets["news"])}).items():
        _print_scores(genre, tagger, records)
    _print_scores("public sentences", tagger, load(data / "general" / f"{split}.jsonl"), NAMES)

    by_type = _evaluate(tagger, everything, LABELS)["types"]
    heading("", *LABELS)
    row("Entities", *(_count(everything, (label,)) for label in LABELS))
    row("F1", *(f"{100 * by_type[label]['f1']:.1f}" for label in LABELS))

    heading("Masked", "Personal mentions", "Wholly hidden", "Ordinary words lost")
    counts = {genre: masking_counts(tagger, records) for genre, records in sets.items()}
    total = sum(counts.values(), Counter[str]())
    for name, own in (counts | {"all": total}).items():
        _masking_row(name, own)
    _masking_row("all, as one document", masking_counts(tagger, [join(everything, "\n\n")]))
    for label in PERSONAL:
        row(label, f"{total[label]:,}", f"{total[f'hidden {label}'] / total[label]:.1%}", "")


if __name__ == "__main__":
    typer.run(main)
