"""Scores a model from raw text, by source and by type, for the model card."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import vnner
from benchmarks.table import heading, row
from recipe.records import HERE, Record, load, save
from vnner.text.normal import unaccented


def _retyped(records: list[Record], retype: Callable[[str], str]) -> list[Record]:
    texts = ((record, retype(record["text"])) for record in records)
    return [r | {"text": text} for r, text in texts if len(text) == len(r["text"])]


def main(data: Path, model: str = "general", split: str = "test") -> None:
    public = load(data / "general" / f"{split}.jsonl")
    sets: dict[str, list[Record]] = defaultdict(list, {split: public})
    for record in public:
        sets[f"{split}, {record['id'].split('/')[0]}"].append(record)
    files = sorted((HERE / "written").glob("dev-*.jsonl"))
    sets["written dev"] = load(*files)
    sets |= {f"written dev, {file.stem.removeprefix('dev-')}": load(file) for file in files}
    for name in (split, "written dev"):
        sets[f"{name}, lower-cased"] = _retyped(sets[name], str.lower)
        sets[f"{name}, without accents"] = _retyped(sets[name], unaccented)

    tagger = vnner.load(model)
    heading("Set", "Sentences", "Micro F1", *tagger.labels)
    with TemporaryDirectory() as scratch:
        for name, records in sorted(sets.items()):
            save(records, file := Path(scratch, "gold.jsonl"))
            result = vnner.evaluate(file, tagger, options=vnner.ReadOptions(unlabelled="keep"))
            scores = [result.micro, *(result.types[label] for label in tagger.labels)]
            row(name, len(records), *(f"{100 * each.f1:.1f}" for each in scores))


if __name__ == "__main__":
    typer.run(main)
