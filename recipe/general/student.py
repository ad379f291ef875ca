"""Step 3: trains the bundled model on the labelled, the generated and the pseudo-labelled text."""

import logging
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

import vnner
from recipe.general.cells import Cells
from recipe.general.contacts import Contacts
from recipe.general.noise import as_chat, as_judgment, as_lines, as_scan, as_wrapped
from recipe.general.templates import Templates
from recipe.labelled import (
    pseudonymise,
    public_sentences,
    real_text,
    written_sentences,
    written_text,
)
from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.records import Record, load, rewrite, save
from recipe.sources import source_of
from vnner.model.folder import load_model, save_model

LICENCE = "CC-BY-SA-4.0"
_INFORMAL = ("comments", "forums", "listings", "contacts")
_OFFICIAL = ("papers", "scans", "contacts", "judgments")
_PROSE = ("news", "recent", "papers", "stories")
# Generated lists have an entity of one of these types on each line. Half of them are people.
_LISTED = ("PER", "PER", "PER", "LOC", "ORG", "PHONE")
# This is how many records the templates generate for each genre.
_GENERATED = {
    "transfers": 4000,
    "messages": 3000,
    "addresses": 4000,
    "receipts": 900,
    "official": 1500,
    "reports": 1200,
    "products": 1500,
    "stories": 2000,
}


def people_in_public_text(records: list[Record]) -> list[str]:
    names = {
        record["text"][start:end]
        for record in records
        if not source_of(record["id"]).personal
        for start, end, label in record["label"]
        if label == "PER"
    }
    return sorted(names)


def labelled_mix(
    data: Path, first: vnner.Tagger, people: list[str], rng: random.Random
) -> list[Record]:
    """Returns the labelled and the generated text, with augmented copies of some of it."""
    names = Names(data / "names", rng)
    pseudonyms, templates = Pseudonyms(names, rng), Templates(names, rng)

    def copies(change: Callable[[Record], Record], share: float, of: list[Record]) -> list[Record]:
        changed = ((record, change(record)) for record in of if rng.random() < share)
        return [copy for record, copy in changed if copy["text"] != record["text"]]

    def written() -> list[Record]:
        return [rewrite(record, pseudonyms.for_mention) for record in written_text()]

    def another_person(text: str, label: str | None) -> str:
        name = rng.choice([rng.choice(people), names.invented(rng.randint(1, 3))])
        return text if label != "PER" else name.lower() if rng.random() < 0.7 else name

    real = real_text(data, rng, public_names=set(map(str.lower, people)))
    public = public_sentences(data, first)
    informal = real_text(data, rng, _INFORMAL) + written()
    official = real_text(data, rng, _OFFICIAL) + written()
    prose = real_text(data, rng, _PROSE) + public
    cells = Cells(real + written(), rng)
    generated = {
        genre: [templates.generate(genre) for _ in range(count)]
        for genre, count in _GENERATED.items()
    }
    return [
        *real,
        *real_text(data, rng, ["judgments", "stories"]),  # These sets are small.
        *as_lines(real_text(data, rng, ["comments", "forums", "products", "addresses"]), rng),
        *public,
        *written_text(),
        *written(),
        *(record for records in generated.values() for record in records),
        *copies(names.swap, 0.3, public + written_text()),
        *copies(partial(as_chat, rng=rng), 0.25, informal),
        *copies(partial(as_scan, rng=rng), 0.6, official + generated["receipts"]),
        *copies(partial(as_scan, rng=rng), 0.05, real),
        *copies(partial(as_wrapped, rng=rng), 0.25, prose + generated["official"]),
        *copies(partial(as_judgment, rng=rng), 0.2, real_text(data, rng, ["news"])),
        *copies(partial(rewrite, change=another_person), 0.5, informal),
        *copies(Contacts(names, rng).swap, 0.6, informal),
        *cells.generate(5000),
        *as_lines([cells.entity(label) for label in _LISTED for _ in range(1000)], rng),
    ]


def main(data: Path, first: Path, pseudo_labels: Path, work: Path, output: Path) -> None:
    """Trains on DATA and the files in the folder PSEUDO_LABELS, and saves the model as OUTPUT."""
    logging.basicConfig(level="INFO", format="%(message)s")
    rng, tagger = random.Random(0), vnner.load(first)
    pseudo = load(*sorted(pseudo_labels.glob("*.jsonl")))
    people = people_in_public_text(pseudo)
    pseudo = pseudonymise(data, pseudo, rng, set(map(str.lower, people)))
    pseudo = [as_wrapped(record, rng) if rng.random() < 0.1 else record for record in pseudo]
    labelled = written_sentences(tagger) + labelled_mix(data, tagger, people, rng)
    save(pseudo + labelled, everything := work / "everything.jsonl")
    save(load(*sorted(data.glob("real/dev-*"))), dev := work / "dev.jsonl")
    vnner.train(
        everything,
        work / "student",
        dev=dev,
        overwrite=True,
        licence=LICENCE,
        options=vnner.ReadOptions(unlabelled="keep"),
        threads=1,
        flat=True,
        unit="syllable+newline",
        consistent_names=True,
        epochs=13,
        batch_units=2048,
        dropout=0.1,
        noise=0.3,
        swap=0.15,
        max_words=24_000,
    )
    save_model(load_model(work / "student"), output)


if __name__ == "__main__":
    typer.run(main)
