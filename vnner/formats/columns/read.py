"""Sentences from columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.columns.cells import fitted, is_aside, is_document_mark, is_word, split
from vnner.formats.columns.layout import Layout
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import TagReader
from vnner.text.spans import from_tokens


class Lines(NamedTuple):
    """A sentence as it stood in the file, for writing it back with one more column."""

    text: str
    # The blank line after it, if there was one.
    blank: str
    # The line number of its first line and of each token.
    first: int
    rows: Sequence[int]
    layout: Layout


# The lines of a sentence, and its cells column by column.
_Sentence = tuple[Lines, Sequence[Sequence[str]]]


def read(source: Source, layout: Layout) -> Iterator[Document]:
    """With `Role.INPUT`, lines that are in no sentence come as documents without tokens."""
    needs_tags = source.role in (Role.GOLD, Role.PREDICTED)
    tag = None if source.role is Role.INPUT else layout.tag
    tags = TagReader(layout.style, source)
    for lines, columns in _sentences(source, layout):
        if not lines.rows and source.role is not Role.INPUT:
            continue
        if tag is None and needs_tags:
            raise source.error(
                "the tag is missing. Put one such as O or B-LOC after each token, "
                "or say where the tags are with --tag-column.",
                lines.rows[0],
            )
        tokens = columns[layout.token]
        if layout.language:
            tokens = [token.removeprefix(layout.language) or token for token in tokens]
        document = from_tokens(tokens, () if tag is None else tags.spans(columns[tag], lines.rows))
        document.place = Place(source.name, lines.rows[0] if lines.rows else lines.first)
        document.origin = lines
        if layout.extras:
            document.columns = {name: columns[index] for name, index in layout.extras}
        yield document


def _sentences(source: Source, layout: Layout) -> Iterator[_Sentence]:
    separator, width = layout.separator, layout.width
    # A sentence without any of these is cut into cells all at once.
    signs = ["#", "<", "-DOCSTART-", *(["\t"] if separator != "\t" else [])]
    if separator != " ":
        signs += [f" {separator}", f"{separator} "]
    if layout.quoted:
        signs.append('"')
    marked_line_end = f"{separator}\n{separator}"
    for first, text, blank in source.paragraphs("" if separator in " \t" else separator):
        if first > layout.preamble and layout.sentence is None:
            marked = text.replace("\n", marked_line_end)
            cells = marked.split(separator)
            count = text.count("\n") + 1
            if (
                len(cells) == count * (width + 1) - 1
                and cells[width :: width + 1].count("\n") == count - 1
                and all(cells)
                and not any(map(marked.__contains__, signs))
                and text[0] != " " != text[-1]
            ):
                lines = Lines(text, blank, first, range(first, first + count), layout)
                yield lines, [cells[index :: width + 1] for index in range(width)]
                continue
        yield from _line_by_line(text, blank, first, source, layout)


def _line_by_line(
    text: str, blank: str, first: int, source: Source, layout: Layout
) -> Iterator[_Sentence]:
    lines = text.split("\n") if text else []
    rows: dict[int, list[str]] = {}
    start, sentence = first, ""

    def finished(stop: int, blank: str) -> _Sentence:
        own = "\n".join(lines[start - first : stop - first])
        columns = [[row[index] for row in rows.values()] for index in range(layout.width)]
        return Lines(own, blank, start, list(rows), layout), columns

    for number, line in enumerate(lines, first):
        cells = split(line, layout.separator, layout.quoted)
        row, breaks = None, False
        if number <= layout.preamble:
            if number != layout.heading:
                source.note("this line is taken for a title, and holds no token.", number)
        elif is_document_mark(line) or is_aside(line, cells, layout.width):
            breaks = not line.startswith("#")
        elif (row := _row(cells, number, source, layout)) and layout.sentence is not None:
            breaks = row[layout.sentence] not in ("", sentence)
            sentence = row[layout.sentence] or sentence
        if breaks and rows:
            yield finished(number, "")
            start, rows = number, {}
        if row:
            rows[number] = row
    yield finished(first + len(lines), blank)


def _row(cells: list[str], number: int, source: Source, layout: Layout) -> list[str] | None:
    """Exactly `layout.width` cells, or None for a line that holds no token."""
    width, token = layout.width, layout.token
    if len(cells) == 1 < width and layout.separator == "\t":
        cells = cells[0].split(" ") if token else cells
    # Spaces in place of a tab leave no telling where a token ends, but for the count of cells.
    separator = (
        " " if layout.separator == "\t" and all(" " not in c for c in cells) else layout.separator
    )
    row = fitted(cells, width, separator, token)
    if source.role is not Role.INPUT:
        rest = cells[token + 1 : token + 1 + len(cells) - width]
        glued = separator == " " and width > 1 and not layout.spaced and any(rest)
        if len(row) > width or (glued and not all(map(is_word, filter(None, rest)))):
            source.fault(
                f"this line has {len(cells)} columns, and the others have {width}. "
                "If a token holds a space, separate the columns with tabs.",
                number,
            )
            return None
    missing = [name for name, index in layout.extras if index >= len(row)]
    if missing:
        source.fault(f"column {missing[0]} is missing. Give it a value on every line.", number)
        return None
    row = (row + [""] * width)[:width]
    if row[token]:
        return row
    if source.role is Role.INPUT or layout.tag is None or row[layout.tag] == "O":
        source.note("this line has no token, and is passed over.", number)
    else:
        source.fault("the token is missing. Add it, or remove the line.", number)
    return None
