"""Measures tokens a second, through each interface."""

import filecmp
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import vnner
from benchmarks.corpora import Corpora
from benchmarks.measure import Run, command, contender
from benchmarks.models import trained
from benchmarks.speed.comparison import Job, fastest, report_speeds
from benchmarks.speed.inputs import as_columns, as_rules, in_other_formats, token_count
from benchmarks.speed.training import model_of


def on_one_thread(corpora: Corpora, name: str, file: Path, *more: object) -> Run:
    """Runs a whole command, with its output in a file."""
    suffix = file.suffix if name == "mask" else ""
    output = corpora.work / f"{name}-output{suffix}"
    return command(name, file, "-o", output, "--threads=1", *more)


def _on_tokens(corpora: Corpora, name: str, file: Path) -> Job:
    output = corpora.work / f"tokens-{name}.conll"
    return partial(contender, name, "tokens", model_of(corpora, name), file, output)


def tokens(corpora: Corpora) -> None:
    test = corpora.file("phoner", "test")
    names = {"CRFsuite": "crfsuite", "tag_tokens": "vnner"}
    runs = fastest({who: _on_tokens(corpora, name, test) for who, name in names.items()}, 5)
    runs["spaCy"] = _on_tokens(corpora, "spacy", test)()
    f1 = {
        who: vnner.evaluate(test, pred=corpora.work / f"tokens-{name}.conll").micro.f1
        for who, name in names.items()
    }
    against = dict.fromkeys(["tag_tokens", "spaCy"], "CRFsuite")
    report_speeds("PhoNER's test set", runs, token_count(test), against, f1)


def text(corpora: Corpora) -> None:
    """Times tagging raw text. CRFsuite and `tag_tokens` are given the same text in tokens."""
    raw, default = corpora.wikipedia(10), model_of(corpora, "vnner")
    columns, threaded = as_columns(corpora, raw), corpora.work / "two-threads"
    run = partial(partial, on_one_thread, corpora)
    jobs: dict[str, Job] = {
        "CRFsuite": _on_tokens(corpora, "crfsuite", columns),
        "tag_tokens": _on_tokens(corpora, "vnner", columns),
        "predict -m general": run("predict", raw),
        "mask -m general": run("mask", raw),
        "predict, columns": run("predict", columns, "-m", default),
        "predict, 79 types": run("predict", raw, "-m", trained(corpora, "phoatis")),
        "predict --rules": run("predict", raw, "-m", default, "--rules", as_rules(corpora, raw)),
        "select": run("select", raw, "-m", default),
        "predict": run("predict", raw, "-m", default),
        "predict, two threads": partial(
            command, "predict", raw, "-m", default, "-o", threaded, "--threads=2"
        ),
    }
    against = dict.fromkeys(jobs.keys() - {"CRFsuite"}, "predict")
    against |= dict.fromkeys(["tag_tokens", "predict -m general", "predict"], "CRFsuite")
    against["mask -m general"] = "predict -m general"
    count = token_count(raw)
    report_speeds(f"Wikipedia, {count:,} tokens", fastest(jobs, 2), count, against)
    assert filecmp.cmp(corpora.work / "predict-output", threaded, shallow=False)

    sample = corpora.wikipedia(1000)
    runs = {
        who: contender(name, "texts", model_of(corpora, name), sample)
        for who, name in {"spaCy": "spacy", "underthesea": "underthesea"}.items()
    }
    report_speeds("A hundredth of that", runs, token_count(sample), {})


def formats(corpora: Corpora) -> None:
    """Times `predict` and `mask` on each file format, with the bundled model."""
    raw = corpora.wikipedia(25)
    jobs, against = dict[str, Job](), dict[str, str]()
    for file in [raw, *in_other_formats(corpora, raw)]:
        predict, mask = f"predict {file.suffix}", f"mask {file.suffix}"
        jobs[predict] = partial(on_one_thread, corpora, "predict", file)
        if file != raw:
            against[predict] = "predict .txt"
        if file.suffix != ".conllu":
            jobs[mask], against[mask] = partial(on_one_thread, corpora, "mask", file), predict
    jobs["predict to .conllu"] = partial(on_one_thread, corpora, "predict", raw, "--to=conllu")
    against["predict to .conllu"] = "predict .txt"
    count = token_count(raw)
    report_speeds(f"Wikipedia, {count:,} tokens", fastest(jobs, 1), count, against)


def shapes(corpora: Corpora) -> None:
    """Times the same words when they are cut into lines and files of other sizes."""
    raw = corpora.wikipedia(25)
    words = raw.read_text("utf-8").split()

    def lines_of(size: int) -> Iterator[str]:
        return (" ".join(words[start : start + size]) for start in range(0, len(words), size))

    files = {"paragraphs": raw}
    for size in (3, 200_000):
        name = f"{raw.stem}-lines-of-{size}.txt"
        files[f"lines of {size:,} words"] = corpora.made(name, partial(lines_of, size))
    for number, line in enumerate(lines_of(80)):
        file = corpora.made(f"{raw.stem}-files/{number}.txt", partial(iter, [line]))
    files["files of 80 words"] = file.parent
    jobs = {who: partial(on_one_thread, corpora, "predict", file) for who, file in files.items()}
    against = dict.fromkeys(islice(jobs, 1, None), "paragraphs")
    report_speeds("predict -m general", fastest(jobs, 1), token_count(raw), against)
