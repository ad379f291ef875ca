"""Defines `vnner evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vnner.cli.console import Quiet
from vnner.cli.options import Also, Rules, Threads, Types, joined, reading
from vnner.errors import UsageError
from vnner.formats import ReadOptions


@reading("unlabelled", "strict")
def evaluate(
    gold: Annotated[list[str], Argument(metavar="GOLD", help="Files with the right labels.")],
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A model folder, or `general`. Give two to compare them.",
            show_default="general",
        ),
    ] = None,
    pred: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Predictions to score in place of a model. Give two to compare."
        ),
    ] = None,
    also: Also = None,
    rules: Rules = None,
    types: Types = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of the table.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write the error analysis as one page.")
    ] = None,
    train: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Training data, to score seen and unseen entities apart."),
    ] = None,
    renames: Annotated[
        list[str] | None,
        Option(
            "--map", metavar="OLD=NEW", help="Rename a type on both sides. OLD=O leaves it out."
        ),
    ] = None,
    min_score: Annotated[
        float, Option(min=0, max=1, help="Count only predictions with at least this score.")
    ] = 0.0,
    threads: Threads = None,
    quiet: Quiet = False,
    *,
    options: ReadOptions,
) -> None:
    """Score a model or its predictions: precision, recall and F1 by entity type.

    Example: vnner evaluate test.conll -m model --train train.conll --report report.html
    """
    from vnner.api.evaluate import evaluate
    from vnner.evaluation.table import table

    result = evaluate(
        gold,
        model,
        pred,
        also=also or (),
        rules=rules or (),
        types=joined(types),
        label_map=_label_map(renames or []),
        train=train,
        min_score=min_score,
        report=report,
        threads=threads,
        options=options,
    )
    print(json.dumps(result.to_dict(), indent=2) if as_json else table(result))


def _label_map(renames: list[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for rename in ",".join(renames).split(",") if renames else ():
        old, _, new = (part.strip() for part in rename.partition("="))
        if not old or not new:
            raise UsageError(f"--map takes OLD=NEW, such as LOCATION=LOC, not {rename!r}.")
        if names.setdefault(old, new) != new:
            raise UsageError(f"--map gives {old} two new names. Keep one.")
    return names
