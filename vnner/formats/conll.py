"""Reads and writes CoNLL columns: a token on each line, and a blank line after each sentence."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.conll_layout import (
    ColumnLayout,
    find_layout,
    fitted,
    is_document_mark,
    is_mark,
    split,
)
from vnner.formats.headings import column_index
from vnner.formats.labels import RawRecord, has_entities
from vnner.formats.options import Role, WriteOptions
from vnner.formats.rendering import as_cells, tagged
from vnner.formats.source import Source
from vnner.formats.tags import is_tag, split_tag


class Lines(NamedTuple):
    """Holds a sentence's original lines, which `predict` writes with one more column."""

    text: str
    # The blank line after it, if there was one.
    blank: str
    # The line number of its first line and of each token.
    first: int
    rows: Sequence[int]
    layout: ColumnLayout
    format: str = "conll"

    def with_tags(self, tags: Sequence[str]) -> str:
        separator = self.layout.separator
        if isinstance(self.rows, range):  # Every line is a row, so one template does them all.
            template = (self.text.replace("%", "%%") + "\n").replace("\n", f"{separator}%s\n")
            text = template % tuple(tags)
            if separator != " " or text.count(" ") == len(tags) * self.layout.width:
                return text + self.blank
        added = dict(zip(self.rows, tags, strict=True)) | {self.layout.heading: "predicted"}
        parts = []
        for number, line in enumerate(self.text.split("\n") if self.text else (), self.first):
            tag = "O" if is_document_mark(line) else added.get(number)
            parts.append((_extended(line, tag, self.layout) if tag else line) + "\n")
        return "".join(parts) + self.blank


def _extended(line: str, tag: str, layout: ColumnLayout) -> str:
    """Returns the line with the tag after the last column, also where its last cells are empty."""
    separator, line = layout.separator, line.rstrip(" \t")
    missing = (
        0 if is_document_mark(line) else layout.width - len(split(line, separator, layout.quoted))
    )
    if separator in " \t" and layout.width > 1 and " " in line.lstrip().replace("\t", " "):
        separator = "\t" if "\t" in line.lstrip() else " "  # A file may mix the two.
    if separator == " ":
        return f"{line}{' _' * missing} {tag.replace(' ', '_')}"
    return line.rstrip(separator) + separator * (1 + max(missing, 0)) + tag


# A sentence's lines, and its cells column by column.
_Sentence = tuple[Lines, Sequence[Sequence[str]]]


def input_columns(source: Source, names: Sequence[str], tags: Sequence[int]) -> dict[str, int]:
    """Returns the index of each column that --column names. None may hold the `tags` to learn."""
    indexes = {name: column_index(name, names, source) for name in source.options.columns}
    for name in [name for name, index in indexes.items() if index in tags]:
        raise source.error(
            f"column {name} holds the tags, so it cannot be a further input. "
            "--column is for one such as POS, and --tag-column for the tags."
        )
    return indexes


def read(source: Source) -> Iterator[RawRecord]:
    layout = find_layout(source)
    chosen = {f"column {index + 1}": index for index in layout.chosen(source)}
    inputs = input_columns(source, layout.names, list(chosen.values()))
    others = {f"column {i + 1}": i for i in layout.tags if i not in chosen.values()}
    source.layout = f"tokens in column {layout.token + 1} of {layout.width}"
    for lines, columns in _sentences(source, layout):
        tokens, rows = columns[layout.token], lines.rows
        # Lines outside any sentence come as documents without tokens, for `predict` to write back.
        if not tokens and source.role is not Role.INPUT:
            continue
        if layout.language:
            tokens = [token.removeprefix(layout.language) or token for token in tokens]
        values = {name: columns[index] for name, index in inputs.items()} if inputs else None
        for name, index in inputs.items():
            if "" in columns[index]:
                line = rows[columns[index].index("")]
                source.fault(f"column {name} is missing. Give it a value on every line.", line)
        place = Place(source.name, rows[0] if rows else lines.first)
        yield RawRecord(
            Document(" ".join(tokens), (), tokens, values, False, place, rows, None, lines),
            {name: columns[index] for name, index in chosen.items()},
            [name for name, index in others.items() if has_entities(columns[index])],
        )


