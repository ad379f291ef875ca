"""Trains and scores the models of the accuracy tables."""

import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

import vnner
from benchmarks.corpora import Corpora, as_printed
from benchmarks.measure import contender
from benchmarks.models import SEEDS, trained, trained_on
from benchmarks.nested import nested
from benchmarks.plot import line_plot
from benchmarks.selection import selection
from benchmarks.suspects import suspects
from benchmarks.table import heading, row
from vnner.files import atomic_path
from vnner.text.normal import unaccented


def _print_scores(title: str, test: Path, *models: Path) -> float:
    results = [vnner.evaluate(test, model) for model in models]
    records = [vnner.load(model).record for model in models]
    micro = [100 * result.micro.f1 for result in results]
    row(
        title,
        f"{mean(micro):.2f}",
        " ".join(f"{f1:.2f}" for f1 in micro),
        f"{mean(100 * result.macro.f1 for result in results):.2f}",
        f"{mean(result.calibration_error or 0 for result in results):.3f}",
        f"{mean(sum(point['seconds'] for point in record['curve']) for record in records):.0f}",
    )
    return mean(micro)


def defaults(corpora: Corpora) -> None:
    for corpus in ("phoner", "vietbioner", "phoatis"):
        models = [trained(corpora, corpus, f"seed{seed}", seed=seed) for seed in SEEDS]
        test = corpora.file(corpus, "test")
        _print_scores(corpus, test, *models)
        if corpus == "phoner":
            nfd = partial(unicodedata.normalize, "NFD")
            for name, retype in {"lower": str.lower, "unaccented": unaccented}.items():
                _print_scores(
                    f"phoner as text, {name}", corpora.retyped(test, retype, name), *models
                )
            for name, change in {"nfc": partial(unicodedata.normalize, "NFC"), "nfd": nfd}.items():
                _print_scores(
                    f"phoner as text, {name}", corpora.retyped(test, change, name), *models
                )


def words(corpora: Corpora) -> None:
    model, test = trained(corpora, "phoner-words"), corpora.file("phoner-words", "test")
    _print_scores("phoner-words", test, model)
    _print_scores("phoner-words as printed", corpora.retyped(test, as_printed, "printed"), model)


def ablation(corpora: Corpora) -> None:
    variants: list[tuple[str, str, dict[str, Any]]] = [
        ("phoner", "no-char-cnn", {"char_heights": ()}),
        ("phoner", "no-features", {"features": ()}),
        ("phoner", "softmax", {"decoder": "softmax"}),
        ("phoner-words", "unit-token", {"unit": "token"}),
    ]
    for corpus, name, settings in variants:
        model = trained(corpora, corpus, name, **settings)
        _print_scores(f"{corpus} {name}", corpora.file(corpus, "test"), model)


def best(corpora: Corpora) -> None:
    model = trained(corpora, "phoner", "best", preset="best")
    _print_scores("phoner best", corpora.file("phoner", "test"), model)


def small(corpora: Corpora) -> None:
    """Plots F1 against the amount of training data. Each seed draws its own sentences."""
    test, curves = corpora.file("phoner", "test"), dict[str, dict[int, float]]()
    for name, preset, variant in [
        ("--preset paper", "paper", "-paper"),
        ("default", "default", ""),
    ]:
        curve = curves[name] = {}
        for count in (50, 200, 800):
            samples = ((corpora.sample("phoner", count, seed), seed) for seed in SEEDS)
            models = [
                trained_on(corpora, "phoner", *each, variant, preset=preset) for each in samples
            ]
            curve[count] = _print_scores(f"phoner, {count} sentences, {name}", test, *models)
        whole = trained(corpora, "phoner", f"seed0{variant}", preset=preset)
        count = vnner.load(whole).record["data"]["train"]["records"]
        curve[count] = _print_scores(f"phoner, all sentences, {name}", test, whole)
    (corpora.work / "curve.svg").write_text(line_plot(curves, "PhoNER sentences", "Test micro F1"))


def peer(corpora: Corpora) -> None:
    """Trains XLM-R base and vnner on the same 200 sentences. XLM-R's predictions are cached."""
    sample, test = corpora.sample("phoner", 200), corpora.file("phoner", "test")
    kept = corpora.work / f"{sample.stem}-xlmr"
    predicted, seconds = "predicted.conll", "seconds.txt"
    if not kept.exists():
        with atomic_path(kept) as draft, TemporaryDirectory(dir=corpora.work) as model:
            draft.mkdir()
            (draft / seconds).write_text(f"{contender('xlmr', 'train', model, sample).seconds:.0f}")
            contender("xlmr", "tokens", model, test, draft / predicted)
    result = vnner.evaluate(test, pred=kept / predicted)
    micro, macro = (f"{100 * each.f1:.2f}" for each in (result.micro, result.macro))
    row("phoner, 200 sentences, XLM-R base", micro, micro, macro, "", (kept / seconds).read_text())
    _print_scores("phoner, the same 200, default", test, trained_on(corpora, "phoner", sample, 0))


def teacher(corpora: Corpora) -> None:
    """Trains on 200 sentences, with up to 1,500 more as raw text. An interrupted run resumes."""
    for corpus in ("vietbioner", "phoner", "phoatis"):
        sample, raw = corpora.sample(corpus, 200), corpora.sample(corpus, 1700)
        variants: dict[str, dict[str, Any]] = {
            "": {},
            "-raw": {"raw": raw},
            "-teacher": {"raw": raw, "teacher": "FacebookAI/xlm-roberta-large"},
        }
        for variant, settings in variants.items():
            model = trained_on(corpora, corpus, sample, 0, variant, **settings)
            _print_scores(f"{corpus}, 200 sentences{variant}", corpora.file(corpus, "test"), model)


TABLES: dict[str, Callable[[Corpora], None]] = {
    table.__name__: table
    for table in (
        defaults,
        words,
        ablation,
        small,
        peer,
        teacher,
        best,
        selection,
        suspects,
        nested,
    )
}


def main(
    data: Path,
    tables: Annotated[list[str] | None, typer.Argument(help=", ".join(TABLES))] = None,
    work: Path = Path("build/bench"),
) -> None:
    heading("Test set and model", "Micro F1", "Each seed", "Macro F1", "ECE", "Training, s")
    for table in tables or TABLES:
        TABLES[table](Corpora(data, work))


if __name__ == "__main__":
    typer.run(main)
