"""Edits the pieces of a Word file, a PDF, a web page, subtitles or an e-mail."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from vnner.formats.documents.pieces import ParsedFile, Piece, PieceKind, PieceTable, replaced
from vnner.formats.tables.table import Row, Table
from vnner.masking.columns import field_passage
from vnner.masking.passages import FieldChoice, Passage, Rewriter
from vnner.masking.rows import table_readers

_MIN_LIST_ROWS = 3
_MAX_HEADING = 60  # characters


def edit_pieces(file: ParsedFile, rewriter: Rewriter, fields: FieldChoice) -> None:
    """Sets the edits of each piece."""
    in_tables = dict(_table_passages(file, rewriter, replace(fields, only=())))
    passages = {
        piece: passage
        for piece in file.pieces
        if piece.text.strip() and (passage := in_tables.get(piece, _passage(piece, rewriter)))
    }
    found = rewriter.replacements(passages.values())
    for (piece, passage), edits in zip(passages.items(), found, strict=True):
        if edits and passage.name_part:  # The passage is the full name, and not the cell's text.
            edits = [(0, len(piece.text), replaced(passage.text, edits))]
        piece.edits = edits


def _passage(piece: Piece, rewriter: Rewriter) -> Passage:
    if piece.kind is PieceKind.MARKUP:
        return Passage(piece.text, is_prose=False)
    return field_passage(piece.heading, piece.text, rewriter)


def _table_passages(
    file: ParsedFile, rewriter: Rewriter, fields: FieldChoice
) -> Iterator[tuple[Piece, Passage | None]]:
    """Yields each paragraph in a table with its passage, or with None if it stays as it is."""
    tables = list(map(_as_table, file.tables))
    readers = table_readers(tables, file.source, rewriter, fields)
    for rows, table, reader in zip(file.tables, tables, readers, strict=True):
        is_list = len(table.sample) >= _MIN_LIST_ROWS
        passages = chain.from_iterable(own for _, own in reader)
        for cell, passage in zip(chain(*rows), passages, strict=True):
            # Tables are also used for layout, as in signatures. A first row is then no heading.
            is_layout = passage and (not is_list or len(passage.text) > _MAX_HEADING)
            if passage and is_layout and any(map(str.isalpha, passage.text)):
                passage = passage._replace(is_prose=True)
            for piece in cell:
                if passage and not passage.name_part:
                    passage = passage._replace(text=piece.text)
                yield piece, passage


def _as_table(rows: PieceTable) -> Table:
    texts = (["\n".join(piece.text for piece in cell).strip() for cell in row] for row in rows)
    return Table(Row(line, cells) for line, cells in enumerate(texts))
