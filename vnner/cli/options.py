"""Declares the options that a command passes on to its function in `vnner.api`."""

import functools
from collections.abc import Callable, Sequence
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from typer import Argument, Option

from vnner.cli.console import show_messages
from vnner.errors import UsageError
from vnner.formats import ReadOptions
from vnner.formats.registry import WRITERS

Command = Callable[..., None]


def option(
    kind: Any, help: str, *flags: str, convert: Callable[[Any], Any] | None = None, **more: Any
) -> Any:
    """Returns typer's annotation of an option. `convert` turns its value into the API's form."""
    return Annotated[kind | None, Option(*flags, help=help, **more), convert]


def with_options(reading: Sequence[str] = (), **options: Any) -> Callable[[Command], Command]:
    """Makes a decorator that adds options to a command, which receives them as `**arguments`.

    An option that the user leaves out is not among the arguments, so the API's default holds.
    Every command also gets --quiet.

    Args:
        reading: Fields of `ReadOptions`. Their options arrive together, as `options`.
        options: The result of `option` for each keyword of the API.
    """
    options |= {name: _READING[name] for name in reading} | {"quiet": _QUIET}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            for name, annotation in options.items():
                value, convert = arguments.pop(name), get_args(annotation)[-1]
                if value is not False and value not in (None, []):
                    arguments[name] = convert(value) if convert else value
            show_messages(arguments.pop("quiet", False))
            if reading:
                given = {name: arguments.pop(name) for name in reading if name in arguments}
                arguments["options"] = ReadOptions(**given)
            command(**arguments)

        *own, _ = signature(command).parameters.values()
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in options.items()
        ]
        run.__signature__ = Signature(own + added)  # type: ignore[attr-defined]
        return run

    return decorate


def _one_model(models: list[str]) -> str:
    if len(models) > 1:
        raise UsageError(f"give -m once. To run both: -m {models[0]} --also {models[1]}")
    return models[0]


def model_option(help: str, **more: Any) -> Any:
    # Without a list, a second -m would silently replace the first.
    return option(list[str], help, "--model", "-m", metavar="MODEL", convert=_one_model, **more)


def types_option(help: str, metavar: str = "PER,LOC") -> Any:
    return option(list[str], help, metavar=metavar, convert=",".join)


def files_option(help: str) -> Any:
    return option(list[str], help, metavar="FILE")


Inputs = Annotated[
    list[str] | None,
    Argument(metavar="FILE", help="Files or folders.", show_default="standard input"),
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        callback=lambda path: None if str(path) == "-" else path,
        help="The file to write.",
        show_default="standard output",
    ),
]
_QUIET = option(bool, "Show only warnings and errors.", "--quiet", "-q")
THREADS = option(int, "The most CPU threads to use.", min=1)
TO = option(str, f"{', '.join(WRITERS)}. By default, the extension of -o.", metavar="FORMAT")
VALUES = option(bool, "Add normalised amounts, dates, phones, names and places.", "--values")
# These are the keywords of `vnner.load`.
TAGGER = {
    "model": model_option("A model folder, or `general`.", show_default="general"),
    "also": option(
        list[str], "A further model. Of overlapping spans, the higher score wins.", metavar="MODEL"
    ),
    "rules": files_option(
        "A table of `phrase` or `pattern`, and `type`; or TYPE=FILE for a list of phrases."
    ),
    "types": types_option("Keep only these types."),
    "threads": THREADS,
}

_reading = functools.partial(option, rich_help_panel="Reading files")
_READING = {
    "format": _reading(
        str, "The format, if the extension does not name it.", "--from", metavar="FORMAT"
    ),
    "encoding": _reading(
        str,
        "The encoding of files without a byte order mark.",
        metavar="NAME",
        show_default="utf-8",
    ),
    "text_field": _reading(str, "The text's JSON key, heading or column (from 1).", metavar="NAME"),
    "token_column": _reading(str, "The tokens' column (from 1) or JSON key.", metavar="COLUMN"),
    "tag_column": _reading(
        str, "The tags' column (from 1) or JSON key; 4,5 for nested.", metavar="COLUMN"
    ),
    "labels": _reading(
        str,
        "What integer tags stand for, in order: O,B-PER,I-PER.",
        metavar="TAGS",
        convert=lambda tags: tuple(tags.replace(",", " ").split()),
    ),
    "paragraphs": _reading(bool, "In plain text, only a blank line ends a record.", "--paragraphs"),
    "whole": _reading(bool, "Each file of text is one record.", "--whole"),
    "columns": _reading(
        list[str],
        "A further input such as POS: a column number, CoNLL-U field or JSON key.",
        "--column",
        metavar="COLUMN",
        convert=tuple,
    ),
    "unlabelled": _reading(
        Literal["keep", "drop"], "Keep or drop the records that nobody seems to have labelled."
    ),
    "strict": _reading(bool, "A span that is ill-formed in its tag scheme is dropped.", "--strict"),
}
READING = ("format", "encoding", "text_field", "token_column", "tag_column", "labels")
