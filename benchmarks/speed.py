"""vnner and its peers side by side, on text that none of them has seen. Run on a quiet machine."""

import filecmp
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

import vnner
from benchmarks.corpora import Corpora, sentences_in
from benchmarks.measure import Run, command, contender, run
from benchmarks.models import trained
from benchmarks.table import heading, row

_TOKEN = re.compile(r"\w+|\S")


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as lines:
        yield from (line.rstrip("\n") for line in lines)


def _tokens(path: Path) -> int:
    """Lines of a file of columns; words and punctuation marks of a text."""
    count = bool if path.suffix == ".conll" else lambda line: len(_TOKEN.findall(line))
    return sum(map(count, _lines(path)))


def _columns(corpora: Corpora, every: int) -> Path:
    text = corpora.wikipedia(every)
    blocks = ("".join(f"{token} O\n" for token in _TOKEN.findall(s)) for s in sentences_in(text))
    return corpora.made(f"{text.stem}.conll", lambda: blocks)


def _model(corpora: Corpora, name: str, corpus: str = "phoner") -> Path:
    model = corpora.work / f"{corpus}-{name}"
    if name == "vnner":
        return trained(corpora, corpus)
    if name != "underthesea" and not model.exists():
        took = contender(
            name, "train", model, *map(partial(corpora.file, corpus), ("train", "dev"))
        )
        row(f"Training on {corpus}", name, f"{took.seconds:.0f} s", "", took.megabytes)
    return model


def _report(work: str, who: str, tokens: int, result: Run, f1: str = "") -> None:
    row(work, who, f"{tokens / result.seconds:,.0f} tokens/s", f1, result.megabytes)


def _fastest(job: Callable[[], Run], times: int = 3) -> Run:
    """Each try is a new process, so none gains from the one before."""
    return min(job() for _ in range(times))


def _predict(
    corpora: Corpora, file: Path, *more: object, model: object = None, threads: int = 1
) -> Run:
    output = corpora.work / f"predicted-{threads}"
    model = model or _model(corpora, "vnner")
    return command("predict", file, "-m", model, "-o", output, f"--threads={threads}", *more)


def tokens(corpora: Corpora) -> None:
    predicted, wikipedia = corpora.work / "predicted.conll", _columns(corpora, 10)
    for corpus, peers in {"phoner": ("crfsuite", "spacy"), "phoatis": ()}.items():
        test = corpora.file(corpus, "test")
        for name in ("vnner", *peers):
            job = partial(contender, name, "tokens", _model(corpora, name, corpus))
            result = _fastest(partial(job, test, predicted), 1 if name == "spacy" else 5)
            f1 = f"{100 * vnner.evaluate(test, pred=predicted).micro.f1:.1f}"
            _report(f"Tokens of {corpus}'s test set", name, _tokens(test), result, f1)
            if corpus == "phoner" and name != "spacy":
                _report("Tokens of Wikipedia", name, _tokens(wikipedia), job(wikipedia, predicted))


def text(corpora: Corpora) -> None:
    whole, tenth, sample = (corpora.wikipedia(every) for every in (1, 10, 150))
    count, work = _tokens(whole), f"Text, {whole.stat().st_size / 1e6:.0f} MB"
    for threads in (1, 2):
        _report(
            work, f"predict --threads {threads}", count, _predict(corpora, whole, threads=threads)
        )
    assert filecmp.cmp(corpora.work / "predicted-1", corpora.work / "predicted-2", shallow=False)
    _report("The same as columns", "predict", count, _predict(corpora, _columns(corpora, 1)))
    _report("A tenth of the text", "predict", _tokens(tenth), _predict(corpora, tenth))
    for name, model in {"general": "general", "79 types": trained(corpora, "phoatis")}.items():
        result = _predict(corpora, tenth, model=model)
        _report("A tenth of the text", f"predict, {name}", _tokens(tenth), result)
    for name in ("spacy", "underthesea"):
        result = contender(name, "texts", _model(corpora, name), sample)
        _report("Every 150th line of the text", name, _tokens(sample), result)


