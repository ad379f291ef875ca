"""What the start of a file shows about its columns, and whether it has any."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, takewhile

from vnner.formats.columns import meaning
from vnner.formats.columns.cells import fitted, is_aside, is_syllable, split
from vnner.formats.headings import column_index, heading_key, is_predicted
from vnner.formats.layers import Author
from vnner.formats.options import ReadOptions
from vnner.formats.source import Source
from vnner.formats.tags import is_tag

_LANGUAGE = re.compile(r"[a-z]{2,3}:")
_UNMISTAKABLE = re.compile(r"[BI]-[A-Z_]{3,}")
_NAME = re.compile(r"[^\W\d]\w[\w ]+")
_FILLERS = frozenset("O_X-*")
_MAX_TITLE = 8  # lines
_EVIDENCE = 1000  # rows

Table = Sequence[list[str]]


@dataclass(frozen=True)
class ColumnShape:
    """Columns are counted from 0."""

    separator: str
    # Whether cells are quoted as in CSV.
    quoted: bool
    # The last line of the title and heading, and the line of the heading; 0 for none.
    preamble: int
    heading: int
    width: int
    token: int
    # What WikiANN puts before each token, such as `vi:`.
    language: str
    # The column that says which sentence a row is in, and whether only its first row says so.
    sentence: int | None
    first_rows_only: bool
    # False if a column so headed says it, as an empty row is then a slip.
    blank_lines_break: bool
    tags: tuple[tuple[int, Author], ...]
    named: tuple[int, ...]
    # Whether further words follow a tag and have tags themselves, as in a sentence on one line.
    interleaved: bool
    extras: tuple[tuple[str, int], ...]
    # Whether the file cannot well be plain text, and whether any line at all is a row with a tag.
    evident: bool
    possible: bool

    def __str__(self) -> str:
        return f"tokens in column {self.token + 1} of {self.width}"


def inspect(source: Source) -> ColumnShape:
    lines, options = source.sample.split("\n"), source.options
    separator = _separator(lines, options)
    cells = {cell for line in lines if '"' in line for cell in line.split("\t")}
    quoted = separator not in " \t" or (bool(cells & {'""""', '","', '"O"'}) and '"' not in cells)
    table = [split(line, separator, quoted) for line in lines]
    preamble, heading = _preamble(table, separator, options)
    body = [(line, row) for line, row in zip(lines, table, strict=True)][preamble:]
    body = [(line, row) for line, row in body if any(row)]
    names = [heading_key(cell) for cell in table[heading - 1]] if heading else []
    width = len(names) or _width(body, separator)
    body = [(line, row) for line, row in body if not is_aside(line, row, width)]
    rows = [fitted(line, row, width, separator, 0) for line, row in body]
    whole = [(row + [""] * width)[:width] for row in rows if len(row) == width or names]
    columns = [[row[index] for row in whole] for index in range(width)]
    names = names or [""] * width

    index = partial(column_index, names=names, source=source)
    given = options.token_column
    token = meaning.token_column(columns, names) if given is None else index(given)
    if heading and given is None and names[token].endswith(" id"):
        raise source.error("no column holds the tokens. Add one, or give --token-column.", heading)
    tags = meaning.tag_columns(columns, names, token)
    tags |= {i: Author.MODEL for i in tags if is_predicted(names[i])}
    named = tuple(sorted(map(index, options.tag_columns)))
    tags = dict.fromkeys(named, Author.UNKNOWN) | tags
    inner = range(min(tags, default=0), max(tags, default=0))
    between = [columns[i] for i in inner if i not in tags and not names[i]]
    sentence = meaning.sentence_column(columns, names, token)
    language = _LANGUAGE.match(whole[0][token]) if whole else None
    prefix = language[0] if language and all(map(_LANGUAGE.match, columns[token])) else ""
    tag = next((i for i in tags if tags[i] is not Author.NOBODY), width - 1)
    evident, possible = _evidence(rows[:_EVIDENCE], width, token, tag, separator, options)
    return ColumnShape(
        separator="\t" if width == 1 else separator,  # for the tag that `predict` adds
        quoted=quoted,
        preamble=preamble,
        heading=heading,
        width=width,
        token=token,
        language=prefix,
        sentence=sentence,
        first_rows_only=sentence is not None and "" in columns[sentence],
        blank_lines_break=not any(map(meaning.SENTENCE_HEADING.fullmatch, names)),
        tags=tuple(sorted(tags.items())),
        named=named,
        interleaved=any(c != columns[token] and any(map(is_syllable, c)) for c in between),
        extras=tuple((name, index(name)) for name in options.columns),
        evident=evident,
        possible=possible and bool(tags),
    )


def _is_heading(cells: Sequence[str], options: ReadOptions) -> bool:
    names = [name for cell in cells if not cell.isdigit() and (name := heading_key(cell))]
    return len(names) > 1 and all(
        any(pattern.fullmatch(name) or name == heading_key(given or "") for name in names)
        for pattern, given in [
            (meaning.TOKEN_HEADING, options.token_column),
            (meaning.TAG_HEADING, next(iter(options.tag_columns), None)),
        ]
    )


