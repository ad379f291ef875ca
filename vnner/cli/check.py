"""`vnner check`."""

import json
from typing import Annotated

from typer import Argument, Exit, Option

from vnner.cli.console import Quiet
from vnner.cli.options import reading
from vnner.formats import ReadOptions


@reading("columns", "paragraphs", "whole", "unlabelled")
def check(
    files: Annotated[
        list[str], Argument(metavar="FILE", help="Annotated files or folders, train first.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print everything found, as JSON.")] = False,
    quiet: Quiet = False,
    *,
    options: ReadOptions,
) -> None:
    """Look over annotated data before training. Exits with 1 if a line is broken.

    Example: vnner check train.conll dev.conll test.conll
    """
    from vnner.api.check import check
    from vnner.checking.summary import summary

    result = check(files, options)
    print(json.dumps(result.to_dict(), indent=2) if as_json else summary(result))
    if result.faults:
        raise Exit(1)
