"""What the start of a column file shows about all of it."""

import re
from dataclasses import dataclass

from vnner.formats.columns.cells import fitted, is_aside, is_document_mark, split
from vnner.formats.columns.meaning import is_evident, tag_column, token_and_sentence
from vnner.formats.columns.shape import has_quoted_cells, preamble_of, separator_of, width_of
from vnner.formats.findings import quoted
from vnner.formats.headings import heading_key
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import TagStyle, refuse_tags_as_input

_LANGUAGE = re.compile(r"[a-z]{2,3}:")


@dataclass(frozen=True)
class Layout:
    """Columns are counted from 0."""

    separator: str
    width: int
    token: int
    tag: int | None
    extras: tuple[tuple[str, int], ...]
    style: TagStyle
    # Whether the start of the file has a consistent column of tags or placeholders.
    evident: bool
    # The column that says which sentence a row is in, where no blank line does.
    sentence: int | None
    # The last line of the title and heading, and the line of the heading; 0 for none.
    preamble: int
    heading: int
    # Whether cells are quoted as in CSV.
    quoted: bool
    # Whether tokens hold spaces although spaces also separate the columns.
    spaced: bool
    # What WikiANN puts before each token, such as `vi:`.
    language: str

    def __str__(self) -> str:
        tags = (
            "no tags" if self.tag is None else f"{self.style.scheme} tags in column {self.tag + 1}"
        )
        return f"tokens in column {self.token + 1} of {self.width}, {tags}"


def inspect(source: Source) -> Layout:
    lines = source.head.split("\n")
    separator = separator_of(lines)
    is_quoted = separator not in " \t" or (separator == "\t" and has_quoted_cells(lines))
    table = [split(line, separator, is_quoted) for line in lines]
    preamble, heading = preamble_of(lines, table)
    names = [heading_key(cell) for cell in table[heading - 1]] if heading else []
    body = [
        (line, cells)
        for line, cells in zip(lines[preamble:], table[preamble:], strict=True)
        if any(cell.strip() for cell in cells) and not is_document_mark(line)
    ]
    rows = [cells for line, cells in body if not is_aside(line, cells, len(cells))]
    width, spaced = (len(names), False) if names else width_of(rows, separator)
    rows = [cells for line, cells in body if not is_aside(line, cells, width)]
    if width == 1 and any(len(row) > 1 for row in rows):
        separator = "\t"  # for the tag that predict adds
    total = len(rows)
    if names:  # Under a heading, a column such as one for remarks may be mostly empty.
        rows = [row + [""] * (width - len(row)) for row in rows]
    rows = [fit for row in rows if len(fit := fitted(row, width, separator, 0)) == width]
    columns = [[row[index] for row in rows] for index in range(width)]

    def chosen(name: str | int) -> int:
        if str(name).isdecimal() and 0 < int(name) <= width:
            return int(name) - 1
        if heading_key(str(name)) in names:
            return names.index(heading_key(str(name)))
        raise source.error(
            f"there is no column {quoted(name)}, as the file has {width}. "
            "Give a file with that column, or choose another by its number."
        )

    options = source.options
    token, sentence = token_and_sentence(columns, names)
    if options.token_column is not None and rows:
        token = chosen(options.token_column)
    tag = tag_column(columns, token, source)
    if options.tag_column is not None and source.role in (Role.GOLD, Role.AVAILABLE) and rows:
        tag = chosen(options.tag_column)
    extras = tuple((name, chosen(name)) for name in options.columns if rows)
    refuse_tags_as_input(extras, tag, source)
    language = _LANGUAGE.match(rows[0][token]) if rows else None
    prefix = language[0] if language else ""
    return Layout(
        separator=separator,
        width=width,
        token=token,
        tag=tag,
        extras=extras,
        style=TagStyle() if tag is None else TagStyle.of(columns[tag], source),
        evident=len(rows) > 0.6 * total and is_evident(columns, token, tag, separator, source),
        sentence=sentence,
        preamble=preamble,
        heading=heading,
        quoted=is_quoted,
        spaced=spaced,
        language=prefix if all(word.startswith(prefix) for word in columns[token]) else "",
    )
