"""Defines `vnner check`."""

import json
from typing import Annotated

from typer import Argument, Exit, Option

from vnner.cli.console import Quiet, progress_bar
from vnner.cli.options import Threads, reading
from vnner.formats import ReadOptions


@reading("columns", "paragraphs", "whole", "unlabelled")
def check(
    files: Annotated[
        list[str], Argument(metavar="FILE", help="Annotated files or folders, train first.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print everything found, as JSON.")] = False,
    suspects: Annotated[
        bool, Option("--suspects", help="Rank probably wrong labels, by cross-validation.")
    ] = False,
    threads: Threads = None,
    quiet: Quiet = False,
    *,
    options: ReadOptions,
) -> None:
    """Check annotated data before training. Exits with 1 if a line is broken.

    Example: vnner check train.conll dev.conll test.conll
    """
    from vnner.api.check import check
    from vnner.checking.summary import summary

    with progress_bar("Cross-validating") as progress:
        result = check(files, options, suspects=suspects, threads=threads, progress=progress)
    print(json.dumps(result.to_dict(), indent=2) if as_json else summary(result))
    if result.faults:
        raise Exit(1)
