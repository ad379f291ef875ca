"""Decides the format of a text file. A guess is used only in messages, never for a result.

The format is what `--from` names, or else what the extension names, or else one that prose cannot
be mistaken for: JSON, CoNLL-U, or nothing but tokens with tags. Any other file is plain text,
unless the caller needs labels. Then plain text is no answer, and the labelled formats are tried.
"""

import re

from vnner.formats import conllu, enamex, rasa, sentences
from vnner.formats.columns.layout import find_layout
from vnner.formats.columns.rows import MARK, MAX_SYLLABLES, are_tokens, as_row, rows_of
from vnner.formats.options import Role
from vnner.formats.records import json_values, table
from vnner.formats.registry import FORMAT_OF_EXTENSION, TOOLS
from vnner.formats.source import Source

_LIST_OF_TAGS = re.compile(r"(?<![^\t,;|\"])(O|[BI]-\S+) (O\b|[BI]-)")
_HEADING = re.compile(r"[\w #\"]{0,30}([\t,;])(?! )[\w #\"]{1,30}(\1(?! )[\w #\"]{0,30})*\n.*\1")


def decide_format(source: Source, declared: str | None) -> str:
    """Returns a key of `READERS`. `declared` is from `--from`, or from a pair of file names."""
    named = FORMAT_OF_EXTENSION.get(source.extension)
    if source.stream.parquet and declared != "text":
        return "csv"
    if declared in TOOLS:
        return "csv" if named == "csv" else "json"
    if not source.sample.strip() and declared in (None, "csv", "conll", "conllu"):
        return "text"
    if declared:
        return declared
    if named and source.sample.startswith("#FORMAT=WebAnno"):
        raise source.error("this is WebAnno TSV, which vnner does not read. Export as CoNLL 2002.")
    # An extension such as .conll or .tsv is used for several formats.
    if named in ("conll", "csv") and conllu.matches(source):
        return "conllu"
    if named == "conll" and sentences.has_tagged_words(source):
        return "tagged-words"
    if named == "csv" and _is_table_of_tokens(source):
        return "conll"
    return named or _format_of_content(source)


def _format_of_content(source: Source) -> str:
    needs_labels = source.role in (Role.GOLD, Role.PREDICTED)
    if source.options.whole and not needs_labels:
        return "text"
    if json_values.matches(source):
        return "json"
    if conllu.matches(source):
        return "conllu"
    if needs_labels:
        return likely_format(source)
    # A pipe has no extension, so this option declares a table there.
    if source.options.text_field and (source.live or source.name == "<stdin>"):
        return "csv"
    if sentences.has_only_tagged_words(source):
        return "tagged-words"
    if not are_tokens(rows := rows_of(source)):
        return "text"
    if untagged := [number for number, row in rows.items() if not row.tag]:
        remedy = "give `--from conll` if it is a title or a heading, or else `--from text`"
        message = f"most lines are a token and its tag, but this is not. Correct it, or {remedy}."
        raise source.error(message, untagged[0])
    return "conll"


def likely_format(source: Source) -> str:
    """Returns the labelled format that the file seems to have, or else "text"."""
    if sentences.has_tagged_words(source):
        return "tagged-words"
    if are_tokens(rows := rows_of(source)) and _is_table_of_tokens(source):
        return "conll"
    if enamex.matches(source):
        return "enamex"
    if rasa.matches(source):
        return "rasa"
    may_be_table = source.options.text_field or _HEADING.match(source.sample)
    if may_be_table and table.has_text_column(source):
        return "csv"
    # A short file may have too many broken lines to be sure of. Reading it names the first.
    sure_rows = sum(row.is_clean or row.has_clear_type for row in rows.values())
    is_told = source.options.given("token_column", "tag_column", "labels")
    return "conll" if 4 * sure_rows > len(rows) or is_told else "text"


def hint(source: Source, is_refused: bool) -> str:
    """Returns advice for a file that is read as plain text, and may be meant as another format."""
    if source.format != "text" or source.options.format:
        return ""
    format = "csv" if _HEADING.match(source.sample) else "text"
    if is_refused or enamex.matches(source):
        format = likely_format(source)
    return f" If it is {format}, give `--from {format}`." if format != "text" else ""


def is_decidable(source: Source, declared: str | None) -> bool:
    """Says whether what a pipe has sent so far is whole records, so that it can be answered."""
    lines = source.sample.strip().splitlines()
    if declared == "text" or not lines:
        return declared in ("text", None)
    if re.match(r'\[?\s*(\{\s*("|$)|$)', lines[0]) or (declared and lines[0][0] in "{["):
        return lines[-1].endswith(("}", "]", "},"))
    if declared == "csv" or re.search(r"\n[ \t]*\n$", source.sample):
        return not all(map(MARK.match, lines))
    is_row = as_row(lines[-1]).is_clean or conllu.matches(source)
    return declared not in ("conll", "conllu") and not is_row and not MARK.match(lines[-1])


def _is_table_of_tokens(source: Source) -> bool:
    """Says whether a table has a token in each row, and not a text or a sentence."""
    if source.options.text_field and not source.shares_options:
        return False
    if table.has_text_column(source):
        return are_tokens(rows_of(source)) and not _LIST_OF_TAGS.search(source.sample)
    # One column is a list of texts, unless a full stop on a line of its own shows it to be tokens.
    if source.extension == ".tsv" and "\t" not in source.sample and "\n.\n" in source.sample:
        return all(line.count(" ") < MAX_SYLLABLES for line in source.sample.split("\n"))
    layout = find_layout(source)
    return are_tokens(rows_of(source)) or (bool(layout.heading) and layout.separator != " ")
