"""Writing files again with their entities hidden."""

import sys
from collections.abc import Sequence
from pathlib import Path

from vnner.arguments import as_list
from vnner.errors import UsageError
from vnner.formats import ReadOptions
from vnner.formats.containers import Paths
from vnner.formats.progress import Progress
from vnner.formats.writing import Output
from vnner.masking.masker import Masker
from vnner.masking.outputs import rewrite_files, write_text
from vnner.masking.passages import Fields
from vnner.model.folder import GENERAL
from vnner.tagger import Tagger, load
from vnner.tagging.combination import ModelNames, RulesFiles, Types


def mask(
    files: Paths = (),
    model: str | Path | Tagger = GENERAL,
    output: Output | None = None,
    *,
    text: str | None = None,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    text_fields: str | Sequence[str] = (),
    threads: int | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> None:
    """Write `files` or one `text` again, with a placeholder such as `[PER_1]` for each entity.

    Args:
        files: Text, tables, JSON, Word or Parquet files, folders, or `-` for standard input.
        model: A model folder, `"general"` or a tagger.
        output: A path or a stream, by default standard output. For several files, a new folder.
        text: One text to mask, in place of `files`.
        also: Further models. What any of them finds is hidden.
        rules: Tables of phrases and patterns to hide too. Those of type `O` are spared.
        types: The entity types to hide, by default all.
        text_fields: The only columns or JSON keys to mask, by default all.
        threads: The most CPU threads to use.
        options: The `format` and `encoding` of the files, and whether they are in `paragraphs`.
            With `whole`, all the rows or records of a file are one document.
        progress: Is told the share of the files that has been read.
    """
    files, options = as_list(files or ()), options or ReadOptions()
    given = [*as_list(text_fields), *as_list(options.text_field)]
    names = tuple(filter(None, (str(name).strip() for name in given)))
    if (text is None) == (not files):
        raise UsageError("give either files or --text.")
    if text is not None and (names or options.given("format", "encoding")):
        raise UsageError("--text is masked as it stands. Leave out the options for reading files.")
    for name in options.given("token_column", "tag_column", "labels", "columns"):
        raise UsageError(f"mask has no use for the option {name}. Leave it out.")
    tagger = load(model, threads, also=also, rules=rules, types=types)
    output = sys.stdout if output is None else output
    spared = list(map(str, tagger.combination.files))
    if text is not None:
        write_text(tagger.mask(text, paragraphs=options.paragraphs) + "\n", output, spared)
    else:
        masker = Masker(tagger, paragraphs=options.paragraphs)
        rewrite_files(files, output, masker, Fields(names), options, spared, progress)
