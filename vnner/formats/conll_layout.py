"""Cuts lines of CoNLL columns into cells, and finds a file's layout from its start."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from vnner.formats.headings import column_index, heading_key, is_predicted
from vnner.formats.options import ReadOptions, Role
from vnner.formats.source import Source
from vnner.formats.tags import PLACEHOLDERS, is_tag, split_tag
from vnner.text.normal import SYLLABLE, unaccented

_METADATA = re.compile(r"# ?[\w.:-]+( \w+)? ?= ?\S|# ?new(doc|par)\b")
_MARKUP = re.compile(r"</?[A-Za-z]\w*( [^<>]*)?>")
_IDENTIFIER = re.compile(r"\w*id ?[:=] ?\S+$", re.IGNORECASE)
_SPACES = re.compile("[ \t]+")
# A value such as a POS tag, which is not part of a token.
_CODE = re.compile(r"[A-Z]{1,4}|N[pcuyb]|-X-")
_TOKEN_HEADING = re.compile(r"(word|token|form|tu|tu ?ngu|am ?tiet|syllable|text)s?")
_TAG_HEADING = re.compile(r"(ner?|bio|iob2?|entity|gold|predicted)? ?(tag|label|nhan|ner?|)s?")
_SENTENCE_HEADING = re.compile(r"(sentence|sent|cau) ?(id|idx|no|number|#|)")
_ANY_HEADING = re.compile(r"[^\W\d]\w*[^\W\dA-Z][\w ]*")
_LANGUAGE = re.compile(r"[a-z]{2,3}:")
_NO_VALUE = frozenset(("", "0", "o", *PLACEHOLDERS))
# Syntactic chunks and word boundaries are tagged as entities are, and always use these types.
_CHUNK_TYPES = frozenset(("NP", "W"))
_MAX_TITLE_LINES = 8


class ColumnLayout(NamedTuple):
    """Says what each column of a file holds. Columns are counted from 0."""

    separator: str
    # Whether cells are quoted as in CSV.
    quoted: bool
    # The last line of the title and heading, and the line of the heading. Either may be 0.
    preamble: int
    heading: int
    # Each column's heading in lower case, or an empty string.
    names: Sequence[str]
    token: int
    # What WikiANN puts before each token, such as `vi:`.
    language: str
    # The column of sentence ids, and whether it is filled only in each sentence's first row.
    sentence: int | None
    first_rows_only: bool
    # The columns of entity tags, and whether the first of them may be something else.
    tags: Sequence[int]
    is_doubtful: bool

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def ignores_blank_lines(self) -> bool:
        """Says whether a column of sentence ids, and not a blank line, ends each sentence."""
        return any(map(_SENTENCE_HEADING.fullmatch, self.names))

    def chosen(self, source: Source) -> list[int]:
        """Returns the columns of tags that the caller wants: the named, gold or predicted ones."""
        if source.role is Role.INPUT:
            return []
        if named := source.options.tag_columns:
            return sorted(column_index(name, self.names, source) for name in named)
        predicted = [index for index in self.tags if is_predicted(self.names[index])]
        gold = [index for index in self.tags if index not in predicted]
        if self.is_doubtful and source.role is not Role.PREDICTED:
            remedy = "Put one token on each line, and name the gold with --tag-column"
            raise source.error(f"column {self.tags[0] + 1} may or may not be the gold. {remedy}.")
        chosen = (predicted or gold)[-1:] if source.role is Role.PREDICTED else gold[:1]
        if not chosen and (predicted or not source.options.unlabelled):
            remedy = "Put one such as O or B-LOC after each token, or give --tag-column"
            raise source.error(f"the tag is missing. {remedy}.", self.preamble + 1)
        return chosen


def split(line: str, separator: str, quoted: bool = False) -> list[str]:
    """Returns the cells up to the last filled one. A file may mix tabs and spaces."""
    if separator in " \t":
        if "\t" not in (line.rstrip() if separator == "\t" else line.strip()):
            return _SPACES.split(line.strip(" \t"))
        separator = "\t"
    cells = line.split(separator)
    if quoted and '"' in line:
        # This fails where a quotation mark is a token, in a file that does not quote.
        with suppress(csv.Error):
            [cells] = csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True)
    cells = [cell.strip(" \t") for cell in cells]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def is_document_mark(line: str) -> bool:
    return line.lstrip('\ufeff" ').startswith("-DOCSTART-")


def is_mark(line: str, cells: Sequence[str], width: int) -> bool:
    """Says whether this is a comment, markup or an id. `#SaPa B-LOC` and `<s> O` are tokens."""
    line = line.strip("\ufeff \t")
    if not line.startswith(("#", "<")):
        return is_document_mark(line) or (len(cells) < width and bool(_IDENTIFIER.match(line)))
    is_row = len(cells) <= width and any(map(is_tag, cells[1:]))
    if line.startswith("<"):
        return not is_row and bool(_MARKUP.match(line))
    if _METADATA.match(line):
        return not (is_row and "=" in cells[0][:-1])
    if len(cells) == 1:
        return line.startswith("# ") or (width > 1 and not line.strip("#"))
    ends_in_value = not cells[-1].islower() or cells[-1] in PLACEHOLDERS or "\t" in line
    return not (is_row or (len(cells) == width and ends_in_value))


def fitted(line: str, cells: list[str], width: int, separator: str, token: int) -> list[str]:
    """Shortens a row with too many cells, if they are empty or are parts of its token."""
    if separator in " \t" and len(cells) > width:
        cells = [cell for cell in cells if cell]
        separator = "\t" if "\t" in line.strip() and width > 1 else " "
    stop = token + len(cells) - width + 1
    surplus = cells[token + 1 : stop]
    if separator == " ":  # `Hà Nội B-LOC` has one token, and `có V O` has a column too many.
        is_token = width == 1 or not any(is_tag(cell) or _CODE.fullmatch(cell) for cell in surplus)
    else:  # A file that does not quote has rows such as `1,000,O` and `,,O`.
        is_token = separator != "\t" and all(not cell or cell.isdigit() for cell in surplus)
    if surplus and is_token:
        return [*cells[:token], separator.join(cells[token:stop]), *cells[stop:]]
    return cells


def find_layout(source: Source) -> ColumnLayout:
    lines, options = source.sample.split("\n"), source.options
    separator = _separator(lines, options)
    quoted = separator not in " \t" or bool(re.search(r'(?m)^""""\t|\t"O"$', source.sample))
    table = [split(line, separator, quoted) for line in lines]
    preamble, heading = _preamble(table, separator, options)
    body = [(line, row) for line, row in zip(lines, table, strict=True)][preamble:]
    body = [(line, row) for line, row in body if any(row)]
    width = len(table[heading - 1]) if heading else _width(body, separator)
    names = list(map(heading_key, table[heading - 1])) if heading else [""] * width
    rows = [fitted(n, row, width, separator, 0) for n, row in body if not is_mark(n, row, width)]
    rows = [row + [""] * width for row in rows if len(row) == width or heading]
    columns = [[row[index] for row in rows] for index in range(width)]

    if options.token_column is not None:
        token = column_index(options.token_column, names, source)
    elif names[token := _token_column(columns, names)].endswith(" id"):
        raise source.error("no column holds the tokens. Add one, or give --token-column.", heading)
    while separator == " " and not heading and _continues_token(*columns[token : token + 2]):
        del columns[token + 1], names[token + 1]
    tags, is_doubtful = _tag_columns(columns, names, token)
    if separator == " " and not heading and token + 1 not in (*tags, len(columns)):
        _refuse_unclear_numbers(columns, token, source)
    sentence = _sentence_column(columns, names, token)
    prefixes = {(match := _LANGUAGE.match(value)) and match[0] for value in columns[token]}
    return ColumnLayout(
        "\t" if len(names) == 1 else separator,  # `predict` adds its tag after a tab.
        quoted,
        preamble,
        heading,
        names,
        token,
        (len(prefixes) == 1 and prefixes.pop()) or "",
        sentence,
        sentence is not None and "" in columns[sentence],
        tags,
        is_doubtful,
    )


