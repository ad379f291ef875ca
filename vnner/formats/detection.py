"""Decides the format of a text file. A guess may word a message, but never changes a result.

The format is what `--from` names, or else what the extension names, or else one that prose cannot
be mistaken for: JSON, CoNLL-U, or nothing but tokens with tags. Any other file is plain text,
unless the caller needs labels. Then plain text is no answer, and the labelled formats are tried.
"""

import re
from collections.abc import Sequence

from vnner.formats import conllu, enamex, rasa, sentences
from vnner.formats.columns.cells import split
from vnner.formats.columns.layout import find_layout
from vnner.formats.options import Role
from vnner.formats.records import json_values, table
from vnner.formats.records.reader import TOOLS
from vnner.formats.registry import FORMAT_OF_EXTENSION
from vnner.formats.source import Source
from vnner.formats.tags import is_tag, split_tag

_FILLERS = frozenset("O_-*X")
_BARE_TYPE = re.compile(r"[A-Z_]{3,}")
# A row's other columns hold numbers, or codes such as Np and B-NP.
_CODE = re.compile(r"[-A-Z\d_*.,:$]+[a-z]?")
_MARK = re.compile(r'\s*("?-DOCSTART-|#|<|\w*id ?[:=] ?\S+$|[\s,;|]*$)', re.IGNORECASE)
# A file without this has no rows, which spares nearly all prose a closer look.
_END_OF_ROW = re.compile(r'[ \t,;|]"?([-O0_*X]|[BIS]-.+|\w+-[BI])"?[ ,;]*($|\t)|^O\t', re.MULTILINE)
_LIST_OF_TAGS = re.compile(r"(?<![^\t,;|\"])(O|[BI]-\S+) (O\b|[BI]-)")
_HEADING = re.compile(r"[\w #\"]{0,30}([\t,;])(?! )[\w #\"]{1,30}(\1(?! )[\w #\"]{0,30})*\n.*\1")
_MAX_SYLLABLES = 4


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
    if source.live and source.options.text_field:  # A pipe has no extension to declare a table.
        return "csv"
    if sentences.has_only_tagged_words(source):
        return "tagged-words"
    rows = _rows(source)
    if not _are_tokens(rows):
        return "text"
    for number in [number for number, (tag, _) in rows.items() if not tag]:
        raise source.error(
            "most lines are a token and its tag, but this one is not. Correct it, or give "
            "`--from conll` if it is a title or a heading, or `--from text`.",
            number,
        )
    return "conll"


def likely_format(source: Source) -> str:
    """Tries the labelled formats. Where plain text is an answer, this may only word a message."""
    if sentences.has_tagged_words(source):
        return "tagged-words"
    rows = _rows(source)
    if _are_tokens(rows) and _is_table_of_tokens(source):
        return "conll"
    if enamex.matches(source):
        return "enamex"
    if rasa.matches(source):
        return "rasa"
    is_told = source.options.given("token_column", "tag_column", "labels")
    if (source.options.text_field or _HEADING.match(source.sample)) and table.has_text_column(
        source
    ):
        return "csv"
    # A short file may have too many broken lines to be sure of. Reading it names the first.
    has_rows = 4 * sum(is_clear or _is_clear_tag(tag) for tag, is_clear in rows.values()) > len(
        rows
    )
    return "conll" if has_rows or is_told or find_layout(source).heading else "text"


def format_to_suggest(source: Source) -> str | None:
    """Returns the format that a file which is read as plain text may have been meant as."""
    if enamex.matches(source):
        return "enamex"
    return "csv" if _HEADING.match(source.sample) else None


def is_decidable(source: Source, declared: str | None) -> bool:
    """Says whether what a pipe has sent so far is whole records, so that it can be answered."""
    lines = source.sample.strip().splitlines()
    if declared == "text" or not lines:
        return declared in ("text", None)
    if re.match(r'\[?\s*(\{\s*("|$)|$)', lines[0]) or (declared and lines[0][0] in "{["):
        return lines[-1].endswith(("}", "]", "},"))
    if declared == "csv" or re.search(r"\n[ \t]*\n$", source.sample):
        return not all(map(_MARK.match, lines))
    is_row = _tag_of(lines[-1], False)[1] or conllu.matches(source)
    return declared not in ("conll", "conllu") and not is_row and not _MARK.match(lines[-1])


def _is_table_of_tokens(source: Source) -> bool:
    """Says whether a table has a token in each row, and not a text or a sentence."""
    if source.options.text_field and not source.shares_options:
        return False
    if table.has_text_column(source):
        return _are_tokens(_rows(source)) and not _LIST_OF_TAGS.search(source.sample)
    lines = source.sample.split("\n")
    is_one_column = all("\t" not in line and line.count(" ") < _MAX_SYLLABLES for line in lines)
    is_headed = bool(find_layout(source).heading)
    return _are_tokens(_rows(source)) or is_headed or (source.extension == ".tsv" and is_one_column)


def _rows(source: Source) -> dict[int, tuple[str, bool]]:
    """Returns `_tag_of` each line that is not blank or a mark, by the line's number."""
    has_numbers = bool(source.options.labels)
    if not has_numbers and not _END_OF_ROW.search(source.sample):
        return {}
    lines = enumerate(source.sample.split("\n"), source.first_line)
    return {n: _tag_of(line, has_numbers) for n, line in lines if not _MARK.match(line)}


def _tag_of(line: str, has_numbers: bool) -> tuple[str, bool]:
    """Returns a line's tag, if any, and whether the rest is clearly one token and its columns."""

    def tag_among(cells: Sequence[str]) -> str:
        numbers = ["B-NUMBER" for cell in cells[-1:] if has_numbers and cell.isdecimal()]
        tags = [cell for cell in cells if is_tag(cell)]
        others = [c for c in cells[-1:] if c in _FILLERS or c == "0" or _BARE_TYPE.fullmatch(c)]
        return [*numbers, *tags[::-1], *others, ""][0]

    for separator in "\t,;|":
        if separator in line and (separator == "\t" or f"{separator} " not in line):
            cells = split(line, separator, quoted=True)
            if len(cells) > 1 and (tag := tag_among(cells)):
                return tag, all(cell.count(" ") < _MAX_SYLLABLES for cell in cells[:2])
    first, *rest = line.split() or [""]
    rest = rest[1:] if first[:1].isdigit() and len(rest) > 1 else rest
    tag = tag_among(rest)
    return tag, bool(tag) and all(is_tag(cell) or _CODE.fullmatch(cell) for cell in rest)


def _is_clear_tag(tag: str) -> bool:
    return bool((parts := split_tag(tag)) and _BARE_TYPE.fullmatch(parts[1]))


def _are_tokens(rows: dict[int, tuple[str, bool]]) -> bool:
    """Says whether most lines are rows of columns. `Nhóm máu O` and `Xe E-Class` are prose."""
    tagged = [tag for tag, _ in rows.values() if tag]
    clear = [tag for tag, is_clear in rows.values() if is_clear]
    if 2 * len(tagged) <= len(rows) or 2 * len(clear) < len(tagged):
        return False
    if any(map(_is_clear_tag, clear)) or (any(map(split_tag, clear)) and {"O", "0"} & set(clear)):
        return True
    is_uniform = "O" in clear or (len(set(tagged)) == 1 and clear[0] in _FILLERS)
    return is_uniform and len(clear) > 1 and len(tagged) == len(rows)
