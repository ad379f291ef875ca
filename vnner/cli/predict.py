"""Defines `vnner predict`."""

from typing import Annotated

from typer import Option

from vnner.cli.console import Quiet, progress_bar
from vnner.cli.options import (
    Inputs,
    Output,
    TaggerOptions,
    Threads,
    To,
    Values,
    reading,
    tagger_options,
)
from vnner.formats import ReadOptions


@reading("paragraphs", "whole")
@tagger_options()
def predict(
    files: Inputs = None,
    text: Annotated[str | None, Option(help="A text to tag, in place of files.")] = None,
    values: Values = False,
    output: Output = None,
    to: To = None,
    min_score: Annotated[
        float, Option(min=0, max=1, help="Leave out entities with a lower score.")
    ] = 0.0,
    threads: Threads = None,
    workers: Annotated[
        int | None,
        Option(min=1, help="Tag in this many Dask processes. -o is then a folder of parts."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Tag on this running Dask cluster.")
    ] = None,
    quiet: Quiet = False,
    *,
    tagger: TaggerOptions,
    options: ReadOptions,
) -> None:
    """Find the entities in text, documents, tables, JSON or columns.

    Example: vnner predict notes.txt -o notes.jsonl
    """
    from vnner.api.predict import predict

    with progress_bar("Tagging", prints_results=output is None) as progress:
        predict(
            files or (["-"] if text is None else []),
            output=output,
            text=text,
            values=values,
            to=to,
            min_score=min_score,
            threads=threads,
            workers=workers,
            scheduler=scheduler,
            options=options,
            progress=progress,
            **tagger,
        )
