"""Writes `general/` in the data folder: the labels of `labels/` with their public sentences."""

import re
import unicodedata
import zlib
from functools import cache
from pathlib import Path

import typer

from recipe.records import HERE, Record, load, save


@cache
def _read(path: Path) -> str:
    return unicodedata.normalize("NFC", path.read_bytes().decode("utf-8-sig"))


@cache
def _treebank(path: Path) -> dict[str, str]:
    return dict(re.findall(r"# sent_id = (\S+)\s+# text =(.*)", _read(path)))


def with_text(record: Record, source: str) -> Record:
    """Returns a record of `labels/` with its text, which is cut from `source` and checked."""
    text = source[record.get("start", 0) :][: record["length"]]
    if zlib.crc32(text.encode()) != record["crc32"]:
        raise SystemExit(
            f"{record['id']} is not the text that was labelled. Check its source's commit."
        )
    return {"id": record["id"], "text": text, "label": record["label"]}


def _source(data: Path, record: Record) -> str:
    source, _, address = record["id"].partition("/")
    if source == "vtb":
        split, sentence = address.split("/")
        text = _treebank(data / "ud-vtb" / f"vi_vtb-ud-{split}.conllu")[sentence]
    elif source == "ntrex":
        lines = _read(data / "NTREX/NTREX-128/newstest2019-ref.vie.txt").split("\n")
        text = lines[int(address) - 1]
    else:
        article, _, offset = address.rpartition("#")
        text = _read(data / "corpus.viwiki/viwiki" / article)[int(offset) :]
    return text.lstrip()


def main(data: Path) -> None:
    for labels in (HERE / "labels").glob("*.jsonl"):
        records = (with_text(record, _source(data, record)) for record in load(labels))
        save(records, data / "general" / labels.name)


if __name__ == "__main__":
    typer.run(main)