def _holds_tags(values: Sequence[str]) -> bool:
    """Says whether most of a column is tags, or all of it is O and bare types such as LOC."""
    filled = Counter(value for value in values if value not in _NO_VALUE)
    if "O" in filled and all(v == "O" or (v.isupper() and len(v) > 2) for v in filled):
        return True
    return 2 * sum(count for value, count in filled.items() if is_tag(value)) > filled.total()


def _separator(lines: Sequence[str], options: ReadOptions) -> str:
    """Returns the separator that sets a heading or a tag apart in the most lines."""
    lines = [line for line in lines if line.strip() and not line.startswith(("# ", "<"))][:200]
    blank = "\t" if any("\t" in line.strip() for line in lines) else " "

    def score(separator: str) -> tuple[int, int, bool]:
        rows = [split(line, separator, True) for line in lines]
        rows = [row for row in rows if len(row) > 1 and any(row[:-1])]
        tagged = sum(any(map(is_tag, row)) or _is_heading(row, options) for row in rows)
        return tagged, sum(row[-1].isdecimal() for row in rows), separator == "\t"

    best = max([*(mark for mark in ",;|" if any(mark in line for line in lines)), blank], key=score)
    return best if any(score(best)) else blank


def _is_heading(cells: Sequence[str], options: ReadOptions) -> bool:
    names = [name for cell in cells if not cell.isdigit() and (name := heading_key(cell))]

    def has(usual: re.Pattern[str], *given: object) -> bool:
        return any(usual.fullmatch(name) or name in map(heading_key, given) for name in names)

    has_tokens = has(_TOKEN_HEADING, options.token_column or "")
    return len(names) > 1 and has_tokens and has(_TAG_HEADING, *options.tag_columns)


