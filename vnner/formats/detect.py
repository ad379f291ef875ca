"""Telling a file's format from its content, and from its extension where that leaves doubt."""

import re
from typing import Any, NamedTuple

from vnner.formats import conllu, enamex, rasa, sentences
from vnner.formats.columns import cells
from vnner.formats.headings import is_number
from vnner.formats.records import json_values, table
from vnner.formats.records.dialects import DIALECTS
from vnner.formats.registry import READERS
from vnner.formats.source import Source
from vnner.formats.tags import is_tag

_COLUMN_EXTENSION = re.compile(r"\.(conll\w*|iob2?|bio|bioes|iobes|bilou|bmes)")
_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", ".xlsx")
# The end of a line that may be a row of columns. It spares most text a closer look.
_ROW = re.compile(
    r"[ \t,;|]\"?(?:[Oo_*X0-]|(?i:[BIESLUM])[-_–]\w.*|\w+-[BI])\"?[ ,;]*(?:$|\t)|^(?:O|[BI]-\w+)\t",
    re.MULTILINE,
)
# A cell with the tags of a whole sentence.
_TAG_LIST = re.compile(
    r"""(?:^|[\t,;|]) ?"?(?:\[(?:['"]+(?:O|[BI]-)|\d+[, ]+\d)"""
    r"""|(?:O|[BI]-\S+) (?:O\b|[BI]-)|\d \d \d|(?<=")(?:O|[BI]-[^\s",]+),)""",
    re.MULTILINE,
)


class Detected(NamedTuple):
    """All that reading needs to know of a file's start, so a later part can be read alone."""

    format: str
    shape: Any = None


def detect(source: Source, named: str | None, needs_labels: bool) -> Detected:
    """The first format in a fixed order that the sample fits.

    `needs_labels` only makes a file that would be plain text, and so refused, get a closer look.
    """
    sample, extension, options = source.sample, source.extension, source.options
    if not sample.strip() and named not in ("brat", "parallel"):
        return Detected("text")
    is_json = extension in _JSON or (not options.whole and json_values.fits(sample))
    if named in DIALECTS:
        named = "csv" if extension in _TABLES and not is_json else "json"
    if named:
        return _as(named, source)
    if extension == ".docx":
        return Detected("text")
    if is_json and extension != ".xlsx":
        return _as("json", source)
    if sample.startswith("#FORMAT=WebAnno"):
        raise source.error("this is WebAnno TSV, which vnner does not read. Export as CoNLL 2002.")
    if (field := options.text_field) and (
        extension in _TABLES or is_number(field) or table.find_heading(source)
    ):
        return _as("csv", source)
    if conllu.fits(sample) or (extension in (".conllu", ".conllup") and "\t_\t" in sample):
        return _as("conllu", source)
    if extension not in _TABLES:
        if enamex.SIGN.search(sample) or extension == ".muc":
            return Detected("enamex")
        if options.whole and not _COLUMN_EXTENSION.fullmatch(extension):
            return Detected("text")
        if rasa.fits(sample):
            return Detected("rasa")
        if sentences.fits(sample):
            return Detected("tagged-words")
    return _columns_or_text(source, needs_labels)


def _as(name: str, source: Source) -> Detected:
    return Detected(name, READERS[name].inspect(source))


def _columns_or_text(source: Source, needs_labels: bool) -> Detected:
    sample, extension = source.sample, source.extension
    # A model's need for further columns does not make running text into them.
    widths = {len(line.split()) for line in sample.splitlines() if not line.startswith("#")}
    has_cells = "\t" in sample or len(widths - {0}) <= 1
    told = source.options.given("token_column", "tag_column", *["columns"] * has_cells)
    is_table = extension in _TABLES
    if _COLUMN_EXTENSION.fullmatch(extension):
        return _as("conll", source)
    if not (told or is_table or needs_labels or source.options.labels or _ROW.search(sample)):
        return Detected("text")
    heading = table.find_heading(source) if told or is_table or needs_labels else None
    if (heading or is_table) and _TAG_LIST.search(sample):
        return _as("csv", source)
    columns = _as("conll", source)
    shape = columns.shape
    by_token = heading is None or (shape.heading and (shape.evident or heading.has_tokens))
    if by_token and (shape.heading or shape.evident or told or (needs_labels and shape.possible)):
        return columns
    if heading and (is_table or len(heading.names) > 1):
        return Detected("csv", heading)
    # Short first cells in one column, or in groups between blank lines, are untagged tokens.
    short = all(line.partition("\t")[0].count(" ") < 4 for line in sample.split("\n"))
    if extension == ".tsv" and short and ("\t" not in sample or "\n\n" in sample.strip()):
        return columns
    return _as("csv", source) if is_table else Detected("text")


def is_settled(start: str, named: str | None) -> bool:
    """Whether these lines, all that a pipe has sent so far, are whole records of a clear format."""
    lines = start.strip().splitlines()
    if named == "text" or not lines:
        return named in ("text", None)
    if lines[0][0] in "{[" and (named or json_values.fits(start) or len(lines[0]) == 1):
        return lines[-1].endswith(("}", "]", "},"))
    rows = [line for line in lines if line and not cells.is_aside(line, [line], 1)]
    if named == "csv" or re.search(r"\n[ \t]*\n$", start):
        return bool(rows)
    return named != "conll" and rows == lines and not any(map(_may_be_row, rows))


def _may_be_row(line: str) -> bool:
    _, *rest = re.split("[ \t]+|[,;|](?! )", line.strip())
    is_value = bool(rest) and (any(map(is_tag, rest)) or rest[-1] == "_")
    return is_value and ("\t" in line or not any(map(cells.is_syllable, rest)))
