"""Measures how time and memory grow with the input, and times the commands for labelled files."""

import sys
from functools import partial
from pathlib import Path

import vnner
from benchmarks.corpora import Corpora
from benchmarks.measure import command, run
from benchmarks.speed.comparison import Job, fastest, report_speeds
from benchmarks.speed.inputs import lines, token_count
from benchmarks.speed.tagging import on_one_thread

_LONGEST_LINE = 19_000_000  # characters
_TO_FIRST_STEP = "import sys, vnner; vnner.train(*sys.argv[1:], progress=lambda done: sys.exit())"


def _labelled_twice(corpora: Corpora, text: Path) -> Path:
    """Writes columns with the bundled model's tags, as both the gold and the predictions."""
    file, gold = corpora.work / f"{text.stem}-labelled-twice.conll", corpora.work / "gold.conll"
    if not file.exists():
        vnner.predict(text, output=gold)
        vnner.predict(gold, output=file)
    return file


def growth(corpora: Corpora) -> None:
    """Times each command at two sizes, relative to `convert`."""
    for every in (25, 5):
        file = _labelled_twice(corpora, corpora.wikipedia(every))
        jobs: dict[str, Job] = {
            "convert": partial(command, "convert", file, "-o", corpora.work / "converted.jsonl"),
            "check": partial(command, "check", file),
            "evaluate --pred": partial(command, "evaluate", file, "--pred", file),
            "evaluate -m general": partial(command, "evaluate", file, "--threads=1"),
            "train, to its first step": partial(
                run, sys.executable, "-c", _TO_FIRST_STEP, file, corpora.work / "none"
            ),
        }
        against = dict.fromkeys(["check", "evaluate --pred", "evaluate -m general"], "convert")
        count = token_count(file)
        report_speeds(f"{count:,} labelled tokens", fastest(jobs, 1), count, against)

    whole = corpora.wikipedia()
    line = corpora.made("one-line.txt", lambda: iter([" ".join(lines(whole))[:_LONGEST_LINE]]))
    for name, file in {"Wikipedia": whole, "One line": line}.items():
        runs = {"predict -m general": on_one_thread(corpora, "predict", file)}
        report_speeds(f"{name}, {token_count(file):,} tokens", runs, token_count(file), {})
