"""Converts annotated text from one format to another."""

import sys
from dataclasses import replace

from vnner.errors import UsageError
from vnner.formats import Output, Paths, Reading, ReadOptions, Role, WriteOptions, write
from vnner.formats.registry import WRITERS
from vnner.formats.writing import output_format
from vnner.text.schemes import scheme_named


def convert(
    files: Paths,
    to: str | None = None,
    output: Output | None = None,
    *,
    scheme: str = "BIO",
    predicted: bool = False,
    options: ReadOptions | None = None,
) -> int:
    """Writes the records of `files` in the format `to`, and returns how many there were.

    Args:
        files: Files or folders in any format, or `-` for standard input.
        to: The format to write. By default that of the output's extension.
        output: A path or a stream, by default standard output.
        scheme: How to spell tags, in formats that have them: BIO, BIOES, BILOU, BMES, IOB1 or IO.
        predicted: Whether to write the entities that `predict` added, and not the gold.
        options: How to read the files.
    """
    output = sys.stdout if output is None else output
    if (to := output_format(to, output)) is None:
        raise UsageError(f"give the format to write with --to: {', '.join(WRITERS)}.")
    settings, writer = WriteOptions(predicted, scheme=scheme_named(scheme)), WRITERS[to]
    if settings.scheme != WriteOptions.scheme and not writer.has_tags:
        raise UsageError(f"--scheme has no use here, as {to} has no tags. Leave it out.")
    options = options or ReadOptions()
    if writer.takes_plain_text:
        options = replace(options, unlabelled=options.unlabelled or "keep")
    role = Role.PREDICTED if predicted else Role.AVAILABLE
    reading = Reading(files, role, options, output=output)
    return write(reading, output, to, settings, inputs=reading.files, is_idle=reading.is_idle)
