"""Writes `real/` in the data folder: the labels of `labels/real/` with their text."""

from pathlib import Path

import typer

from recipe.public import with_text
from recipe.records import HERE, load, save
from recipe.sources import read_source


def main(data: Path) -> None:
    sets = {file.name: load(file) for file in (HERE / "labels" / "real").glob("*.jsonl")}
    ids = {record["id"] for records in sets.values() for record in records}
    documents = {
        (document.id, document.reserved): document.text
        for source in {id.partition("/")[0] for id in ids}
        for document in read_source(data, source)
        if document.id in ids
    }
    for name, records in sets.items():
        # Dev and test sets may use only reserved documents, and training sets only the others.
        keys = [(record["id"], not name.startswith("train")) for record in records]
        if missing := set(keys) - documents.keys():
            raise SystemExit(f"{min(missing)[0]} is missing for {name}. Check its source's commit.")
        save(map(with_text, records, map(documents.__getitem__, keys)), data / "real" / name)


if __name__ == "__main__":
    typer.run(main)
