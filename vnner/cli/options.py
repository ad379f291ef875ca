"""Defines the options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from typer import Argument, Option

from vnner.errors import UsageError
from vnner.formats import ReadOptions
from vnner.formats.registry import WRITERS

Inputs = Annotated[
    list[str] | None,
    Argument(metavar="FILE", help="Files or folders.", show_default="standard input"),
]
Model = Annotated[
    list[str] | None,  # Without a list, a second -m would silently replace the first.
    Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A model folder, or `general`.",
        show_default="general",
    ),
]
Also = Annotated[
    list[str] | None,
    Option(metavar="MODEL", help="A further model. Of overlapping spans, the higher score wins."),
]
Rules = Annotated[
    list[str] | None,
    Option(
        metavar="FILE",
        help="A table of `phrase` or `pattern`, and `type`; or TYPE=FILE for a list of phrases.",
    ),
]
Types = Annotated[list[str] | None, Option(metavar="PER,LOC", help="Keep only these types.")]
Values = Annotated[
    bool, Option("--values", help="Add normalised amounts, dates, phones, names and places.")
]
Threads = Annotated[
    int | None, Option(min=1, help="The most CPU threads to use.", show_default=False)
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
To = Annotated[
    str | None,
    Option(metavar="FORMAT", help=f"{', '.join(WRITERS)}. By default, the extension of -o."),
]


def one_model(models: list[str] | None) -> str | None:
    if models and len(models) > 1:
        raise UsageError(f"give -m once. To run both: -m {models[0]} --also {models[1]}")
    return models[0] if models else None


def joined(lists: list[str] | None) -> str | None:
    """Joins the values of a repeated option, each of which may be a list with commas."""
    return ",".join(lists) if lists else None


def _option(*flags: str, metavar: str | None = None, help: str) -> Any:
    return Option(*flags, metavar=metavar, help=help, rich_help_panel="Reading files")


# Each key is the field of ReadOptions that the option sets.
_READING: dict[str, Any] = {
    "format": Annotated[
        str | None,
        _option("--from", metavar="FORMAT", help="The format, if the extension does not name it."),
    ],
    "encoding": Annotated[
        str, _option(metavar="NAME", help="The encoding of files without a byte order mark.")
    ],
    "text_field": Annotated[
        str | None, _option(metavar="NAME", help="The text's JSON key, heading or column (from 1).")
    ],
    "token_column": Annotated[
        str | None, _option(metavar="COLUMN", help="The tokens' column (from 1) or JSON key.")
    ],
    "tag_column": Annotated[
        str | None,
        _option(metavar="COLUMN", help="The tags' column (from 1) or JSON key; 4,5 for nested."),
    ],
    "labels": Annotated[
        str | None,
        _option(metavar="TAGS", help="What integer tags stand for, in order: O,B-PER,I-PER."),
    ],
    "paragraphs": Annotated[
        bool, _option("--paragraphs", help="In plain text, only a blank line ends a record.")
    ],
    "whole": Annotated[bool, _option("--whole", help="Each file of text is one record.")],
    "columns": Annotated[
        list[str] | None,
        _option(
            "--column",
            metavar="COLUMN",
            help="A further input such as POS: a column number, CoNLL-U field or JSON key.",
        ),
    ],
    "unlabelled": Annotated[
        Literal["keep", "drop"] | None,
        _option(help="Keep or drop the records that nobody seems to have labelled."),
    ],
    "strict": Annotated[
        bool, _option("--strict", help="A span that is ill-formed in its tag scheme is dropped.")
    ],
}
_COMMON = ("format", "encoding", "text_field", "token_column", "tag_column", "labels")

Command = Callable[..., None]


class TaggerOptions(TypedDict, total=False):
    """Holds the keywords of `vnner.load` that the user gave, for a command to pass on."""

    model: str
    also: list[str]
    rules: list[str]
    types: str


def tagger_options(**annotations: Any) -> Callable[[Command], Command]:
    """Makes a decorator that expands the parameter `tagger: TaggerOptions` into four options.

    These are -m, --also, --rules and --types. `annotations` can give any of them another help text.
    """

    def collect(model: Any, types: Any, **lists: Any) -> dict[str, Any]:
        given = {"model": one_model(model), "types": joined(types), **lists}
        return {name: value for name, value in given.items() if value is not None}

    options = {"model": Model, "also": Also, "rules": Rules, "types": Types} | annotations
    return _option_group("tagger", options, {}, collect)


def reading(*extra: str, common: tuple[str, ...] = _COMMON) -> Callable[[Command], Command]:
    """Makes a decorator that expands the parameter `options: ReadOptions` into its options.

    `extra` names the fields that the command takes beyond the `common` ones:

        @reading("columns", "unlabelled")
        def train(files: list[str], *, options: ReadOptions) -> None: ...
    """

    def collect(**values: Any) -> ReadOptions:
        given = {name: value for name, value in values.items() if value}
        given["labels"] = tuple(given.get("labels", "").replace(",", " ").split())
        given["columns"] = tuple(given.get("columns", ()))
        return ReadOptions(**given)

    options = {name: _READING[name] for name in (*common, *extra)}
    defaults = {name: getattr(ReadOptions, name) for name in options.keys() - {"labels", "columns"}}
    return _option_group("options", options, defaults, collect)


def _option_group(
    parameter: str, options: dict[str, Any], defaults: dict[str, Any], collect: Callable[..., Any]
) -> Callable[[Command], Command]:
    """Replaces one parameter of a command by several `options`, which `collect` joins again."""

    def expand(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**arguments: Any) -> None:
            group = collect(**{name: arguments.pop(name) for name in options})
            command(**arguments, **{parameter: group})

        own = inspect.signature(command).parameters
        parameters = [own[name] for name in own if name != parameter] + [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=defaults.get(name), annotation=option
            )
            for name, option in options.items()
        ]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return expand
