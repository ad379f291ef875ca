"""The table of formats. A new one is a module and a line here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TextIO

from vnner.document import Document
from vnner.errors import UsageError
from vnner.formats import brat, conllu, enamex, entity_table, html, terminal, text
from vnner.formats.columns import layout as column_layout
from vnner.formats.columns import read as column_reader
from vnner.formats.columns import write as column_writer
from vnner.formats.options import WriteOptions
from vnner.formats.records import doccano, huggingface, jsonl, label_studio, table
from vnner.formats.records import read as records
from vnner.formats.source import Source


class Reader(NamedTuple):
    read: Callable[[Source, Any], Iterator[Document]]
    # Finds, from the start of a file, the layout that `read` is then given.
    inspect: Callable[[Source], Any] = lambda source: None
    # Whether the format can hold further values for each token.
    has_columns: bool = False
    # Whether a record that nobody reached looks the same as one without entities.
    may_be_unfinished: bool = False


class Writer(NamedTuple):
    write: Callable[[Iterable[Document], TextIO, WriteOptions], None]
    # The extensions of an output file that mean this format and no other.
    extensions: tuple[str, ...] = ()


READERS = {
    "text": Reader(text.read),
    "conll": Reader(column_reader.read, column_layout.inspect, has_columns=True),
    "conllu": Reader(conllu.read, conllu.inspect, has_columns=True),
    "json": Reader(records.read, records.inspect, has_columns=True, may_be_unfinished=True),
    "csv": Reader(table.read, table.inspect),
    "brat": Reader(brat.read, may_be_unfinished=True),
    "enamex": Reader(enamex.read),
}
WRITERS = {
    "jsonl": Writer(jsonl.write, (".jsonl", ".ndjson")),
    "conll": Writer(column_writer.write, (".conll", ".iob", ".iob2", ".bio")),
    "conllu": Writer(conllu.write, (".conllu", ".conllup")),
    "doccano": Writer(doccano.write),
    "hf": Writer(huggingface.write),
    "label-studio": Writer(label_studio.write),
    "csv": Writer(entity_table.write, (".csv",)),
    "html": Writer(lambda documents, out, _: html.write(documents, out), (".html", ".htm")),
    "highlight": Writer(terminal.write),
    "text": Writer(text.write),
}
_OTHER_NAMES = {
    "columns": "conll",
    "conll-u": "conllu",
    "conllup": "conllu",
    "huggingface": "hf",
    "labelstudio": "label-studio",
    "txt": "text",
}
_READ_AS = {
    "tsv": "csv",
    **dict.fromkeys(("jsonl", "doccano", "hf", "label-studio", "spacy"), "json"),
}


def reader_named(name: str) -> str:
    return _known(name, READERS, _READ_AS, "--from")


def writer_named(name: str) -> str:
    return _known(name, WRITERS, {}, "--to")


def _known(name: str, formats: Mapping[str, Any], kinds: Mapping[str, str], option: str) -> str:
    key = name.lower().replace("_", "-")
    key = _OTHER_NAMES.get(key, key)
    if key not in formats and key not in kinds:
        choices = ", ".join([*formats, *kinds])
        raise UsageError(f"{option} {name!r} is not a format. Choose from {choices}.")
    return kinds.get(key, key)
