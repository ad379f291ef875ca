"""Defines `vnner convert`."""

from typing import Annotated

from typer import Argument, Option

from vnner.cli.console import Quiet
from vnner.cli.options import Output, To, reading
from vnner.formats import ReadOptions
from vnner.text.schemes import SCHEMES


@reading("columns", "paragraphs", "whole", "unlabelled", "strict")
def convert(
    files: Annotated[
        list[str], Argument(metavar="FILE", help="Files or folders; - is standard input.")
    ],
    to: To = None,
    output: Output = None,
    scheme: Annotated[str, Option(help=f"The tags to write: {', '.join(SCHEMES)}.")] = "BIO",
    predicted: Annotated[
        bool, Option("--predicted", help="Take what `predict` added, and not the gold labels.")
    ] = False,
    quiet: Quiet = False,
    *,
    options: ReadOptions,
) -> None:
    """Write annotated text in another format.

    Example: vnner convert doccano.jsonl --to conll -o train.conll
    """
    from vnner.api.convert import convert

    convert(files, to, output, scheme=scheme, predicted=predicted, options=options)
