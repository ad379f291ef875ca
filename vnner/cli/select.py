"""Defines `vnner select`."""

from typing import Annotated

from typer import Argument, Option

from vnner.cli.console import Quiet, progress_bar
from vnner.cli.options import Output, TaggerOptions, Threads, To, reading, tagger_options
from vnner.formats import ReadOptions

_Model = Annotated[
    list[str] | None,
    Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="The model to improve. Without one, picks are diverse, and half match --rules.",
    ),
]


@reading("paragraphs", "whole")
@tagger_options(model=_Model)
def select(
    files: Annotated[list[str], Argument(metavar="POOL", help="Unlabelled files or folders.")],
    count: Annotated[int, Option("--count", "-n", min=1, help="How many records to pick.")] = 50,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Records that are labelled already, in any format."),
    ] = None,
    output: Output = None,
    to: To = None,
    threads: Threads = None,
    quiet: Quiet = False,
    *,
    tagger: TaggerOptions,
    options: ReadOptions,
) -> None:
    """Pick the records most worth labelling, and write them with predictions to correct.

    Example: vnner select notes.txt -m model --exclude done.jsonl --to doccano -o next.jsonl
    """
    from vnner.api.select import select

    with progress_bar("Reading") as progress:
        select(
            files,
            output=output,
            n=count,
            exclude=exclude or (),
            to=to,
            threads=threads,
            options=options,
            progress=progress,
            **tagger,
        )
