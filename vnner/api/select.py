"""Choosing what to label."""

import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vnner.arguments import as_list
from vnner.document import Document
from vnner.errors import UsageError
from vnner.formats import Reading, ReadOptions, Role, WriteOptions, write
from vnner.formats.containers import Paths
from vnner.formats.progress import Progress
from vnner.formats.writing import Output, output_format
from vnner.selection.choice import choose
from vnner.selection.labelled import read_labelled
from vnner.tagger import Tagger
from vnner.tagging.combination import (
    Combination,
    ModelName,
    ModelNames,
    RulesFiles,
    Types,
)

logger = logging.getLogger(__name__)


def select(
    files: Paths,
    model: ModelName | None = None,
    output: Output | None = None,
    *,
    n: int = 50,
    exclude: Paths = (),
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    to: str | None = None,
    threads: int | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> int:
    """Write the records most worth labelling, with predictions, and return how many there were.

    Args:
        files: The pool of unlabelled text: files or folders in any format.
        model: The model to improve. Without one, records are picked for variety and by `rules`.
        output: A path or a stream, by default standard output.
        n: How many records to pick.
        exclude: Files, in any format, whose records are labelled already.
        also: Further models, which add to the predictions.
        rules: Tables of phrases and patterns, which add to the predictions.
        types: The entity types to predict and to be in doubt about, by default all.
        to: The format to write. By default that of the output's extension, or JSON Lines.
        threads: The most CPU threads to use.
        options: How to read the pool.
        progress: Is told the share of the pool that has been read.
    """
    if n < 1 or not files:
        raise UsageError("give files to pick from, and -n of 1 or more.")
    output = sys.stdout if output is None else output
    to = output_format(to, output)
    if to == "csv":
        raise UsageError(
            "CSV has a row for each entity, not each pick. Write .jsonl, or --to text."
        )
    exclude = as_list(exclude)
    tagger = Tagger(Combination.load(model, also, rules, types), threads)
    options = replace(options or ReadOptions(), columns=tagger.columns)
    pool = Reading(files, Role.INPUT, options, output=output, progress=progress)
    inputs: list[str | Path] = [*pool.files, *tagger.combination.files]
    inputs += Reading(exclude, Role.INPUT).files

    def picks() -> Iterator[Document]:
        labelled = read_labelled(exclude, options)
        # Out of their order, sentences cannot be written back as the lines that they came as.
        for document in choose(pool, n, tagger, labelled, by_doubt=model is not None):
            yield replace(document, block=None)

    settings = WriteOptions(predicted=True, name_places=pool.has_several_files)
    # Lazily, so that an output that cannot be written fails before the pool is read.
    count = write(picks(), output, to, settings, inputs=inputs)
    if count < n:
        logger.warning("there are only %d different records left to pick.", count)
    return count
