"""The cost of a million rules, and of selecting from a million sentences, in CPU time."""

import csv
import os
import random
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice, pairwise
from pathlib import Path

import typer

import vnner
from benchmarks.corpora import Corpora
from benchmarks.measure import run
from benchmarks.table import heading, row
from vnner.text.sentences import sentence_starts

MILLION = 1_000_000


def _sentences(corpora: Corpora) -> Iterator[str]:
    with corpora.wikipedia().open(encoding="utf-8") as paragraphs:
        for paragraph in map(str.strip, paragraphs):
            edges = [0, *sorted(sentence_starts(paragraph)), len(paragraph)]
            yield from (paragraph[start:end].strip() for start, end in pairwise(edges))


def _rules_file(corpora: Corpora, texts: list[str], shortest: int) -> Path:
    """Runs of up to five words: one in fifty from the text, and the rest shuffled words."""
    path, chance = corpora.work / f"million-rules-{shortest}.csv", random.Random(0)
    words = [word for text in texts for word in text.split() if word.isalpha()]
    phrases: dict[str, None] = {}
    while not path.exists() and len(phrases) < MILLION:
        length, start = chance.randint(shortest, 5), chance.randrange(len(words))
        real = len(phrases) % 50 == 0
        phrases[
            " ".join(words[start : start + length] if real else chance.sample(words, length))
        ] = None
    if phrases:
        with path.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("phrase", "type"), *((each, "TERM") for each in phrases)])
    return path


def _tagging_seconds(tagger: vnner.Tagger, texts: list[str]) -> float:
    start = time.process_time()
    for _ in tagger.tag_many(texts):
        pass
    return time.process_time() - start


def rules(corpora: Corpora, model: str, shortest: int) -> None:
    """Shuffled pairs of words often occur by chance, so with them the text is full of matches."""
    texts = list(islice(_sentences(corpora), 100_000))
    file, plain = _rules_file(corpora, texts, shortest), vnner.load(model, threads=1)
    start = time.process_time()
    with_rules = vnner.load(plain, rules=file)
    row(
        f"Loading a million phrases of {shortest} to 5 words",
        f"{time.process_time() - start:.1f} s",
    )
    # By turns, so that both meet the same load on the machine.
    parts = [texts[first : first + 5000] for first in range(0, len(texts), 5000)]
    times = [[_tagging_seconds(tagger, part) for tagger in (plain, with_rules)] for part in parts]
    before, after = map(sum, zip(*times, strict=True))
    row("Tagging with them", f"{after / before - 1:+.0%}, from {before:.1f} s")


def select(corpora: Corpora, model: str) -> None:
    for count in (MILLION // 10, MILLION):
        sentences = islice(cycle(_sentences(corpora)), count)
        pool = corpora.made(f"pool-{count}.txt", sentences.__iter__)
        start = sum(os.times()[2:4])  # of child processes
        done = run(sys.executable, "-m", "vnner", "select", pool, "-m", model, "--threads=1")
        seconds = sum(os.times()[2:4]) - start
        size = f"{pool.stat().st_size / 1e6:.0f} MB"
        row(f"Selecting from {count:,} sentences, {size}", f"{seconds:.0f} s, {done.megabytes} MB")


def main(data: Path, model: str = "general", work: Path = Path("build/bench")) -> None:
    heading("One thread", "CPU time")
    for shortest in (3, 2):
        rules(Corpora(data, work), model, shortest)
    select(Corpora(data, work), model)


if __name__ == "__main__":
    typer.run(main)
