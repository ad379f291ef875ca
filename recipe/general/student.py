"""Step 3: the bundled model, trained from `base` on everything and then on the labels alone."""

import logging
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

import vnner
from recipe.general.cells import Cells
from recipe.general.contacts import Contacts
from recipe.general.noise import as_chat, as_scan
from recipe.labelled import disguised, public_sentences, real_text, written_sentences, written_text
from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.records import Record, load, rewritten, save
from recipe.sources import SOURCES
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
    flat=True,
    noise=0.3,
    swap=0.15,
    batch_units=2048,
)


def _people_in_public_text(records: list[Record]) -> list[str]:
    names = {
        record["text"][start:end]
        for record in records
        if not SOURCES[record["id"].partition("/")[0]].personal
        for start, end, label in record["label"]
        if label == "PER"
    }
    return sorted(names)


def labelled_mix(
    data: Path, first: vnner.Tagger, people: list[str], chance: random.Random
) -> list[Record]:
    """The labelled text, with copies of some of it that are typed otherwise or name others."""
    names = Names(data / "names", chance)
    pseudonyms = Pseudonyms(names, chance)

    def copies(change: Callable[[Record], Record], share: float, of: list[Record]) -> list[Record]:
        changed = ((record, change(record)) for record in of if chance.random() < share)
        return [copy for record, copy in changed if copy["text"] != record["text"]]

    def written() -> list[Record]:
        return [rewritten(record, pseudonyms.for_mention) for record in written_text()]

    def another_person(text: str, label: str | None) -> str:
        name = chance.choice([chance.choice(people), names.invented(chance.randint(1, 3))])
        return text if label != "PER" else name.lower() if chance.random() < 0.7 else name

    real = real_text(data, chance, famous=set(map(str.lower, people)))
    public = public_sentences(data, first)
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
        *copies(partial(rewritten, rewrite=another_person), 0.5, informal),
        *copies(Contacts(names, chance).replaced, 0.6, informal),
        *Cells(real + written(), chance)(5000),
    ]


def main(data: Path, first: Path, lessons: Path, work: Path, output: Path) -> None:
    """`lessons` is the folder of what the teacher labelled."""
    logging.basicConfig(level="INFO", format="%(message)s")
    chance, tagger = random.Random(0), vnner.load(first)
    taught = load(*sorted(lessons.glob("*.jsonl")))
    people = _people_in_public_text(taught)
    taught = disguised(data, taught, chance, set(map(str.lower, people)))
    mix = partial(labelled_mix, data, tagger, people, chance)
    save(taught + written_sentences(tagger) + mix(), everything := work / "everything.jsonl")
    save(mix(), labelled := work / "labelled.jsonl")
    save(load(*sorted(data.glob("real/dev-*"))), dev := work / "dev.jsonl")
    _train(everything, work / "taught", dev=dev, epochs=8, dropout=0.1, max_words=24_000)
    going_on = partial(
        _train, init=work / "taught", rehearsal=0, learning_rate=0.001, top_rate=1, max_words=1
    )
    going_on(labelled, work / "tuned", dev=dev, epochs=2, dropout=0.15)
    save_model(load_model(work / "tuned"), output)


if __name__ == "__main__":
    typer.run(main)
