"""Defines `vnner label`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vnner.cli.console import Quiet, progress_bar, say
from vnner.cli.options import Threads, joined, one_model, reading
from vnner.formats import ReadOptions


@reading("paragraphs", "whole", "columns", "unlabelled")
def label(
    files: Annotated[list[str], Argument(metavar="POOL", help="Files or folders to label.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="PROJECT", help="The project's folder.")
    ],
    types: Annotated[
        list[str] | None, Option(metavar="BRAND,SIZE", help="The entity types to label.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="MODEL", help="A model to correct, such as `general`."),
    ] = None,
    rules: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A word list, for the first suggestions and for training."),
    ] = None,
    review: Annotated[
        bool, Option("--review", help="Correct the likeliest wrong labels of a labelled corpus.")
    ] = False,
    port: Annotated[int, Option(min=0, max=65535, help="The port. 0 takes a free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    threads: Threads = None,
    quiet: Quiet = False,
    *,
    options: ReadOptions,
) -> None:
    """Label records in the browser, while a model learns from your answers.

    Example: vnner label titles.csv --text-field title --types BRAND,SIZE -o project
    """
    from vnner.api.label import label

    with progress_bar("Finding wrong labels") as progress:
        label(
            files,
            output,
            types=joined(types),
            model=one_model(model),
            rules=rules or (),
            review=review,
            port=port,
            browser=not no_browser,
            threads=threads,
            options=options,
            progress=progress,
            ready=lambda address: say(f"Open {address} to label. Ctrl-C stops."),
        )