def _preamble(table: Sequence[list[str]], separator: str, options: ReadOptions) -> tuple[int, int]:
    """Returns the number of lines of title and heading, and the line of the heading."""
    start = table[: _MAX_TITLE_LINES + 1]
    first_row = next((n for n, row in enumerate(start) if any(map(is_tag, row))), None)
    for number, cells in enumerate(start[:first_row], 1):
        if _is_heading(cells, options):
            return number, number
    if not first_row:
        return 0, 0
    # A heading may have any names if they are words, and so cannot be misspelt tags.
    *above, last = start[:first_row]
    is_as_wide = separator != " " and len(last) == len(start[first_row]) > 1
    if is_as_wide and all(map(_ANY_HEADING.fullmatch, last[1:])):
        return first_row, first_row
    # A title is lines of several words, with a blank line below.
    titles = [" ".join(row) for row in above if any(row)]
    if not any(last) and all(" " in title and title[0] not in "#<" for title in titles):
        return first_row, 0
    return 0, 0


def _width(body: Sequence[tuple[str, list[str]]], separator: str) -> int:
    """Returns the narrowest width if every tagged row fits it, or else the commonest width."""
    body = [(line, row) for line, row in body if not is_mark(line, row, len(row))]
    body = [(line, row) for line, row in body if len(row) > 1 and any(map(is_tag, row))] or body
    widths = Counter(len(row) for _, row in body) or Counter([1])
    if all(len(fitted(line, row, min(widths), separator, 0)) == min(widths) for line, row in body):
        return min(widths)
    ending_in_tags = Counter(len(row) for _, row in body if is_tag(row[-1]))
    return (ending_in_tags or widths).most_common(1)[0][0]


