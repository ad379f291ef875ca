"""Decides the format of a text file. A guess is used only in messages, never for a result.

The format is what `--from` names, or else what the extension names, or else one that prose cannot
be mistaken for: JSON, CoNLL-U, or nothing but tokens with tags. Any other file is plain text,
unless the caller needs labels. Then plain text is no answer, and the labelled formats are tried.
"""

import re
from typing import NamedTuple

from vnner.formats import conllu, enamex, rasa, sentences
from vnner.formats.conll_layout import find_layout, split
from vnner.formats.options import Role
from vnner.formats.records import json_values, table
from vnner.formats.registry import FORMAT_OF_EXTENSION, TOOLS
from vnner.formats.source import Source
from vnner.formats.tags import is_tag, split_tag

_MAX_SYLLABLES = 4
# Blank lines, comments, markup and ids are neither rows nor text.
_MARK = re.compile(r'\s*("?-DOCSTART-|#|<|\w*id ?[:=] ?\S+$|[\s,;|]*$)', re.IGNORECASE)
_FILLERS = frozenset("O_-*X")
_CAPITALS = re.compile(r"[A-Z_]{3,}")
_CODE = re.compile(r"[-A-Z\d_*.,:$]+[a-z]?")
# A file without this has no rows, which spares nearly all prose a closer look.
_END_OF_ROW = re.compile(r'(?m)[ \t,;|]"?([-O0_*X]|[BIS]-.+|\w+-[BI])"?[ ,;]*($|\t)|^O\t')
_LIST_OF_TAGS = re.compile(r"(?<![^\t,;|\"])(O|[BI]-\S+) (O\b|[BI]-)")
_HEADING = re.compile(r"[\w #\"]{0,30}([\t,;])(?! )[\w #\"]{1,30}(\1(?! )[\w #\"]{0,30})*\n.*\1")


class _TaggedLine(NamedTuple):
    """Holds the tag that a line has, if the line is read as a row of CoNLL columns."""

    # This is empty if the line has no tag.
    tag: str
    # Whether the rest is one token, and numbers or codes such as Np. `Nhóm máu O` is not that.
    is_clean: bool = False

    @property
    def has_clear_type(self) -> bool:
        """Says whether the type is in capitals, as in `B-LOC`. `E-mail` also occurs in prose."""
        return bool((parts := split_tag(self.tag)) and _CAPITALS.fullmatch(parts[1]))


def decide_format(source: Source, declared: str | None) -> str:
    """Returns a key of `READERS`. `declared` is from `--from`, or from a pair of file names."""
    named = FORMAT_OF_EXTENSION.get(source.extension)
    if source.parquet and declared != "text":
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
        return _likely_format(source)
    # A pipe has no extension, so this option declares a table there.
    if source.options.text_field and (source.live or source.name == "<stdin>"):
        return "csv"
    if sentences.has_only_tagged_words(source):
        return "tagged-words"
    if not _are_tokens(rows := _rows_of(source)):
        return "text"
    if untagged := [number for number, row in rows.items() if not row.tag]:
        remedy = "give `--from conll` if it is a title or a heading, or else `--from text`"
        message = f"most lines are a token and its tag, but this is not. Correct it, or {remedy}."
        raise source.error(message, untagged[0])
    return "conll"


def _likely_format(source: Source) -> str:
    """Returns the labelled format that the file seems to have, or else "text"."""
    if sentences.has_tagged_words(source):
        return "tagged-words"
    if _are_tokens(rows := _rows_of(source)) and _is_table_of_tokens(source):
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
        format = _likely_format(source)
    return f" If it is {format}, give `--from {format}`." if format != "text" else ""


def is_decidable(source: Source, declared: str | None) -> bool:
    """Says whether what a pipe has sent so far is whole records, so that it can be answered."""
    lines = source.sample.strip().splitlines()
    if declared == "text" or not lines:
        return declared in ("text", None)
    if re.match(r'\[?\s*(\{\s*("|$)|$)', lines[0]) or (declared and lines[0][0] in "{["):
        return lines[-1].endswith(("}", "]", "},"))
    if declared == "csv" or re.search(r"\n[ \t]*\n$", source.sample):
        return not all(map(_MARK.match, lines))
    is_row = _as_row(lines[-1]).is_clean or conllu.matches(source)
    return declared not in ("conll", "conllu") and not is_row and not _MARK.match(lines[-1])


def _is_table_of_tokens(source: Source) -> bool:
    """Says whether a table has a token in each row, and not a text or a sentence."""
    if source.options.text_field and not source.shares_options:
        return False
    if table.has_text_column(source):
        return _are_tokens(_rows_of(source)) and not _LIST_OF_TAGS.search(source.sample)
    if _are_tokens(_rows_of(source)):
        return True
    layout = find_layout(source)
    return bool(layout.heading) and layout.separator != " "


def _rows_of(source: Source) -> dict[int, _TaggedLine]:
    """Returns each line of the sample that is not a mark, by its number."""
    has_numbers = bool(source.options.labels)
    if not has_numbers and not _END_OF_ROW.search(source.sample):
        return {}
    lines = enumerate(source.sample.split("\n"), source.first_line)
    rows = ((number, line, _as_row(line, has_numbers)) for number, line in lines)
    # A token may start as a comment does, as in `#SaPa B-LOC`.
    return {n: row for n, line, row in rows if not _MARK.match(line) or row.has_clear_type}


def _as_row(line: str, has_numbers: bool = False) -> _TaggedLine:
    for separator in "\t,;|":
        if separator in line and (separator == "\t" or f"{separator} " not in line):
            cells = split(line, separator, quoted=True)
            if len(cells) > 1 and (tag := _tag_among(cells, has_numbers)):
                return _TaggedLine(tag, all(cell.count(" ") < _MAX_SYLLABLES for cell in cells[:2]))
    words = line.split()
    columns = words[2:] if len(words) > 2 and words[0][0].isdigit() else words[1:]
    if columns and (tag := _tag_among(columns, has_numbers)):
        return _TaggedLine(tag, all(is_tag(cell) or _CODE.fullmatch(cell) for cell in columns))
    return _TaggedLine("")


def _tag_among(cells: list[str], has_numbers: bool) -> str:
    last = cells[-1]
    if has_numbers and last.isdecimal():
        return "B-NUMBER"
    may_be_tag = last in _FILLERS or last == "0" or _CAPITALS.fullmatch(last)
    return next(filter(is_tag, reversed(cells)), last if may_be_tag else "")


def _are_tokens(rows: dict[int, _TaggedLine]) -> bool:
    """Says whether most lines are rows, with tags that leave no doubt."""
    tags = [row.tag for row in rows.values() if row.tag]
    clean = [row for row in rows.values() if row.is_clean]
    if 2 * len(tags) <= len(rows) or 2 * len(clean) < len(tags):
        return False
    seen = {row.tag for row in clean}
    if any(row.has_clear_type for row in clean) or (
        any(map(split_tag, seen)) and seen & {"O", "0"}
    ):
        return True
    # Without any entity, every line must be a row.
    is_uniform = "O" in seen or (len(set(tags)) == 1 and seen <= _FILLERS)
    return is_uniform and len(clean) > 1 and len(tags) == len(rows)
