"""Reads files, tags them and writes the results."""

import sys
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from vnner.arguments import as_list, check_min_score
from vnner.document import Document
from vnner.errors import Place, UsageError
from vnner.formats import Reading, ReadOptions, Role, WriteOptions, write
from vnner.formats.containers import Paths
from vnner.formats.options import FIELD_OPTIONS
from vnner.formats.progress import Progress
from vnner.formats.writing import Output, carries_labels, output_format, own_format
from vnner.model.folder import GENERAL
from vnner.tagger import Tagger, load
from vnner.tagging.combination import ModelNames, RulesFiles, Types


def predict(
    files: Paths = (),
    model: str | Path | Tagger = GENERAL,
    output: Output | None = None,
    *,
    text: str | None = None,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    values: bool = False,
    to: str | None = None,
    min_score: float = 0.0,
    threads: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> int:
    """Tags `files` or one `text`, writes the records in order, and returns their number.

    Args:
        files: Files or folders in any format, or `-` for standard input.
        model: A model folder, `"general"` or a tagger.
        output: A path or a stream, by default standard output.
        text: One text to tag, in place of `files`.
        also: Further models. Where spans overlap, the one with the higher score is kept.
        rules: Tables of phrases and patterns. A rule wins over a model.
        types: The entity types to keep, by default all.
        values: Whether to add what each entity stands for. A workbook always has values.
        to: The format to write. The default follows the output's extension. Without one, columns
            are written as columns, and any other input as JSON Lines.
        min_score: Entities with a lower score are left out.
        threads: The most CPU threads to use.
        workers: Tag in this many local processes. `output` is then a folder of parts. Only its
            missing parts are written, and only their records are counted.
        scheduler: Tag in the same way on the Dask cluster at this address.
        options: How to read the files.
        progress: Is called with the share of the files that has been read, but not by workers.
    """
    if (text is None) == (not files):
        raise UsageError("give either files or --text.")
    check_min_score(min_score)
    output = sys.stdout if output is None else output
    to = output_format(to, output)
    files = as_list(files)
    if has_workers := workers is not None or scheduler is not None:
        _check_workers(files, output, workers, scheduler)
    values = values or to == "xlsx"
    tagger = load(model, threads, also=also, rules=rules, types=types, values=values)
    options = replace(options or ReadOptions(), columns=tagger.columns)
    if text is not None and options.given("format", "encoding", *FIELD_OPTIONS):
        raise UsageError("--text is tagged as it stands. Leave out the options for reading files.")
    reading = Reading(files, Role.INPUT, options, output=output, progress=progress, keep_going=True)
    reading.carries_labels = partial(carries_labels, to)
    if has_workers:
        from vnner.integrations.dask import run
        from vnner.integrations.shards import plan

        job, shards = plan(reading, tagger, Path(str(output)), to, min_score)
        return run(job, shards, tagger, workers or 1, scheduler)
    given = Document(text or "", paragraphs=options.paragraphs, place=Place("--text", 1))
    documents = iter(reading if text is None else [given])
    first = list(islice(documents, 1))
    # Column formats cannot hold scores, so the time to compute them is saved.
    scored = (to or next(map(own_format, first), None)) not in ("conll", "conllu")
    tagged = tagger.tag_documents(
        chain(first, documents), min_score=min_score, scored=scored, idle=reading.is_idle
    )
    settings = WriteOptions.for_predictions(reading.has_several_files, tagger.value_fields)
    inputs: list[str | Path] = [*reading.files, *tagger.combination.files]
    count = write(tagged, output, to, settings, inputs=inputs, is_idle=reading.is_idle)
    reading.findings.raise_unreadable()
    return count


def _check_workers(
    files: list[str | Path], output: Output, workers: int | None, scheduler: str | None
) -> None:
    if (workers is None) == (not scheduler) or (workers is not None and workers < 1):
        raise UsageError("give either --workers, 1 or more, or the address of a --scheduler.")
    if not files or not isinstance(output, str | Path):
        raise UsageError("workers tag files into a folder. Give files, and -o FOLDER.")
    for path in map(Path, files):
        if path.is_dir() and Path(output).resolve().is_relative_to(path.resolve()):
            message = f"this is in the input folder {path}. Give -o a folder outside it."
            raise UsageError(message, Place(str(output)))
