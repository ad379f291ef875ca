"""`vnner mask`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from vnner.cli.console import Quiet, progress_bar
from vnner.cli.options import Inputs, Model, Output, Rules, Threads, joined, one_model, reading
from vnner.formats import ReadOptions


@reading("paragraphs", common=("format", "encoding"))
def mask(
    files: Inputs = None,
    text: Annotated[str | None, Option(help="A text to mask, in place of files.")] = None,
    model: Model = None,
    also: Annotated[
        list[str] | None, Option(metavar="MODEL", help="A further model. All finds are hidden.")
    ] = None,
    rules: Rules = None,
    types: Annotated[
        list[str] | None, Option(metavar="PER,PHONE", help="Hide only these types.")
    ] = None,
    text_field: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Mask only these keys, headings or columns (from 1)."),
    ] = None,
    whole: Annotated[
        bool, Option("--whole", help="A name keeps its number through all rows, as in one chat.")
    ] = False,
    output: Output = None,
    threads: Threads = None,
    quiet: Quiet = False,
    *,
    options: ReadOptions,
) -> None:
    """Write text, tables or JSON again, with names, numbers and addresses hidden.

    On real text the bundled model wholly hid 96% of people, phone numbers,
    e-mail addresses, IDs and house numbers, and in forums 93%. Read the result
    before you pass it on.

    Example: vnner mask chats.xlsx -o masked.xlsx
    """
    from vnner.api.mask import mask

    name = one_model(model)
    with progress_bar("Masking", prints_results=output is None) as progress:
        mask(
            files or (["-"] if text is None else []),
            "general" if name is None else name,
            output,
            text=text,
            also=also or (),
            rules=rules or (),
            types=joined(types),
            text_fields=[each for names in text_field or () for each in names.split(",")],
            threads=threads,
            options=replace(options, whole=whole),
            progress=progress,
        )
