"""F1 against the labelling done, for sentences taken at random and those that `select` picks.

The pool is a corpus's training set, whose labels answer. Samples and models are kept, so a run
that was stopped goes on where it was.
"""

import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import typer

import vnner
from benchmarks.accuracy import SEEDS, trained
from benchmarks.corpora import Corpora
from benchmarks.plot import line_plot
from benchmarks.table import heading, row
from vnner.formats import Role, write

ROUND, BUDGET = 50, 200  # sentences
ROUNDS = range(ROUND, BUDGET + 1, ROUND)


class Point(NamedTuple):
    words: int
    f1: float


class Loop:
    """One seed's samples of one corpus. Both curves start from the same random round."""

    def __init__(self, corpora: Corpora, corpus: str, seed: int, split: str) -> None:
        self._corpora, self._corpus, self._seed = corpora, corpus, seed
        self._pool, self._test = corpora.file(corpus, "train"), corpora.file(corpus, split)

    def point(self, way: str, count: int) -> Point:
        """`way` is `random`, `chosen`, or `raw`: chosen, and trained with the pool as raw text."""
        more = {"raw": [self._pool]} if way == "raw" else {}
        sample = self._sample(count, chosen=way != "random")
        words = sum(len(document.tokens or ()) for document in vnner.read(sample))
        return Point(words, _f1(self._test, self._model(sample, **more)))

    def _sample(self, count: int, chosen: bool) -> Path:
        chosen = chosen and count > ROUND
        name = f"{self._corpus}-{'chosen' if chosen else 'random'}-{count}-seed{self._seed}.conll"
        path = self._corpora.work / name
        if not path.exists():
            write(self._next_round(count) if chosen else self._shuffled()[:count], path, "conll")
        return path

    def _shuffled(self) -> list[vnner.Document]:
        documents = _sentences(self._pool)
        return random.Random(self._seed).sample(documents, len(documents))

    def _next_round(self, count: int) -> list[vnner.Document]:
        so_far, picks = self._sample(count - ROUND, True), self._corpora.work / "picks.jsonl"
        vnner.select(self._pool, self._model(so_far), picks, n=ROUND, exclude=so_far, threads=1)
        answers = {document.text: document for document in _sentences(self._pool)}
        return [*_sentences(so_far), *(answers[d.text] for d in vnner.read(picks, Role.INPUT))]

    def _model(self, sample: Path, **more: Any) -> Path:
        name = "-".join([sample.stem.removeprefix(f"{self._corpus}-"), *more])
        settings = {"files": sample, "dev": None, "seed": self._seed, **more}
        return trained(self._corpora, self._corpus, name, **settings)


def _sentences(file: Path) -> list[vnner.Document]:
    """Without their lines as they came, which need not end in a blank one."""
    return [vnner.Document(d.text, d.entities, d.tokens) for d in vnner.read(file) if d.tokens]


@cache
def _f1(test: Path, model: Path) -> float:
    return 100 * vnner.evaluate(test, model, threads=1).micro.f1


def _mean_point(loops: Sequence[Loop], corpus: str, way: str, count: int) -> Point:
    points = [loop.point(way, count) for loop in loops]
    words, f1 = round(mean(p.words for p in points)), mean(p.f1 for p in points)
    row(corpus, way, count, f"{words:,}", f"{f1:.2f}", " ".join(f"{p.f1:.2f}" for p in points))
    return Point(words, f1)


def selection(corpora: Corpora, split: str = "test") -> None:
    """Prints its own table, and writes selection-sentences.svg and selection-words.svg."""
    heading("Corpus", "Sentences", "How many", "Words labelled", "Micro F1", "Each seed")
    loops = [Loop(corpora, "phoner", seed, split) for seed in SEEDS]
    curves = {
        way: {count: _mean_point(loops, "phoner", way, count) for count in counts}
        for way, counts in {"random": [*ROUNDS, 2 * BUDGET], "chosen": ROUNDS}.items()
    }
    plots = {
        "sentences": {way: {n: p.f1 for n, p in c.items()} for way, c in curves.items()},
        "words": {way: {p.words: p.f1 for p in c.values()} for way, c in curves.items()},
    }
    for unit, scores in plots.items():
        plot = line_plot(scores, f"PhoNER {unit} labelled", f"{split.title()} micro F1")
        (corpora.work / f"selection-{unit}.svg").write_text(plot)
    for corpus in ("vietbioner", "phoatis"):
        for way in ("random", "chosen"):
            _mean_point([Loop(corpora, corpus, SEEDS[0], split)], corpus, way, BUDGET)
    _mean_point(loops, "phoner", "raw", BUDGET)


def main(data: Path, work: Path = Path("build/bench"), split: str = "test") -> None:
    selection(Corpora(data, work), split)


if __name__ == "__main__":
    typer.run(main)