def _separator(lines: Sequence[str], options: ReadOptions) -> str:
    """The one that sets apart a heading, or else the tag in every line that has one."""
    for line in lines[: _MAX_TITLE + 1]:
        for mark in ",;|\t":
            if mark in line and _is_heading(split(line, mark, True), options):
                return mark
    rows = [line for line in lines if line.strip() and not line.startswith(("# ", "<"))][:200]
    for has_tag in (is_tag, str.isdecimal):
        blanks = {row for row in rows if any(map(has_tag, row.split()[1:]))}
        for mark in ",;|":
            marked = (row for row in rows if mark in row and "\t" not in row)
            found = {row for row in marked if any(map(has_tag, split(row, mark, True)))}
            if found >= blanks and any(row[0] != mark or " " not in row for row in found):
                return mark
        if blanks:
            rows = list(blanks)
            break
    return "\t" if any("\t" in row.strip() for row in rows) else " "


def _preamble(table: Table, separator: str, options: ReadOptions) -> tuple[int, int]:
    """The number of lines that are title or heading, and the heading's own line."""
    above = list(takewhile(lambda row: not any(map(is_tag, " ".join(row).split())), table))
    for number, cells in enumerate(above[: _MAX_TITLE + 1], 1):
        if _is_heading(cells, options):
            return number, number
    # Any names will do right above rows of O and B- tags, if they cannot be a slip for a tag.
    if separator != " " and 0 < len(above) < min(len(table), _MAX_TITLE):
        names, starts = above[-1], {cell[:2] for row in table for cell in row}
        are_names = all(_NAME.fullmatch(name) and not name.isupper() for name in names[1:])
        if are_names and len(names) == len(table[len(above)]) > 1 and {"O", "B-"} <= starts:
            return len(above), len(above)
    title = 0
    for number, (row, below) in enumerate(pairwise(table[: len(above) + 1]), 1):
        words = " ".join(row).split()
        if len(above) > _MAX_TITLE or len(above) == len(table):
            break
        if words and not words[0].startswith(("#", "<", "-DOCSTART-")):
            if not (words[0].startswith("sep=") or sum(map(is_syllable, words)) > 1 + any(below)):
                break
            title = number
    return title, 0


def _width(body: Sequence[tuple[str, list[str]]], separator: str) -> int:
    """That of the narrowest row with a tag if every other parses at it, or else of the first."""
    body = [(line, row) for line, row in dict(body).items() if not is_aside(line, row, len(row))]
    tagged = [(line, row) for line, row in body if len(row) > 1 and any(map(is_tag, row))]
    rows = [row for _, row in tagged or body] or [[""]]
    narrowest = min(map(len, rows))
    if separator == "\t" and len(filled := {len(row) - row.count("") for row in rows}) == 1:
        return filled.pop()  # Some align their columns with more tabs.
    if any(len(fitted(n, row, narrowest, separator, 0)) > narrowest for n, row in tagged or body):
        rows = [row for row in rows if separator == " " and is_tag(row[-1])][:1] or rows[:1]
    has_lemmas = any(len(row) > 2 and row[0].casefold() == row[1].casefold() for row in rows)
    if separator != " " or (has_lemmas and len(set(map(len, rows))) == 1):
        return min(map(len, rows))
    return min(min(map(len, rows)), max(len(row) - _further_syllables(row) for row in rows))


def _further_syllables(row: list[str]) -> int:
    """`Hà Nội B-LOC` has one, and `1 Huế B-LOC` none."""
    return 0 if row[0].isdigit() else len(list(takewhile(is_syllable, row[1:])))


def _evidence(
    rows: Table, width: int, token: int, tag: int, separator: str, options: ReadOptions
) -> tuple[bool, bool]:
    """`Huế B-LOC` is a row, and `Nhóm máu O` or `Xe E-Class` may as well be text."""
    numbered = {str(number): name for number, name in enumerate(options.labels)}
    # What each line has for a tag, and the same where no running text stands before it.
    tags, bare_tags = [], []
    for row in rows:
        syllables = row[token].split() if len(row) == width and tag != token else []
        is_row = bool(syllables) and (separator == "\t" or len(syllables) < 5)
        between = row[token + 1 : tag] + (syllables[1:] if separator == " " else [])
        tags.append(numbered.get(row[tag], row[tag]) if is_row else "")
        bare_tags.append("" if any(map(is_syllable, between)) else tags[-1])
    all_parse = all(_may_be_tag(each) or each in _FILLERS for each in set(tags))
    is_sure = any(map(_UNMISTAKABLE.fullmatch, bare_tags)) or (
        separator == "\t" and any(each == "O" or each[:2] in ("B-", "I-") for each in bare_tags)
    )
    fillers = _FILLERS | {"0"} if any(map(is_tag, tags)) else _FILLERS
    has_filler = len(rows) > 1 and not fillers.isdisjoint(bare_tags)
    # Where some lines are broken, an entity next to an O still shows columns.
    beside_o = {each for pair in pairwise(bare_tags) if "O" in pair for each in pair}
    has_neighbours = any(each[:2] in ("B-", "I-") and is_tag(each) for each in beside_o)
    evident = (all_parse and (is_sure or has_filler)) or has_neighbours
    return evident, any(map(_UNMISTAKABLE.fullmatch, tags)) or any(map(_may_be_tag, bare_tags))


def _may_be_tag(value: str) -> bool:
    return is_tag(value) or meaning.is_bare_type(value) or value == "0"
