"""Lists the formats: how each is read or written, and what it can hold."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO

from vnner.document import Document
from vnner.errors import UsageError
from vnner.formats import (
    brat,
    conll,
    conllu,
    documents,
    enamex,
    entity_table,
    rasa,
    rendering,
    sentences,
    text,
)
from vnner.formats.options import WriteOptions
from vnner.formats.records import json_values, table
from vnner.formats.records import writer as records
from vnner.formats.source import Source

_TEXT = ("paragraphs", "whole")
_COLUMNS = ("token_column", "tag_column", "labels", "strict", "columns")
_RECORDS = (*_COLUMNS, "text_field", "paragraphs")


class Reader(NamedTuple):
    """Says how one format is read."""

    # This yields a `Document` for each record, or a `RawRecord` if the format has labels.
    read: Callable[[Source], Iterator[Any]]
    # The extensions that name this format.
    extensions: tuple[str, ...] = ()
    # The fields of `ReadOptions` that it uses, beyond those that apply to any file.
    options: tuple[str, ...] = _TEXT
    has_labels: bool = False
    # Whether it takes the file's bytes, from `Source.data`, and not the decoded text.
    binary: bool = False


class Writer(NamedTuple):
    """Says how one format is written, and what it can hold."""

    write: Callable[[Iterable[Document], TextIO, WriteOptions], None]
    # The extensions of an output file that name this format.
    extensions: tuple[str, ...] = ()
    # Whether it writes a tag for each token, and whether it writes a record's other fields.
    has_tags: bool = False
    has_fields: bool = False
    # Whether text without labels is useful in it, and will not pass for text without entities.
    takes_plain_text: bool = False
    # Whether it writes bytes, to `out.buffer`.
    binary: bool = False
    # Whether it can be written in parts that are then joined.
    joins: bool = True


_CONLL = (".conll", ".iob", ".iob2", ".bio")
_OTHER_CONLL = (".conll03", ".conll2003", ".conllx", ".bioes", ".iobes", ".bilou", ".bmes")
_CONLLU = (".conllu", ".conllup")
READERS = {
    "text": Reader(text.read),
    "conll": Reader(conll.read, _CONLL + _OTHER_CONLL, _COLUMNS, has_labels=True),
    "conllu": Reader(conllu.read, _CONLLU, _COLUMNS, has_labels=True),
    "json": Reader(json_values.read, (".json", ".jsonl", ".ndjson"), _RECORDS, has_labels=True),
    "csv": Reader(table.read, (".csv", ".tsv", ".xlsx"), _RECORDS, has_labels=True),
    "brat": Reader(brat.read, has_labels=True),
    "enamex": Reader(enamex.read, (".muc",), has_labels=True),
    "rasa": Reader(rasa.read, (".yml", ".yaml"), (), has_labels=True),
    "parallel": Reader(sentences.read_parallel, (), ("labels", "strict"), has_labels=True),
    "tagged-words": Reader(sentences.read_tagged_words, (), ("strict",), has_labels=True),
    "docx": Reader(documents.read, (".docx", ".docm", ".dotx"), binary=True),
    "pdf": Reader(documents.read, (".pdf",), binary=True),
    "html": Reader(documents.read, (".html", ".htm", ".xhtml"), binary=True),
    "subtitles": Reader(documents.read, (".srt", ".vtt"), binary=True),
    "eml": Reader(documents.read, (".eml", ".mht", ".mhtml"), binary=True),
}
FORMAT_OF_EXTENSION = {ext: name for name, reader in READERS.items() for ext in reader.extensions}
WRITERS = {
    "jsonl": Writer(records.write_jsonl, (".jsonl", ".ndjson"), has_fields=True),
    "conll": Writer(conll.write, _CONLL, has_tags=True),
    "conllu": Writer(conllu.write, _CONLLU, has_tags=True),
    "doccano": Writer(records.write_doccano, has_fields=True, takes_plain_text=True),
    "hf": Writer(records.write_hugging_face, has_tags=True, has_fields=True),
    "label-studio": Writer(
        records.write_label_studio, has_fields=True, takes_plain_text=True, joins=False
    ),
    "parquet": Writer(
        records.write_parquet, (".parquet",), has_fields=True, binary=True, joins=False
    ),
    "csv": Writer(entity_table.write_csv, (".csv",)),
    "xlsx": Writer(entity_table.write_workbook, (".xlsx",), binary=True, joins=False),
    "html": Writer(rendering.write_html, (".html", ".htm"), takes_plain_text=True, joins=False),
    "enamex": Writer(enamex.write, (".muc",)),
    "highlight": Writer(rendering.write_terminal, takes_plain_text=True),
    "text": Writer(text.write, takes_plain_text=True),
}
# One reader takes the records of all these tools, as JSON or as a table.
TOOLS = ("doccano", "spacy", "hf", "label-studio")
_READ_AS = {"tsv": "csv", "xlsx": "csv", "parquet": "csv", "jsonl": "json"}


def reader_named(name: str) -> str:
    """Returns the key of `READERS` or of `TOOLS` that `--from` names."""
    key = _known(name, [*READERS, *TOOLS, *_READ_AS], "--from")
    return _READ_AS.get(key, key)


def writer_named(name: str) -> str:
    return _known(name, list(WRITERS), "--to")


def _known(name: str, choices: list[str], option: str) -> str:
    if (key := name.lower().replace("_", "-")) not in choices:
        raise UsageError(f"{option} {name!r} is not a format. Choose from {', '.join(choices)}.")
    return key