def _token_column(columns: Sequence[Sequence[str]], names: Sequence[str]) -> int:
    """Returns the column with such a heading, or else the first that is not tags or ids."""
    headed = [index for index, name in enumerate(names) if _TOKEN_HEADING.fullmatch(name)]
    others = [index for index, values in enumerate(columns) if not _holds_tags(values)]
    words = [index for index in others if not _are_ids(columns[index])]
    return [*headed, *words, *others, 0][0]


def _continues_token(tokens: Sequence[str], values: Sequence[str] = ()) -> bool:
    """Says whether a column is mostly the tokens' next words, as in `Hà Nội` and `New York`."""

    def is_next_word(token: str, value: str) -> bool:
        is_name = token.istitle() and value.istitle() and len(value) > 2
        is_word = is_name or bool(SYLLABLE.fullmatch(unaccented(value).lower()))
        is_lemma = value.lower() == token.lower()
        return is_word and not is_lemma and not _CODE.fullmatch(value)

    not_numbers = sum(not value[:1].isdecimal() for value in values)
    return 2 * sum(map(is_next_word, tokens, values)) > not_numbers and not any(map(is_tag, values))


def _refuse_unclear_numbers(columns: Sequence[Sequence[str]], token: int, source: Source) -> None:
    """Refuses rows that are all like `Quận 1 B-LOC`. A number after punctuation is a column."""
    options, pairs = source.options, zip(columns[token], columns[token + 1], strict=True)
    is_told = options.token_column or str(token + 2) in (*options.tag_columns, *options.columns)
    if not is_told and all(re.search(r"\w", word) and re.match(r"\d", n) for word, n in pairs):
        cause = f"the numbers in column {token + 2} may or may not be part of the tokens"
        remedy = f"If they are, put a tab before each tag; if not, give --token-column {token + 1}"
        raise source.error(f"{cause}. {remedy}.")


def _are_ids(values: Sequence[str]) -> bool:
    return all(not value or re.search(r"\d", value) for value in values)


def _sentence_column(
    columns: Sequence[Sequence[str]], names: Sequence[str], token: int
) -> int | None:
    """Returns the column with such a heading, or else one of ids that repeat only in runs."""
    for index, name in enumerate(names):
        if index != token and _SENTENCE_HEADING.fullmatch(name):
            return index
    for index in reversed(range(token)):
        runs = [value for value, _ in groupby(filter(None, columns[index]))]
        if runs and _are_ids(runs) and len(runs) == len(set(runs)) < len(columns[index]):
            return index
    return None


def _tag_columns(
    columns: Sequence[Sequence[str]], names: Sequence[str], token: int
) -> tuple[list[int], bool]:
    found = [i for i, values in enumerate(columns) if i != token and _holds_tags(values)]
    if not found:  # They may be numbers or misspelt. Reading them will say what is wrong.
        headed = [i for i, name in enumerate(names) if name and _TAG_HEADING.fullmatch(name)]
        return (headed or list(range(token + 1, len(names))[-1:]))[:1], False
    first, *later = found
    types = {parts[1] for parts in map(split_tag, set(columns[first])) if parts}
    is_chunks = not types.isdisjoint(_CHUNK_TYPES)
    is_filler = set(columns[first]) <= {"O", *_NO_VALUE} and bool(later) and not names[first]
    # In CoNLL-2003 and VLSP 2016, the order is token, POS, chunk and entity.
    if first > token + 1 and (is_chunks or is_filler):
        return later, False
    has_later_entities = any(split_tag(tag) for index in later for tag in set(columns[index]))
    # Words between two columns of tags show that a line holds several tokens.
    between = [columns[i] for i in range(first, found[-1]) if i not in found and not names[i]]
    has_words = any(each != columns[token] and not "".join(each).isascii() for each in between)
    return found, (is_chunks and bool(later)) or (is_filler and has_later_entities) or has_words
