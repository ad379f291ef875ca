"""Step 3: the bundled model, trained from `base` on everything and then on the labels alone."""

import logging
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

import vnner
from recipe.general.cells import Cells
from recipe.general.noise import as_chat, as_scan
from recipe.labelled import disguised, public_sentences, real_text, written_sentences, written_text
from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.records import Record, load, rewritten, save
from vnner.model.folder import load_model, save_model

LICENCE = "CC-BY-SA-4.0"
_INFORMAL, _OFFICIAL = (
    ("comments", "forums", "listings", "contacts"),
    ("papers", "scans", "contacts"),
)

_train = partial(
    vnner.train,
    overwrite=True,
    licence=LICENCE,
    options=vnner.ReadOptions(unlabelled="keep"),
    threads=1,
    noise=0.3,
    swap=0.15,
    batch_units=2048,
)


def labelled_mix(data: Path, first: vnner.Tagger, chance: random.Random) -> list[Record]:
    """The labelled text, with copies of some of it that are typed otherwise or name others."""
    names = Names(data / "names", chance)
    pseudonyms = Pseudonyms(names, chance)

    def copies(change: Callable[[Record], Record], share: float, of: list[Record]) -> list[Record]:
        changed = ((record, change(record)) for record in of if chance.random() < share)
        return [copy for record, copy in changed if copy["text"] != record["text"]]

    def written() -> list[Record]:
        return [rewritten(record, pseudonyms.for_mention) for record in written_text()]

    real, public = real_text(data, chance), public_sentences(data, first)
    informal = real_text(data, chance, _INFORMAL) + written()
    official = real_text(data, chance, _OFFICIAL) + written()
    return [
        *real,
        *public,
        *written_text(),
        *written(),
        *copies(names.swapped, 0.3, public + written_text()),
        *copies(partial(as_chat, chance=chance), 0.25, informal),
        *copies(partial(as_scan, chance=chance), 0.6, official),
        *copies(partial(as_scan, chance=chance), 0.05, real),
        *Cells(real + written(), chance)(5000),
    ]


def main(data: Path, first: Path, lessons: Path, work: Path, output: Path) -> None:
    """`lessons` is the folder of what the teacher labelled."""
    logging.basicConfig(level="INFO", format="%(message)s")
    chance, tagger = random.Random(0), vnner.load(first)
    taught = disguised(data, load(*sorted(lessons.glob("*.jsonl"))), chance)
    mix = partial(labelled_mix, data, tagger, chance)
    save(taught + written_sentences(tagger) + mix(), everything := work / "everything.jsonl")
    save(mix(), labelled := work / "labelled.jsonl")
    save(load(*sorted(data.glob("real/dev-*"))), dev := work / "dev.jsonl")
    _train(everything, work / "taught", dev=dev, epochs=5, dropout=0.1, max_words=24_000)
    going_on = partial(_train, init=work / "taught", learning_rate=0.001, top_rate=1, max_words=1)
    going_on(labelled, work / "tuned", dev=dev, epochs=2, dropout=0.15)
    save_model(load_model(work / "tuned"), output)


if __name__ == "__main__":
    typer.run(main)
