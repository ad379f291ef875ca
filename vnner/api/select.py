"""Chooses the records to label next."""

import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vnner.arguments import as_list
from vnner.document import Document
from vnner.errors import UsageError
from vnner.formats import Output, Paths, Progress, Reading, ReadOptions, Role, WriteOptions, write
from vnner.formats.writing import output_format
from vnner.selection import choose
from vnner.tagger import Tagger
from vnner.tagging.combination import Combination, ModelName, ModelNames, RulesFiles, Types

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
    """Writes the records most worth labelling, with predictions, and returns their number.

    Args:
        files: The pool of unlabelled text: files or folders in any format.
        model: The model to improve. Without one, records are picked for diversity and by `rules`.
        output: A path or a stream, by default standard output.
        n: How many records to pick.
        exclude: Files, in any format, whose records are labelled already.
        also: Further models, which add to the predictions.
        rules: Tables of phrases and patterns, which add to the predictions.
        types: The entity types to predict and to measure uncertainty for, by default all.
        to: The format to write. By default that of the output's extension, or JSON Lines.
        threads: The most CPU threads to use.
        options: How to read the pool.
        progress: Is called with the share of the pool that has been read.
    """
    if n < 1 or not files:
        raise UsageError("give files to pick from, and -n of 1 or more.")
    output = sys.stdout if output is None else output
    to = output_format(to, output)
    if to == "csv":
        raise UsageError(
            "CSV has a row for each entity, not each pick. Write .jsonl, or --to text."
        )
    tagger = Tagger(Combination.load(model, also, rules, types), threads)
    options = replace(options or ReadOptions(), columns=tagger.columns)
    pool = Reading(files, Role.INPUT, options, output=output, progress=progress, keep_going=True)
    # Labelled files may be laid out as the pool is, or come from a labelling tool.
    as_exported = replace(options, format=None, columns=())
    labelled = Reading(as_list(exclude), Role.INPUT, as_exported, allow_unused=True)

    def picks() -> Iterator[Document]:
        texts = [Document(document.text) for document in labelled]
        for document in choose(pool, n, tagger, texts, by_uncertainty=model is not None):
            # The picks are reordered, so they cannot be written back as their original lines.
            yield replace(document, block=None)

    settings = WriteOptions(predicted=True, name_places=pool.has_several_files)
    inputs: list[str | Path] = [*pool.files, *labelled.files, *tagger.combination.files]
    # The picks are made lazily, so that a bad output path fails before the pool is read.
    count = write(picks(), output, to, settings, inputs=inputs)
    pool.findings.raise_unreadable()
    if count < n:
        logger.warning("there are only %d different records left to pick.", count)
    return count
