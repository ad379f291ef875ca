"""Rewrites the pieces of a Word file, a PDF, a web page, subtitles or an e-mail."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from vnner.formats.documents.pieces import ParsedFile, Piece, PieceKind, PieceTable
from vnner.formats.headings import is_number, matching
from vnner.formats.unpacking import readable
from vnner.masking.columns import field_passage
from vnner.masking.masker import Masker
from vnner.masking.passages import FieldChoice, Passage, Replacement, Rewriter, replaced
from vnner.masking.rows import cell_passages

_MIN_LIST_ROWS = 3
_MAX_HEADING = 60  # characters


def edit_document(file: Any, rewriter: Rewriter, fields: FieldChoice) -> None:
    """Sets the edits of each piece of a `ParsedFile`."""
    if file.source.format == "docx":
        from vnner.masking import word_files

        # `unmask` only restores text, so a picture that was added after masking stays.
        if isinstance(rewriter, Masker):
            with readable(file.source.name):
                word_files.remove_unread(file)
        with word_files.editing_markup(file) as markup:
            _edit([*file.pieces, *markup], file.tables, rewriter, fields)
    else:
        _edit(file.pieces, file.tables, rewriter, fields)


def write_document(file: Any, rewriter: Rewriter) -> bytes:
    """Returns an edited `ParsedFile` in its own format, and reports what is left out of it."""
    source, is_masking = file.source, isinstance(rewriter, Masker)
    with readable(source.name):
        if source.format != "pdf":
            data = file.write()
        elif is_masking:
            from vnner.masking.pdf import drawn_pages

            data = drawn_pages(file)
        else:
            raise source.error("text cannot be put back into a PDF. Give -o NAME.txt.")
    if is_masking or source.format != "docx":
        ParsedFile.report_unread(file)
    return data


def has_column(file: ParsedFile, name: str) -> bool:
    """Says whether `name` is a column number or the text of a cell in some table."""
    cells = (" ".join(p.text for p in cell) for row in chain(*file.tables) for cell in row)
    return is_number(name) or bool(matching(tuple(cells), (name,)))


def _edit(
    pieces: list[Piece], tables: list[PieceTable], rewriter: Rewriter, fields: FieldChoice
) -> None:
    in_tables = {
        p: passage for table in tables for p, passage in _table_passages(table, rewriter, fields)
    }
    passages = {
        piece: passage
        for piece in pieces
        if piece.text.strip() and (passage := in_tables.get(piece, _passage(piece, rewriter)))
    }
    found = rewriter.replacements(passages.values())
    for (piece, passage), edits in zip(passages.items(), found, strict=True):
        if edits and passage.name_part:  # The passage is the full name, and not the cell's text.
            edits = [Replacement(0, len(piece.text), replaced(passage.text, edits))]
        piece.edits = edits


def _passage(piece: Piece, rewriter: Rewriter) -> Passage:
    if piece.kind is PieceKind.MARKUP:
        return Passage(piece.text, is_prose=False)
    return field_passage(piece.heading, piece.text, rewriter)


def _table_passages(
    table: PieceTable, rewriter: Rewriter, fields: FieldChoice
) -> Iterator[tuple[Piece, Passage | None]]:
    """Yields each paragraph of a table with its passage, or with None if it stays as it is."""
    texts = [["\n".join(piece.text for piece in cell).strip() for cell in row] for row in table]
    is_list = sum(map(any, texts)) >= _MIN_LIST_ROWS
    passages = chain.from_iterable(cell_passages(texts, rewriter, fields._replace(only=())))
    for cell, passage in zip(chain(*table), passages, strict=True):
        # Tables are also used for layout, as in signatures. Their first row is then not a heading.
        is_layout = passage and (not is_list or len(passage.text) > _MAX_HEADING)
        if passage and is_layout and any(map(str.isalpha, passage.text)):
            passage = passage._replace(is_prose=True)
        for piece in cell:
            if passage and not passage.name_part:
                passage = passage._replace(text=piece.text)
            yield piece, passage
