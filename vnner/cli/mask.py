"""Defines `vnner mask` and `vnner unmask`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from vnner.cli.console import progress_bar
from vnner.cli.options import TAGGER, Inputs, Output, option, types_option, with_options

Names = list[str] | None


_ALSO = option(list[str], "A further model. All it finds is hidden.", metavar="MODEL")
_TYPES = types_option("Hide only these types, or `personal` data.", "PER,PHONE")


@with_options(["format", "encoding", "paragraphs"], **TAGGER | {"also": _ALSO, "types": _TYPES})
def mask(
    files: Inputs = None,
    text: Annotated[str | None, Option(help="A text to mask, in place of files.")] = None,
    key: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep the hidden texts in this CSV file, or continue it."),
    ] = None,
    text_field: Annotated[
        Names, Option(metavar="NAMES", help="Mask only these keys, headings or columns (from 1).")
    ] = None,
    keep_field: Annotated[Names, Option(metavar="NAMES", help="Never mask these.")] = None,
    hide_field: Annotated[Names, Option(metavar="NAMES", help="Hide all of these.")] = None,
    whole: Annotated[bool, Option("--whole", hidden=True)] = False,  # Old scripts may give it.
    output: Output = None,
    **arguments: Any,
) -> None:
    """Write documents, tables or JSON again, with names, numbers and addresses hidden.

    No model finds every name. Read the result before you pass it on.

    Example: vnner mask contracts/ --types personal --key key.csv -o masked/
    """
    from vnner.api.mask import mask

    with progress_bar("Masking", prints_results=output is None) as progress:
        mask(
            files or (["-"] if text is None else []),
            output=output,
            text=text,
            key=key,
            text_fields=_split(text_field),
            keep_fields=_split(keep_field),
            hide_fields=_split(hide_field),
            progress=progress,
            **arguments,
        )


@with_options(["format", "encoding"])
def unmask(
    key: Annotated[Path, Option(metavar="FILE", help="The key that `mask` wrote.")],
    files: Inputs = None,
    text: Annotated[str | None, Option(help="A text to unmask, in place of files.")] = None,
    output: Output = None,
    **arguments: Any,
) -> None:
    """Put the hidden texts back, in masked files or in a language model's answer.

    Example: vnner unmask answer.txt --key key.csv
    """
    from vnner.api.mask import unmask

    with progress_bar("Unmasking", prints_results=output is None) as progress:
        files = files or (["-"] if text is None else [])
        unmask(files, output, key=key, text=text, progress=progress, **arguments)


def _split(lists: Names) -> list[str]:
    return [name for names in lists or () for name in names.split(",")]
