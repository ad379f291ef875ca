"""Measures CPU time at scale: a million rules, a million sentences, and training on half that."""

import csv
import os
import random
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import typer

import vnner
from benchmarks.corpora import Corpora, sentences_in
from benchmarks.measure import run, tagging_seconds
from benchmarks.table import heading, row

MILLION = 1_000_000


def _rules_file(corpora: Corpora, texts: list[str], shortest: int) -> Path:
    """Writes a million phrases. One in fifty is from the text, and the rest are random words."""
    path, rng = corpora.work / f"million-rules-{shortest}.csv", random.Random(0)
    words = [word for text in texts for word in text.split() if word.isalpha()]
    phrases: dict[str, None] = {}
    while not path.exists() and len(phrases) < MILLION:
        length, start = rng.randint(shortest, 5), rng.randrange(len(words))
        real = len(phrases) % 50 == 0
        phrases[" ".join(words[start : start + length] if real else rng.sample(words, length))] = (
            None
        )
    if phrases:
        with path.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("phrase", "type"), *((each, "TERM") for each in phrases)])
    return path


def _rules(corpora: Corpora, model: str, shortest: int) -> None:
    """Times loading and tagging with the rules. Two-word phrases often match by chance."""
    texts = list(islice(sentences_in(corpora.wikipedia()), 100_000))
    file, plain = _rules_file(corpora, texts, shortest), vnner.load(model, threads=1)
    start = time.process_time()
    with_rules = vnner.load(plain, rules=file)
    row(
        f"Loading a million phrases of {shortest} to 5 words",
        f"{time.process_time() - start:.1f} s",
    )
    # The two taggers alternate, so that both meet the same load on the machine.
    parts = [texts[first : first + 5000] for first in range(0, len(texts), 5000)]
    times = [[tagging_seconds(tagger, part) for tagger in (plain, with_rules)] for part in parts]
    before, after = map(sum, zip(*times, strict=True))
    row("Tagging with them", f"{after / before - 1:+.0%}, from {before:.1f} s")


def _command(*arguments: object) -> str:
    """Runs a command on one thread, and returns its CPU time and peak memory."""
    start = sum(os.times()[2:4])  # of child processes
    done = run(sys.executable, "-m", "vnner", *arguments, "--threads=1")
    return f"{sum(os.times()[2:4]) - start:.0f} s, {done.megabytes} MB"


def rules(corpora: Corpora, model: str) -> None:
    for shortest in (3, 2):
        _rules(corpora, model, shortest)


def select(corpora: Corpora, model: str) -> None:
    for count in (MILLION // 10, MILLION):
        sentences = islice(cycle(sentences_in(corpora.wikipedia())), count)
        pool = corpora.made(f"pool-{count}.txt", sentences.__iter__)
        size = f"{pool.stat().st_size / 1e6:.0f} MB"
        row(f"Selecting from {count:,} sentences, {size}", _command("select", pool, "-m", model))


def train(corpora: Corpora, model: str, count: int = MILLION // 2) -> None:
    """Trains with the default options on Wikipedia, as labelled by `model`.

    A sentence is repeated only once all have been taken.
    """
    labelled, folder = corpora.work / f"labelled-{count}-sentences.conll", corpora.work / "large"
    if not labelled.exists():
        sentences = islice(cycle(dict.fromkeys(sentences_in(corpora.wikipedia()))), count)
        text = corpora.made(f"sentences-{count}.txt", sentences.__iter__)
        vnner.predict(text, model=model, output=labelled)
    cost = _command("train", labelled, "-o", folder, "--device=cpu", "--overwrite")
    record = vnner.load(folder).record
    size = f"{record['data']['train']['records']:,} sentences, {record['units']:,} units"
    f1 = 100 * record["curve"][record["best_epoch"] - 1]["dev_f1"]
    row(f"Training on {size}, {len(record['curve'])} epochs; held-out F1 {f1:.1f}", cost)


TABLES: dict[str, Callable[[Corpora, str], None]] = {
    table.__name__: table for table in (rules, select, train)
}
_DEFAULT_TABLES = ("rules", "select")


def main(
    data: Path,
    tables: Annotated[list[str] | None, typer.Argument(help=", ".join(TABLES))] = None,
    model: str = "general",
    work: Path = Path("build/bench"),
) -> None:
    heading("One thread", "CPU time")
    for table in tables or _DEFAULT_TABLES:
        TABLES[table](Corpora(data, work), model)


if __name__ == "__main__":
    typer.run(main)
