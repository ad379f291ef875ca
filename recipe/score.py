"""Scores a model from raw text on each kind of real text, for the model card."""

import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

import vnner
from benchmarks.table import heading, row
from recipe.labelled import KINDS
from recipe.records import LABELS, NAMES, PATTERNS, Record, load, save
from vnner.masking.passages import Passage

PERSONAL = ("PER", "PHONE", "EMAIL", "ID", "HOUSE")
_WORD = re.compile(r"\w+")


def _lowered(records: list[Record]) -> list[Record]:
    # A letter whose lower case is longer, as İ's is, would shift the offsets.
    return [
        record | {"text": "".join(letter.lower()[0] for letter in record["text"])}
        for record in records
    ]


def _joined(records: list[Record]) -> Record:
    text, spans = "", []
    for record in records:
        spans += [
            [len(text) + start, len(text) + end, label] for start, end, label in record["label"]
        ]
        text += record["text"] + "\n\n"
    return {"text": text, "label": spans}


def _figures(tagger: vnner.Tagger, records: list[Record], types: tuple[str, ...]) -> list[str]:
    """The count of these types, their micro F1, its interval, and each name's F1."""
    with TemporaryDirectory() as scratch:
        save(records, gold := Path(scratch, "gold.jsonl"))
        options = vnner.ReadOptions(unlabelled="keep")
        result = vnner.evaluate(gold, tagger, types=types, options=options).to_dict()
    named = {name: own["f1"] for name, own in result["types"].items() if len(types) > 1}
    return [
        f"{sum(label in types for record in records for *_, label in record['label']):,}",
        f"{100 * result['micro']['f1']:.1f}",
        " to ".join(f"{100 * end:.1f}" for end in result["micro"]["interval"]),
        *(f"{100 * named[name]:.1f}" if name in named else "" for name in NAMES),
    ]


def masking_counts(tagger: vnner.Tagger, records: list[Record]) -> Counter[str]:
    """Of personal mentions and those wholly hidden, and of ordinary words and those lost."""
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
    hidden, lost = counts["hidden"] / counts["mentions"], counts["lost"] / counts["words"]
    row(name, f"{counts['mentions']:,}", f"{hidden:.1%}", f"{lost:.1%}")


def main(data: Path, model: str = "general", split: str = "test") -> None:
    """`python -m recipe.real` makes the sets of real text in the data folder."""
    sets = {kind: load(data / "real" / f"{split}-{kind}.jsonl") for kind in KINDS}
    everything = [record for records in sets.values() for record in records]
    tagger = vnner.load(model)
    heading("Set", "Entities", "Micro F1", "95% interval", *NAMES)
    for name, records, types in [
        *((kind, records, NAMES) for kind, records in sets.items()),
        ("news, lower-cased", _lowered(sets["news"]), NAMES),
        ("papers and listings", sets["papers"] + sets["listings"], NAMES),
        ("public sentences", load(data / "general" / f"{split}.jsonl"), NAMES),
        ("all eight, the nine other types", everything, PATTERNS),
        *((f"all eight, {label}", everything, (label,)) for label in LABELS),
    ]:
        row(name, *_figures(tagger, records, types))

    heading("Masked", "Personal mentions", "Wholly hidden", "Ordinary words lost")
    counts = {kind: masking_counts(tagger, records) for kind, records in sets.items()}
    total = sum(counts.values(), Counter[str]())
    for name, own in (counts | {"all": total}).items():
        _masking_row(name, own)
    _masking_row("all, as one document", masking_counts(tagger, [_joined(everything)]))
    for label in PERSONAL:
        row(label, f"{total[label]:,}", f"{total[f'hidden {label}'] / total[label]:.1%}", "")


if __name__ == "__main__":
    typer.run(main)
