"""Tagging files."""

import sys
from dataclasses import replace
from pathlib import Path

from vnner.document import Document
from vnner.errors import Place, UsageError
from vnner.formats import Reading, ReadOptions, Role, WriteOptions, write
from vnner.formats.reading import Paths
from vnner.formats.writing import Output, output_format
from vnner.model.folder import GENERAL
from vnner.tagging import Tagger, load


def predict(
    files: Paths = (),
    model: str | Path | Tagger = GENERAL,
    output: Output | None = None,
    *,
    text: str | None = None,
    to: str | None = None,
    min_score: float = 0.0,
    threads: int | None = None,
    options: ReadOptions | None = None,
) -> int:
    """Tag `files` or one `text`, write the records in order, and return how many there were.

    `output` is a path or a stream, by default standard output. Without `to`, its extension gives
    the format; failing that, columns come back as columns and all else as JSON Lines.
    """
    if (text is None) == (not files):
        raise UsageError("give either files or --text.")
    if not 0 <= min_score <= 1:
        raise UsageError(f"--min-score is {min_score}. Give a score from 0 to 1.")
    output = sys.stdout if output is None else output
    to = output_format(to, output)
    tagger = model if isinstance(model, Tagger) else load(model, threads)
    options = replace(options or ReadOptions(), columns=tagger.columns)
    reading = Reading(files, Role.INPUT, options)
    given = Document(text or "", wrapped=options.paragraphs, place=Place("--text", 1))
    tagged = tagger.tag_documents(
        reading if text is None else [given], min_score=min_score, idle=reading.is_idle
    )
    settings = WriteOptions(predicted=True, name_places=reading.has_several_files)
    return write(tagged, output, to, settings, inputs=reading.files, is_idle=reading.is_idle)
