"""Sentences from columns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.columns.cells import fitted, is_aside, split
from vnner.formats.columns.meaning import CHUNKS, Columns, refuse_tags_as_input, types_in
from vnner.formats.columns.shape import ColumnShape
from vnner.formats.columns.write import Lines
from vnner.formats.layers import Author, Entry, Layer
from vnner.formats.source import Source
from vnner.formats.tags import is_tag


def read(source: Source, shape: ColumnShape) -> Iterator[Entry]:
    """Lines that are in no sentence come as documents without tokens."""
    entities = [index for index, author in shape.tags if author is not Author.NOBODY]
    gold = next(iter(shape.named or entities), None)
    for lines, columns in _sentences(source, shape):
        tokens, rows = columns[shape.token], lines.rows
        if shape.language:
            tokens = [token.removeprefix(shape.language) or token for token in tokens]
        extras = {name: columns[index] for name, index in shape.extras} if shape.extras else None
        place = Place(source.name, rows[0] if rows else lines.first)
        document = Document(" ".join(tokens), (), tokens, extras, False, place, rows, None, lines)
        yield document, partial(_layers, columns, gold, shape, source)


def _layers(columns: Columns, gold: int | None, shape: ColumnShape, source: Source) -> list[Layer]:
    if gold is None and not source.options.unlabelled:
        remedy = "Put one such as O or B-LOC after each token, or give --tag-column"
        raise source.error(f"the tag is missing. {remedy}.", shape.preamble + 1)
    if shape.interleaved and not shape.named:
        raise source.error("words stand between the tags. Give each token a line of its own.")
    for column in (shape.named or [gold]) if shape.extras else ():
        refuse_tags_as_input(shape.extras, column, source)
    layers = []
    for index, author in shape.tags:
        # A column that began empty, or with chunks, may yet turn out to be the gold.
        if gold and index < gold and (types := types_in(columns[index])) and not types & CHUNKS:
            author = Author.DOUBTFUL
        layers.append(Layer(f"column {index + 1}", columns[index], author, index in shape.named))
    return layers


def _sentences(source: Source, shape: ColumnShape) -> Iterator[tuple[Lines, Columns]]:
    separator, width = shape.separator, shape.width
    if not shape.blank_lines_break:
        yield from _line_by_line(source.lines(), "", source.first_line, source, shape)
        return
    # A sentence without any of these is cut into cells all at once.
    signs = ["#", "<", "-DOCSTART-", *(["\t"] if separator != "\t" else []), *'"' * shape.quoted]
    if separator != " ":
        signs += [f" {separator}", f"{separator} "]
    marked_line_end = f"{separator}\n{separator}"
    for first, text, blank in source.paragraphs("" if separator in " \t" else separator):
        if first > shape.preamble and shape.sentence is None:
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
                lines = Lines(text, blank, first, range(first, first + count), shape)
                yield lines, [cells[index :: width + 1] for index in range(width)]
                continue
        numbered = enumerate(text.split("\n") if text else (), first)
        yield from _line_by_line(numbered, blank, first, source, shape)


def _line_by_line(
    numbered: Iterable[tuple[int, str]], blank: str, first: int, source: Source, shape: ColumnShape
) -> Iterator[tuple[Lines, Columns]]:
    lines: list[str] = []
    rows: dict[int, Sequence[str]] = {}
    sentence = ""

    def finished(blank: str) -> tuple[Lines, Columns]:
        columns = [[row[index] for row in rows.values()] for index in range(shape.width)]
        return Lines("\n".join(lines), blank, first, list(rows), shape), columns

    for number, line in numbered:
        cells = split(line, shape.separator, shape.quoted)
        row, breaks = None, False
        if number == shape.heading or not any(cells):
            pass
        elif number <= shape.preamble:
            source.note("this line is taken for a title, and holds no token.", number)
        elif is_aside(line, cells, shape.width):
            breaks = not line.startswith("#")
        elif (row := _row(line, cells, number, source, shape)) and shape.sentence is not None:
            breaks = row[shape.sentence] not in ("", sentence)
            sentence = "" if shape.first_rows_only else row[shape.sentence] or sentence
        if breaks and rows:
            yield finished("")
            first, lines, rows = number, [], {}
        lines.append(line)
        if row:
            rows[number] = row
    yield finished(blank)


def _row(
    line: str, cells: list[str], number: int, source: Source, shape: ColumnShape
) -> list[str] | None:
    """Exactly `shape.width` cells, or None for a line that holds no token."""
    width = shape.width
    if len(cells) == width - 1 and line[0] == " " and is_tag(cells[-1]):
        cells = ["", *cells]  # The token is itself a space.
    row = fitted(line, cells, width, shape.separator, shape.token)
    padded = (row + [""] * width)[:width]
    if len(row) > width:
        remedy = "If a token or a type holds a space, separate the columns with tabs"
        cause = f"this line has {len(cells)} columns, and the others have {width}"
        source.fault(f"{cause}. {remedy}; for text, give `--from text`.", number)
    elif missing := [name for name, index in shape.extras if index >= len(row)]:
        source.fault(f"column {missing[0]} is missing. Give it a value on every line.", number)
    elif padded[shape.token]:
        return padded
    elif types_in([padded[index] for index, by in shape.tags if by is not Author.NOBODY]):
        source.fault("the token is missing. Add it, or remove the line.", number)
    else:
        source.note("this line has no token, and is passed over.", number)
    return None
