"""Telling a file's format from its content, and from its extension where that leaves doubt."""

import re
from pathlib import PurePath
from typing import Any, NamedTuple

from vnner.formats import conllu, enamex
from vnner.formats.columns import cells
from vnner.formats.options import Role
from vnner.formats.records import table
from vnner.formats.registry import READERS, reader_named
from vnner.formats.source import Source

_COLUMN_EXTENSIONS = re.compile(r"\.(conll\w*|iob2?|bio|bioes|iobes|bilou|bmes)")
_JSON = re.compile(r'\s*(\{\s*("|\}\s*$)|\[\s*(\{|\[\s*"|"[^\n]*"\s*[,\]]|\]\s*$))')
_JSON_LINE = re.compile(r'^\{"[^\n]*\} *$', re.MULTILINE)
# A line that may be a row of columns. It spares most text the search for a layout.
_ROW = re.compile(
    r"[ \t,;|]\"?(?:[Oo_*?X-]|\d+|(?i:[BIESLUM])[-_–]\w.*|[A-Z_]{3,}|\w+-[BI])\"?[ ,;]*(?:$|\t)"
    r"|\n(?:O|[BI]-\w+)\t",
    re.MULTILINE,
)
_ROW_SAMPLE = 4000  # characters


class Detected(NamedTuple):
    """All that reading needs to know of a file's start, so a later part can be read alone."""

    format: str
    layout: Any = None

    def __str__(self) -> str:
        return self.format if self.layout is None else f"{self.format} ({self.layout})"


def detect(source: Source, named: str | None = None) -> Detected:
    named = named and reader_named(named)
    source.look_ahead(lambda start: source.role is Role.INPUT and _is_settled(start, named))
    if not source.head.strip() and named in (None, "csv"):
        return Detected("text")
    if named:
        return _as(named, source)
    extension = PurePath(source.name).suffix.lower()
    head, options = source.head, source.options
    if _JSON.match(head) or len(_JSON_LINE.findall(head)) * 2 > head.count("\n") + 1:
        return _as("json", source)
    if extension in (".json", ".jsonl", ".ndjson") and re.search(r"(?m)^\s?[{\[]", head):
        return _as("json", source)
    if _is_conllu(head) or (extension in (".conllu", ".conllup") and "\t_\t" in head):
        return _as("conllu", source)
    if options.text_field:
        return _as("csv", source)
    if enamex.MARKUP.search(head) or extension == ".muc":
        return _as("enamex", source)
    return _columns_or_text(source, extension)


def _as(name: str, source: Source) -> Detected:
    return Detected(name, READERS[name].inspect(source))


def _is_conllu(head: str) -> bool:
    if "\t" not in head and "global.columns" not in head:
        return False
    words = len(conllu.WORD_LINE.findall(head))
    return bool(conllu.PLUS_HEADING.search(head)) or words * 2 > head.count("\t") / 9


def _columns_or_text(source: Source, extension: str) -> Detected:
    options, is_table = source.options, extension in (".csv", ".tsv")
    says_columns = options.token_column or options.tag_column or options.columns
    if _COLUMN_EXTENSIONS.fullmatch(extension) or (says_columns and not is_table):
        return _as("conll", source)
    sample = source.head[:_ROW_SAMPLE]
    lines = sum(bool(line.strip()) for line in sample.split("\n"))
    if not is_table and len(_ROW.findall(sample)) * 4 < lines:
        return Detected("text")
    found = _as("conll", source)
    layout = found.layout
    if is_table and table.find_heading(source) and not (layout.heading and layout.evident):
        return _as("csv", source)
    wants_tags = source.role in (Role.GOLD, Role.PREDICTED) and layout.tag is not None
    holds_tokens = extension == ".tsv" and _holds_tokens(sample)
    if layout.evident or wants_tags or says_columns or holds_tokens:
        return found
    return _as("csv", source) if is_table else Detected("text")


def _holds_tokens(sample: str) -> bool:
    """Whether a table is short first cells in one column, or in groups between blank lines."""
    short = all(line.partition("\t")[0].count(" ") < 4 for line in sample.split("\n"))
    return short and ("\t" not in sample or "\n\n" in sample)


def _is_settled(start: str, named: str | None) -> bool:
    """Whether these lines, all that has come so far, are whole records of a clear format."""
    lines = start.strip().splitlines()
    if named == "text" or not lines:
        return named == "text" or named is None
    if start.lstrip()[0] in "{[" and (named == "json" or _JSON.match(start) or len(lines[0]) == 1):
        return lines[-1].endswith(("}", "]", "},"))
    if named == "csv" or re.search(r"\n[ \t\r]*\n$", start):
        return not all(map(_is_preamble, filter(None, lines)))
    return named != "conll" and not any(map(_may_be_row, lines))


def _is_preamble(line: str) -> bool:
    return bool(cells.METADATA.match(line)) or cells.is_document_mark(line) or line[0] == "<"


def _may_be_row(line: str) -> bool:
    _, *rest = cells.split(line, "\t")
    if "\t" in line.strip():
        return not all(map(cells.is_word, rest)) or line[0].isdigit()
    if cells.METADATA.match(line) or cells.is_document_mark(line) or re.fullmatch("</?\\w+>", line):
        return True
    if not rest or any(map(cells.is_word, rest)):
        return bool(re.search(r"[,;|](O|[BI]-\w+)$", line))
    return cells.is_tag(rest[-1]) or rest[-1] == "_"
