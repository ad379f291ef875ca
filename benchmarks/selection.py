"""Compares the F1 from labelling random sentences with that from those that `select` picks.

The pool is a corpus's training set, and its gold labels simulate the annotator. Samples and models
are kept, so an interrupted run resumes.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import vnner
from benchmarks.corpora import Corpora, sentences_of
from benchmarks.models import SEEDS, trained_on
from benchmarks.plot import line_plot
from benchmarks.table import heading, row
from vnner.formats import Role, write

ROUND, BUDGET = 50, 200  # sentences
ROUNDS = range(ROUND, BUDGET + 1, ROUND)


class Point(NamedTuple):
    words: int
    f1: float


class Loop:
    """Simulates active learning for one seed and corpus. Both curves share the first round."""

    def __init__(self, corpora: Corpora, corpus: str, seed: int, split: str) -> None:
        self._corpora, self._corpus, self._seed = corpora, corpus, seed
        self._pool, self._test = corpora.file(corpus, "train"), corpora.file(corpus, split)

    def point(self, way: str, count: int) -> Point:
        """Scores one sample. `way` is `random`, `chosen`, or `raw`: chosen, plus self-training."""
        more = {"raw": [self._pool]} if way == "raw" else {}
        sample = self._sample(count, chosen=way != "random")
        words = sum(len(document.tokens or ()) for document in vnner.read(sample))
        return Point(words, _f1(self._test, self._model(sample, **more)))

    def _sample(self, count: int, chosen: bool) -> Path:
        if not chosen or count == ROUND:
            return self._corpora.sample(self._corpus, count, self._seed)
        path = self._corpora.work / f"{self._corpus}-chosen-{count}-seed{self._seed}.conll"
        if not path.exists():
            write(self._next_round(count), path)
        return path

    def _next_round(self, count: int) -> list[vnner.Document]:
        so_far, picks = self._sample(count - ROUND, True), self._corpora.work / "picks.jsonl"
        vnner.select(self._pool, self._model(so_far), picks, n=ROUND, exclude=so_far, threads=1)
        answers = {document.text: document for document in sentences_of(self._pool)}
        return [*sentences_of(so_far), *(answers[d.text] for d in vnner.read(picks, Role.INPUT))]

    def _model(self, sample: Path, **more: Any) -> Path:
        return trained_on(
            self._corpora, self._corpus, sample, self._seed, "-raw" * bool(more), **more
        )


@cache
def _f1(test: Path, model: Path) -> float:
    return 100 * vnner.evaluate(test, model, threads=1).micro.f1


def _mean_point(loops: Sequence[Loop], corpus: str, way: str, count: int) -> Point:
    points = [loop.point(way, count) for loop in loops]
    words, f1 = round(mean(p.words for p in points)), mean(p.f1 for p in points)
    row(corpus, way, count, f"{words:,}", f"{f1:.2f}", " ".join(f"{p.f1:.2f}" for p in points))
    return Point(words, f1)


def selection(corpora: Corpora, split: str = "test") -> None:
    """Prints the table, and writes selection-sentences.svg and selection-words.svg."""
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
            _mean_point([Loop(corpora, corpus, seed, split) for seed in SEEDS], corpus, way, BUDGET)
    _mean_point(loops, "phoner", "raw", BUDGET)
