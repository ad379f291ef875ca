"""Defines the shorter commands. Each calls the function of the same name in `vnner.api`."""

import json
from operator import not_
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import vnner
from vnner.cli.console import progress_bar, say
from vnner.cli.options import (
    READING,
    TAGGER,
    THREADS,
    TO,
    VALUES,
    Inputs,
    Output,
    files_option,
    model_option,
    option,
    types_option,
    with_options,
)
from vnner.errors import UsageError
from vnner.text.schemes import SCHEMES

_AsJson = Annotated[bool, Option("--json", help="Print the whole result as JSON.")]
_MIN_SCORE = option(float, "Leave out predictions with a lower score.", min=0, max=1)


@with_options(
    reading=[*READING, "paragraphs", "whole"],
    text=option(str, "A text to tag, in place of files."),
    to=TO,
    values=VALUES,
    min_score=_MIN_SCORE,
    **TAGGER,
    workers=option(int, "Tag in this many Dask processes. -o is then a folder of parts.", min=1),
    scheduler=option(str, "Tag on this running Dask cluster.", metavar="ADDRESS"),
)
def predict(files: Inputs = None, output: Output = None, **arguments: Any) -> None:
    """Find the entities in text, documents, tables, JSON or columns.

    Example: vnner predict notes.txt -o notes.jsonl
    """
    files = files or ([] if "text" in arguments else ["-"])
    with progress_bar("Tagging", prints_results=output is None) as progress:
        vnner.predict(files, output=output, progress=progress, **arguments)


@with_options(
    reading=[*READING, "paragraphs", "whole", "columns", "unlabelled"],
    types=types_option("The entity types to label.", "BRAND,SIZE"),
    model=model_option("A model to correct, such as `general`."),
    rules=files_option("A word list, for the first suggestions and for training."),
    review=option(bool, "Correct the likeliest wrong labels of a labelled corpus.", "--review"),
    port=option(int, "The port. By default a free one.", min=0, max=65535),
    browser=option(bool, "Only print the address.", "--no-browser", convert=not_),
    threads=THREADS,
)
def label(
    files: Annotated[list[str], Argument(metavar="POOL", help="Files or folders to label.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="PROJECT", help="The project folder.")
    ],
    **arguments: Any,
) -> None:
    """Label records in the browser, while a model learns from your answers.

    Example: vnner label titles.csv --text-field title --types BRAND,SIZE -o project
    """

    def ready(address: str) -> None:
        say(f"Open {address} to label. Ctrl-C stops.")

    with progress_bar("Finding wrong labels") as progress:
        vnner.label(files, output, progress=progress, ready=ready, **arguments)


def _label_map(renames: list[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for rename in ",".join(renames).split(","):
        old, _, new = (part.strip() for part in rename.partition("="))
        if not old or not new:
            raise UsageError(f"--map takes OLD=NEW, such as LOCATION=LOC, not {rename!r}.")
        if names.setdefault(old, new) != new:
            raise UsageError(f"--map gives {old} two new names. Keep one.")
    return names


_MODELS = option(
    list[str],
    "A model folder, or `general`. Give two to compare.",
    "--model",
    "-m",
    metavar="MODEL",
)


@with_options(
    reading=[*READING, "unlabelled", "strict"],
    **TAGGER | {"model": _MODELS},
    pred=files_option("Predictions to score in place of a model. Give two to compare."),
    report=option(Path, "Write the error analysis as one page.", metavar="FILE.html"),
    train=files_option("Training data, to score seen and unseen entities apart."),
    label_map=option(
        list[str],
        "Rename a type on both sides. OLD=O leaves it out.",
        "--map",
        metavar="OLD=NEW",
        convert=_label_map,
    ),
    min_score=_MIN_SCORE,
)
def evaluate(
    gold: Annotated[list[str], Argument(metavar="GOLD", help="Files with the right labels.")],
    as_json: _AsJson = False,
    **arguments: Any,
) -> None:
    """Score a model or its predictions: precision, recall and F1 by entity type.

    Example: vnner evaluate test.conll -m model --train train.conll --report report.html
    """
    from vnner.evaluation.table import table

    result = vnner.evaluate(gold, **arguments)
    print(json.dumps(result.to_dict(), indent=2) if as_json else table(result))


_TO_IMPROVE = model_option("The model to improve. Without one, picks vary, and half match --rules.")


@with_options(
    reading=[*READING, "paragraphs", "whole"],
    n=option(int, "How many records to pick.", "--count", "-n", min=1, show_default="50"),
    exclude=files_option("Records that are labelled already, in any format."),
    to=TO,
    **TAGGER | {"model": _TO_IMPROVE},
)
def select(
    files: Annotated[list[str], Argument(metavar="POOL", help="Unlabelled files or folders.")],
    output: Output = None,
    **arguments: Any,
) -> None:
    """Pick the records most worth labelling, and write them with predictions to correct.

    Example: vnner select notes.txt -m model --exclude done.jsonl --to doccano -o next.jsonl
    """
    with progress_bar("Reading") as progress:
        vnner.select(files, output=output, progress=progress, **arguments)


@with_options(
    reading=[*READING, "columns", "paragraphs", "whole", "unlabelled"],
    suspects=option(bool, "Rank probably wrong labels, by cross-validation.", "--suspects"),
    threads=THREADS,
)
def check(
    files: Annotated[list[str], Argument(metavar="FILE", help="Files or folders, train first.")],
    as_json: _AsJson = False,
    **arguments: Any,
) -> None:
    """Check annotated data before training. Exits with 1 if a line is broken.

    Example: vnner check train.conll dev.conll test.conll
    """
    from vnner.checking.summary import summary

    with progress_bar("Cross-validating") as progress:
        result = vnner.check(files, progress=progress, **arguments)
    print(json.dumps(result.to_dict(), indent=2) if as_json else summary(result))
    if result.faults:
        raise Exit(1)


@with_options(
    reading=[*READING, "columns", "paragraphs", "whole", "unlabelled", "strict"],
    to=TO,
    scheme=option(str, f"The tags to write: {', '.join(SCHEMES)}.", show_default="BIO"),
    predicted=option(bool, "Take what `predict` added, and not the gold labels.", "--predicted"),
)
def convert(
    files: Annotated[list[str], Argument(metavar="FILE", help="Files, folders, or - for a pipe.")],
    output: Output = None,
    **arguments: Any,
) -> None:
    """Write annotated text in another format.

    Example: vnner convert doccano.jsonl --to conll -o train.conll
    """
    vnner.convert(files, output=output, **arguments)


@with_options(
    host=option(str, "The address. 0.0.0.0 lets other machines in.", show_default="127.0.0.1"),
    port=option(int, "The port. 0 takes a free one.", min=0, max=65535, show_default="8000"),
    values=VALUES,
    **TAGGER,
)
def serve(**arguments: Any) -> None:
    """Find and mask entities over HTTP, with a page to try text on.

    Example: vnner serve -m project/model --port 8000
    """
    vnner.serve(ready=lambda address: say(f"Serving at {address} until Ctrl-C."), **arguments)