def _sentences(source: Source, layout: ColumnLayout) -> Iterator[_Sentence]:
    if layout.ignores_blank_lines:
        yield from _line_by_line(source.lines(), "", source.first_line, source, layout)
        return
    separator, width = layout.separator, layout.width
    # A sentence without any of these signs is cut into cells all at once, which is much faster.
    signs = ["#", "<", "-DOCSTART-", *(["\t"] if separator != "\t" else []), *'"' * layout.quoted]
    if separator != " ":
        signs += [f" {separator}", f"{separator} "]
    line_end_as_cell = f"{separator}\n{separator}"
    for first, text, blank in source.paragraphs("" if separator in " \t" else separator):
        if first > layout.preamble and layout.sentence is None:
            marked = text.replace("\n", line_end_as_cell)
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
        numbered = enumerate(text.split("\n") if text else (), first)
        yield from _line_by_line(numbered, blank, first, source, layout)


def _line_by_line(
    numbered: Iterable[tuple[int, str]],
    blank: str,
    first: int,
    source: Source,
    layout: ColumnLayout,
) -> Iterator[_Sentence]:
    lines: list[str] = []
    rows: dict[int, Sequence[str]] = {}
    sentence_id = ""

    def sentence(blank: str) -> _Sentence:
        columns = [[row[index] for row in rows.values()] for index in range(layout.width)]
        return Lines("\n".join(lines), blank, first, list(rows), layout), columns

    for number, line in numbered:
        cells = split(line, layout.separator, layout.quoted)
        row, starts_sentence = None, False
        if number == layout.heading or not any(cells):
            pass
        elif number <= layout.preamble:
            source.note("this line is a title, and holds no token.", number)
        elif is_mark(line, cells, layout.width):
            starts_sentence = not line.startswith("#")
        elif (row := _row(line, cells, number, source, layout)) and layout.sentence is not None:
            starts_sentence = row[layout.sentence] not in ("", sentence_id)
            sentence_id = "" if layout.first_rows_only else row[layout.sentence] or sentence_id
        if starts_sentence and rows:
            yield sentence("")
            first, lines, rows = number, [], {}
        lines.append(line)
        if row:
            rows[number] = row
    yield sentence(blank)


def _row(
    line: str, cells: list[str], number: int, source: Source, layout: ColumnLayout
) -> list[str] | None:
    """Returns exactly `layout.width` cells, or None for a line that holds no token."""
    width = layout.width
    if len(cells) == width - 1 and line[0] == " " and is_tag(cells[-1]):
        cells = ["", *cells]  # The token is itself a space.
    row = fitted(line, cells, width, layout.separator, layout.token)
    row += [""] * (width - len(row))
    if len(row) > width:
        remedy = "If a token or a type holds a space, separate the columns with tabs"
        cause = f"this line has {len(cells)} columns, and the others have {width}"
        source.fault(f"{cause}. {remedy}; for text, give `--from text`.", number)
    elif row[layout.token]:
        return row
    elif any(split_tag(row[index]) for index in layout.tags):
        source.fault("the token is missing. Add it, or remove the line.", number)
    else:
        source.note("this line has no token, and is left out.", number)
    return None


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    open_sentence = False
    for document, tokens, tags in tagged(documents, options.scheme):
        lines = document.block if options.keep_labels else None
        if open_sentence and not (isinstance(lines, Lines) and lines.first > 1):
            out.write("\n")  # The last file did not end in a blank line.
        open_sentence = isinstance(lines, Lines) and not lines.blank
        if isinstance(lines, Lines):
            out.write(lines.with_tags(tags))
        elif tokens:
            cells = map(as_cells, (tokens, *(document.columns or {}).values()))
            out.write("\n".join(map("\t".join, zip(*cells, tags, strict=True))) + "\n\n")
    if open_sentence and options.name_places:  # Another part of the output may follow.
        out.write("\n")
