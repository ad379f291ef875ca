"""Writes documents to a file or a stream, in any format."""

import io
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, cast

from vnner.document import Document
from vnner.errors import DataError, UsageError
from vnner.files import atomic_text, guarded_output, plain_extension
from vnner.formats.options import WriteOptions
from vnner.formats.registry import WRITERS, writer_named
from vnner.text.normal import escape_control_characters

logger = logging.getLogger(__name__)

Output = str | Path | TextIO

# No writer has these extensions. Each comes with what to do instead.
_NOT_WRITTEN = {
    **dict.fromkeys((".xls", ".ods"), "Name a .xlsx or a .csv file"),
    **dict.fromkeys((".docx", ".pdf"), "Name a .html file for a page with the entities marked"),
    **dict.fromkeys((".zip", ".zst"), "End the name in .gz to compress it"),
}


def output_format(to: str | None, output: Output) -> str | None:
    """Returns the format that `to` names, or else the one that the output's extension names."""
    extension = plain_extension(output) if isinstance(output, str | Path) else ""
    if remedy := _NOT_WRITTEN.get(extension):
        raise UsageError(f"{extension} cannot be written. {remedy}.")
    if to is not None:
        return writer_named(to)
    return next((name for name, each in WRITERS.items() if extension in each.extensions), None)


def own_format(document: Document) -> str | None:
    """Returns the format in which this can be written back line for line, if there is one."""
    return document.block.format if document.block else None


def carries_labels(to: str | None, document: Document) -> bool:
    """Says whether the labels that a record came with can stay beside the predictions."""
    if document.block:
        return to in (None, document.block.format)
    return bool(document.record and document.record.labels) and WRITERS[to or "jsonl"].has_fields


def is_record(document: Document) -> bool:
    """Says whether this is more than comments and blank lines outside any sentence."""
    return bool(document.tokens) or not document.block


def belongs_in(to: str | None, document: Document) -> bool:
    """Says whether to write this. Lines outside any sentence go only into their own format."""
    return is_record(document) or own_format(document) == to


def write(
    documents: Iterable[Document],
    output: Output,
    to: str | None = None,
    options: WriteOptions | None = None,
    *,
    inputs: Iterable[str | Path] = (),
    is_idle: Callable[[], bool] = lambda: False,
) -> int:
    """Writes the documents, and returns their count. A path is written whole or not at all.

    With no format, columns stay columns, and all else is JSON Lines, or highlighted on a terminal.
    The output is flushed after each document at which `is_idle` holds.
    """
    to = output_format(to, output)
    count, unwritten, document = 0, 0, None

    def counted(documents: Iterable[Document], to: str, out: TextIO) -> Iterator[Document]:
        nonlocal count, unwritten, document
        for document in documents:
            if belongs_in(to, document):
                count += is_record(document)
                if to == "csv":
                    unwritten += not document.entities
                elif to in ("conll", "conllu"):
                    unwritten += not (document.block or document.text.strip())
                yield document
            if is_idle():
                out.flush()

    with opened(output, inputs) as output:
        documents = iter(documents)
        first = list(islice(documents, 1))
        to = (
            to
            or next(map(own_format, first), None)
            or ("highlight" if output.isatty() else "jsonl")
        )
        out = output if to == "highlight" else screened(output)
        if WRITERS[to].binary and (output.isatty() or not hasattr(out, "buffer")):
            raise UsageError(f"{to} is not text. Give -o a file name that ends in .{to}.")
        try:
            WRITERS[to].write(
                counted(chain(first, documents), to, out), out, options or WriteOptions()
            )
        except (UnicodeEncodeError, RecursionError) as error:
            cause = (
                "nests too deeply" if type(error) is RecursionError else "holds half a character"
            )
            message = f"this record {cause}, and cannot be written as {to}. Correct or remove it."
            raise DataError(message, document.place if document else None) from None
        out.flush()
    if unwritten:
        lacking = "entity" if to == "csv" else "text"
        logger.info(
            f"{unwritten:,} of {count:,} records have no {lacking}, so are not in the output."
        )
    return count


@contextmanager
def opened(output: Output, inputs: Iterable[str | Path]) -> Iterator[TextIO]:
    """Opens the stream to write to. An output that is one of `inputs` is refused."""
    if isinstance(output, str | Path):
        with atomic_text(Path(output), inputs) as out:
            yield out
    else:
        with guarded_output(output, inputs):
            yield output


def screened(out: TextIO) -> TextIO:
    return cast(TextIO, _Screen(out)) if out.isatty() else out


class _Screen(io.TextIOBase):
    """Wraps a terminal so that control characters are shown and not obeyed."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal

    def write(self, text: str) -> int:
        return self._terminal.write(escape_control_characters(text))

    def flush(self) -> None:
        self._terminal.flush()