def shapes(corpora: Corpora) -> None:
    tenth = corpora.wikipedia(10)
    words = tenth.read_text("utf-8").split()

    def lines_of(size: int) -> Iterator[str]:
        return (" ".join(words[start : start + size]) for start in range(0, len(words), size))

    for size in (3, 200_000):
        file = corpora.made(f"lines-of-{size}.txt", partial(lines_of, size))
        _report(f"Lines of {size:,} words", "predict", _tokens(file), _predict(corpora, file))
    files = [
        corpora.made(f"small/{number}.txt", partial(iter, [line]))
        for number, line in enumerate(islice(lines_of(80), 10_000))
    ]
    result = _predict(corpora, corpora.work / "small")
    _report(f"{len(files):,} files", "predict", sum(map(_tokens, files)), result)


def latency(corpora: Corpora) -> None:
    many = corpora.made("many.txt", lambda: islice(sentences_in(corpora.wikipedia(150)), 1000))
    one = corpora.made("one.txt", lambda: iter(["Bà Trần Thu Hà sống ở Cần Thơ."]))
    for name in ("vnner", "spacy", "underthesea"):
        job = partial(contender, name, "text", _model(corpora, name))
        result = _fastest(partial(job, many), 2 if name == "vnner" else 1)
        row("One sentence a call", name, f"{result.seconds:.2f} ms", "", result.megabytes)
        result = _fastest(partial(job, one, whole=True))
        row("Start to first answer", name, f"{result.seconds:.2f} s", "", result.megabytes)
    with tempfile.TemporaryDirectory() as cache:
        for who, times in {"predict, general, very first run": 1, "predict, general": 5}.items():
            result = _fastest(partial(command, "predict", one, XDG_CACHE_HOME=cache), times)
            row("Start to first answer", who, f"{result.seconds:.2f} s", "", result.megabytes)


def training(corpora: Corpora) -> None:
    full, sample = corpora.file("phoner", "train"), corpora.sample("phoner", 500)
    folder = corpora.work / "timed"
    for threads in (1, 2):
        flags = ["--epochs=2", f"--threads={threads}", "--device=cpu", "--overwrite"]
        result = command(
            "train", full, "--dev", corpora.file("phoner", "dev"), "-o", folder, *flags
        )
        model = vnner.load(folder).model
        result = result._replace(seconds=model.record["curve"][-1]["seconds"])
        _report("An epoch of training", f"train --threads {threads}", _tokens(full), result)
    result = contender(
        "flair", "train", corpora.work / "flair", sample, model.architecture.hidden_size
    )
    _report("An epoch on 500 sentences", "flair", _tokens(sample), result)


def growth(corpora: Corpora) -> None:
    """On Wikipedia as the bundled model labels it, once as the gold and once as predictions."""
    small, large = (corpora.work / f"labelled-twice-{every}.conll" for every in (25, 2))
    start_up = "import sys, vnner; vnner.train(*sys.argv[1:], progress=lambda done: sys.exit())"
    for every, file in ((25, small), (2, large)):
        if not file.exists():
            gold = corpora.work / "labelled.conll"
            vnner.predict(corpora.wikipedia(every), output=gold)
            vnner.predict(gold, output=file)
    jobs: dict[str, Callable[[Path], Run]] = {
        "evaluate --pred": lambda file: command("evaluate", file, "--pred", file),
        "evaluate -m general": lambda file: command("evaluate", file, "--threads=1"),
        "convert": lambda file: command("convert", file, "-o", corpora.work / "converted.jsonl"),
        "check": lambda file: command("check", file),
        "train, to its first step": lambda file: run(
            sys.executable, "-c", start_up, file, corpora.work / "none"
        ),
    }
    for file in (small, large):
        count = _tokens(file)
        for name, job in jobs.items():
            _report(f"{count:,} labelled tokens", name, count, job(file))


TABLES: dict[str, Callable[[Corpora], None]] = {
    table.__name__: table for table in (tokens, text, shapes, latency, training, growth)
}


def main(
    data: Path,
    tables: Annotated[list[str] | None, typer.Argument(help=", ".join(TABLES))] = None,
    work: Path = Path("build/bench"),
) -> None:
    heading("Work", "Who", "Speed", "F1", "Peak MB")
    for table in tables or TABLES:
        TABLES[table](Corpora(data, work))


if __name__ == "__main__":
    typer.run(main)
