"""Trains the bundled model: on everything, and then on the labelled sentences alone."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import typer

from recipe.names import Names
from recipe.records import Record, labelled, load, save

LICENCE = "CC-BY-SA-4.0"


def _train(*arguments: object) -> None:
    command = [sys.executable, "-m", "vnner", "train", "--overwrite", f"--licence={LICENCE}"]
    subprocess.run([*command, *map(str, arguments)], check=True)


def main(data: Path, taught: Path, vectors: Path, work: Path, output: Path) -> None:
    """`taught` is Wikipedia as the teacher labelled it."""
    chance = random.Random(0)
    names = Names(data / "names", chance)
    gold = [{"text": r["text"], "label": r["label"]} for r in labelled(data, "train")]

    def swapped(share: float) -> list[Record]:
        copies = ((record, names.swapped(record)) for record in gold if chance.random() < share)
        return [copy for record, copy in copies if copy["text"] != record["text"]]

    save(labelled(data, "dev"), work / "dev.jsonl")
    save(load(taught) + gold + swapped(0.8), work / "everything.jsonl")
    save(gold + swapped(0.3), work / "labelled.jsonl")

    common = ["--dev", work / "dev.jsonl", "--unlabelled=keep", "--noise=0.35"]
    sizes = ["--hidden-size=128", "--word-size=64", "--max-words=16000"]
    first = ["--vectors", vectors, "--epochs=12", "--batch-units=8192", *sizes]
    _train(work / "everything.jsonl", "-o", work / "first", *first, *common)
    second = ["--init", work / "first", "--epochs=4", "--learning-rate=0.002", "--max-words=1"]
    _train(work / "labelled.jsonl", "-o", work / "second", *second, *common)
    shutil.copytree(work / "second", output, dirs_exist_ok=True)


if __name__ == "__main__":
    typer.run(main)
