"""The table of formats: how each is read or written, and what it can do."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, TextIO

from vnner.document import Document
from vnner.errors import UsageError
from vnner.formats import (
    brat,
    conllu,
    documents,
    enamex,
    entity_table,
    html,
    rasa,
    sentences,
    terminal,
    text,
)
from vnner.formats.columns import read as column_reader
from vnner.formats.columns import shape as column_shape
from vnner.formats.columns import write as column_writer
from vnner.formats.layers import Entry
from vnner.formats.options import ReadOptions, WriteOptions
from vnner.formats.records import json_values, table
from vnner.formats.records import write as records
from vnner.formats.records.dialects import DIALECTS
from vnner.formats.source import Source

Cut = Literal["line", "blank line"] | None


class Reader(NamedTuple):
    """How one format is read."""

    read: Callable[..., Iterator[Any]]
    # The fields of `ReadOptions` that it uses, beyond those that apply to any file.
    options: tuple[str, ...] = ()
    # Finds, from the start of a file, the shape that `read` is then given.
    inspect: Callable[[Source], Any] = lambda source: None
    # Given that shape, after what a file can be cut so that each part can be read alone.
    cut: Callable[[Any, ReadOptions], Cut] = lambda shape, options: None
    # Whether a record that nobody reached looks the same as one without entities.
    may_be_unfinished: bool = False
    # The extensions that name this format.
    extensions: tuple[str, ...] = ()
    # Whether `read` takes the file's bytes, from `Source.data`, and not its decoded text.
    binary: bool = False
    # The fields that it gives every record, such as `page`.
    fields: tuple[str, ...] = ()

    def entries(self, source: Source, shape: Any) -> Iterator[Entry]:
        if self.extensions:
            return ((document, tuple) for document in self.read(source))
        return self.read(source, shape)


class Writer(NamedTuple):
    """How one format is written, and what it can hold."""

    write: Callable[[Iterable[Document], TextIO, WriteOptions], None]
    # The extensions of an output file that mean this format and no other.
    extensions: tuple[str, ...] = ()
    # Whether it writes a tag for each token, in a scheme.
    has_tags: bool = False
    # Whether the other fields of a record are written too.
    has_fields: bool = False
    # Whether text without labels is of use in it, and will not pass for text without entities.
    takes_plain_text: bool = False
    # Whether anything of a record is written.
    holds: Callable[[Document], object] = bool
    # Whether outputs that start with this record can be written in parts and joined.
    joins: bool = True
    part_extension: str = ".jsonl"
    # Whether it names the input file even where there is only one.
    names_files: bool = False
    # Whether it writes bytes, to `out.buffer`.
    binary: bool = False


def _cut_text(_: None, options: ReadOptions) -> Cut:
    return None if options.whole else "blank line" if options.paragraphs else "line"


def _cut_columns(shape: column_shape.ColumnShape, _: ReadOptions) -> Cut:
    return "blank line" if shape.blank_lines_break else None


def _has_text(document: Document) -> object:
    return document.block or document.text.strip()


_TEXT = ("paragraphs", "whole")
_COLUMNS = ("token_column", "tag_column", "labels", "strict", "columns")
_RECORDS = (*_COLUMNS, "text_field", "paragraphs")
READERS = {
    "text": Reader(text.read, _TEXT, cut=_cut_text),
    "conll": Reader(column_reader.read, _COLUMNS, column_shape.inspect, _cut_columns),
    "conllu": Reader(conllu.read, _COLUMNS, conllu.inspect, lambda *_: "blank line"),
    "json": Reader(
        json_values.read,
        _RECORDS,
        json_values.inspect,
        lambda syntax, _: "line" if syntax == json_values.LINES else None,
        may_be_unfinished=True,
    ),
    "csv": Reader(table.read, _RECORDS, table.inspect, may_be_unfinished=True),
    "brat": Reader(brat.read, _TEXT, may_be_unfinished=True),
    "enamex": Reader(enamex.read, _TEXT, cut=_cut_text),
    "rasa": Reader(rasa.read),
    "parallel": Reader(sentences.read_parallel, ("labels", "strict")),
    "tagged-words": Reader(sentences.read_tagged_words, ("strict",), cut=lambda *_: "line"),
    "docx": Reader(documents.read, _TEXT, extensions=(".docx", ".docm", ".dotx"), binary=True),
    "pdf": Reader(documents.read, _TEXT, extensions=(".pdf",), binary=True, fields=("page",)),
    "html": Reader(documents.read, _TEXT, extensions=(".html", ".htm", ".xhtml"), binary=True),
    "subtitles": Reader(documents.read, _TEXT, extensions=(".srt", ".vtt"), binary=True),
    "eml": Reader(documents.read, _TEXT, extensions=(".eml", ".mht", ".mhtml"), binary=True),
}
WRITERS = {
    "jsonl": Writer(records.jsonl, (".jsonl", ".ndjson"), has_fields=True),
    "conll": Writer(
        column_writer.write, (".conll", ".iob", ".iob2", ".bio"), True, holds=_has_text
    ),
    "conllu": Writer(
        conllu.write,
        (".conllu", ".conllup"),
        has_tags=True,
        holds=_has_text,
    ),
    "doccano": Writer(records.doccano, has_fields=True, takes_plain_text=True),
    "hf": Writer(records.hugging_face, has_tags=True, has_fields=True),
    "label-studio": Writer(records.tasks, has_fields=True, takes_plain_text=True, joins=False),
    "parquet": Writer(records.parquet, (".parquet",), has_fields=True, binary=True, joins=False),
    "csv": Writer(entity_table.write, (".csv",), holds=lambda d: d.entities, names_files=True),
    "html": Writer(html.write, (".html", ".htm"), takes_plain_text=True, joins=False),
    "enamex": Writer(enamex.write, (".muc",), part_extension=".muc"),
    "highlight": Writer(terminal.write, takes_plain_text=True, part_extension=".txt"),
    "text": Writer(text.write, takes_plain_text=True, part_extension=".txt"),
}
_OTHER_NAMES = {
    "columns": "conll",
    "conll-u": "conllu",
    "conllup": "conllu",
    "huggingface": "hf",
    "labelstudio": "label-studio",
    "prodigy": "spacy",
    "srt": "subtitles",
    "txt": "text",
    "vtt": "subtitles",
}
_READ_AS = {"tsv": "csv", "xlsx": "csv", "jsonl": "json", "parquet": "json"}


def reader_named(name: str) -> str:
    """A key of `READERS` or of `DIALECTS`."""
    key = _known(name, [*READERS, *DIALECTS, *_READ_AS], "--from")
    return key if key in READERS else _READ_AS.get(key, key)


def writer_named(name: str) -> str:
    return _known(name, list(WRITERS), "--to")


def _known(name: str, choices: list[str], option: str) -> str:
    key = name.lower().replace("_", "-")
    if (key := _OTHER_NAMES.get(key, key)) not in choices:
        raise UsageError(f"{option} {name!r} is not a format. Choose from {', '.join(choices)}.")
    return key
