"""Joins the offsets in `labels/real/` to their documents, giving `real/` in the data folder."""

from pathlib import Path

import typer

from recipe.records import HERE, load, save
from recipe.sources import read_source
from recipe.texts import joined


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
        # Reserved documents measure a model, and only the others train one.
        keys = [(record["id"], not name.startswith("train")) for record in records]
        if missing := set(keys) - documents.keys():
            raise SystemExit(f"{min(missing)[0]} is not for {name}. See the source's commit.")
        save(map(joined, records, map(documents.__getitem__, keys)), data / "real" / name)


if __name__ == "__main__":
    typer.run(main)
