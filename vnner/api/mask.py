"""Writes files again with their entities hidden, and puts the entities back."""

import logging
from collections.abc import Sequence
from pathlib import Path

from vnner.arguments import as_list, type_names
from vnner.errors import Place, UsageError, listed
from vnner.formats import Output, Paths, Progress, ReadOptions
from vnner.masking.key import PlaceholderKey, Unmasker
from vnner.masking.masker import Masker
from vnner.masking.outputs import rewrite_input
from vnner.masking.passages import FieldChoice
from vnner.masking.personal import PERSONAL
from vnner.model.folder import GENERAL
from vnner.tagger import Tagger, load
from vnner.tagging.combination import ModelNames, RulesFiles, Types

logger = logging.getLogger(__name__)

FieldNames = str | Sequence[str]


def mask(
    files: Paths = (),
    model: str | Path | Tagger = GENERAL,
    output: Output | None = None,
    *,
    text: str | None = None,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    key: str | Path | None = None,
    text_fields: FieldNames = (),
    keep_fields: FieldNames = (),
    hide_fields: FieldNames = (),
    threads: int | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> None:
    """Writes `files` or one `text` again, with a placeholder such as `[PER_1]` for each entity.

    Args:
        files: Files of text, tables or documents, folders, or `-` for standard input.
        model: A model folder, `"general"` or a tagger.
        output: A path or a stream, by default standard output. For several files, a new folder.
        text: One text to mask, in place of `files`.
        also: Further models. What any of them finds is hidden.
        rules: Tables of phrases and patterns to hide too. Those of type `O` are never hidden.
        types: The entity types to hide, by default all. `"personal"` stands for personal data.
        key: A CSV file that keeps the placeholders and their texts. An existing one is continued.
        text_fields: The only columns or JSON keys to mask, by default all.
        keep_fields: Columns or JSON keys to leave as they are.
        hide_fields: Columns or JSON keys whose values are hidden whole.
        threads: The most CPU threads to use.
        options: The `format` and `encoding` of the files, and whether they are in `paragraphs`.
        progress: Is called with the share of the files that has been read.
    """
    files, options = as_list(files or ()), options or ReadOptions()
    only = [*as_list(text_fields), *as_list(options.text_field)]
    fields = FieldChoice(_field_names(only), _field_names(keep_fields), _field_names(hide_fields))
    _check_arguments(files, text, fields, options)
    if key is not None:
        _check_key_place(Path(key), [*files, output])
    # Finding personal data needs every type. Otherwise, a model with no wanted type is not run.
    wanted = None if types is None or PERSONAL in (types := type_names(types)) else types
    tagger = load(model, threads, also=also, rules=rules, types=wanted)
    masker = Masker(tagger, types=types, key=key, paragraphs=options.paragraphs)
    protected = list(map(str, [*tagger.combination.files, *as_list(key)]))
    with masker.using_key():
        rewrite_input(files, text, output, masker, fields, options, protected, progress)


def unmask(
    files: Paths = (),
    output: Output | None = None,
    *,
    key: str | Path,
    text: str | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> None:
    """Writes `files` or one `text` again, with the hidden texts in place of their placeholders.

    Args:
        files: Masked files or folders, a language model's answer, or `-` for standard input.
        output: A path or a stream, by default standard output. For several files, a new folder.
        key: The key that `mask` wrote.
        text: One text to unmask, in place of `files`.
        options: The `format` and `encoding` of the files.
        progress: Is called with the share of the files that has been read.
    """
    files, options = as_list(files or ()), options or ReadOptions()
    _check_arguments(files, text, FieldChoice(), options)
    unmasker = Unmasker(PlaceholderKey.read(Path(key)))
    rewrite_input(files, text, output, unmasker, FieldChoice(), options, [str(key)], progress)
    if unknown := sorted(unmasker.unknown):
        logger.warning("the key lacks these placeholders, so they stay: %s.", listed(unknown))


def _field_names(given: FieldNames) -> tuple[str, ...]:
    return tuple(filter(None, (str(name).strip() for name in as_list(given))))


def _check_arguments(
    files: list[str | Path], text: str | None, fields: FieldChoice, options: ReadOptions
) -> None:
    if (text is None) == (not files):
        raise UsageError("give either files or --text.")
    if text is not None and (fields.names or options.given("format", "encoding")):
        raise UsageError("--text is read as it stands. Leave out the options for reading files.")
    for name in options.given("token_column", "tag_column", "labels", "columns"):
        raise UsageError(f"masking has no use for the option {name}. Leave it out.")
    if both := sorted({*map(str.casefold, fields.keep)} & {*map(str.casefold, fields.hide)}):
        raise UsageError(f"--keep-field and --hide-field both name {listed(both)}. Choose one.")


def _check_key_place(key: Path, places: list[Output | None]) -> None:
    """Refuses a key that would end up in the output, either directly or as one of the inputs."""
    for place in places:
        if isinstance(place, str | Path) and key.resolve().is_relative_to(Path(place).resolve()):
            message = "the key must not be in the input or the output. Give --key another place."
            raise UsageError(message, Place(str(key)))
