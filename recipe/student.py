"""Trains the bundled model: on everything, and then on the labelled sentences alone."""

import logging
import random
from functools import partial
from pathlib import Path
from typing import Any

import typer

import vnner
from recipe.names import Names
from recipe.records import Record, labelled, load, save
from vnner.model.folder import load_model, save_model

LICENCE = "CC-BY-SA-4.0"


_train = partial(
    vnner.train,
    overwrite=True,
    licence=LICENCE,
    options=vnner.ReadOptions(unlabelled="keep"),
    noise=0.35,
)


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

    logging.basicConfig(level="INFO", format="%(message)s")
    dev, first = work / "dev.jsonl", work / "first"
    shape: dict[str, Any] = {
        "lexicon": False,
        "hidden_size": 128,
        "word_size": 64,
        "max_words": 16_000,
    }
    _train(
        work / "everything.jsonl",
        first,
        dev=dev,
        vectors=vectors,
        epochs=12,
        batch_units=8192,
        **shape,
    )
    _train(
        work / "labelled.jsonl",
        work / "second",
        dev=dev,
        init=first,
        epochs=4,
        learning_rate=0.002,
        max_words=1,
    )
    save_model(load_model(work / "second"), output)


if __name__ == "__main__":
    typer.run(main)
