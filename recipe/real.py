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
        document.id: document.text
        for source in {id.partition("/")[0] for id in ids}
        for document in read_source(data, source)
        if document.reserved and document.id in ids
    }
    if missing := ids - documents.keys():
        raise SystemExit(f"{min(missing)} is not a reserved document. See the source's commit.")
    for name, records in sets.items():
        save((joined(record, documents[record["id"]]) for record in records), data / "real" / name)


if __name__ == "__main__":
    typer.run(main)
