"""Prints the table of speeds, or some of its parts."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.corpora import Corpora
from benchmarks.speed.growth import growth
from benchmarks.speed.latency import latency
from benchmarks.speed.tagging import formats, shapes, text, tokens
from benchmarks.speed.training import training
from benchmarks.table import heading

# Training comes first, as the others use its models.
TABLES: dict[str, Callable[[Corpora], None]] = {
    table.__name__: table for table in (training, tokens, text, formats, shapes, latency, growth)
}


def main(
    data: Path,
    tables: Annotated[list[str] | None, typer.Argument(help=", ".join(TABLES))] = None,
    work: Path = Path("build/bench"),
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    heading("Work", "Who", "Speed", "Ratio", "F1", "Peak MB")
    for table in tables or TABLES:
        TABLES[table](Corpora(data, work))


typer.run(main)
