"""Rewrites the pieces of a Word file, a PDF, a web page, subtitles or an e-mail."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from vnner.formats import documents
from vnner.formats.documents.pieces import Kind, ParsedFile, Piece, Table
from vnner.formats.source import Source
from vnner.masking.masker import Masker
from vnner.masking.passages import Fields, Passage, Rewriter
from vnner.masking.rows import cell_passages

Cells = dict[int, dict[int, list[Piece]]]  # The paragraphs of a table, by row and column.

_MIN_LIST_ROWS = 3
_MAX_HEADING = 60  # characters


class DocumentRewriter:
    """Edits the pieces of one file when it is made, and can then write the file or its text."""

    def __init__(self, source: Source, rewriter: Rewriter, fields: Fields) -> None:
        self._source, self._rewriter, self._fields = source, rewriter, fields
        self.file = file = documents.parse(source)
        self._removed = Counter[str]()
        # `unmask` only restores text, so a picture that was added after masking stays.
        self._removes = isinstance(rewriter, Masker)
        if source.format == "docx":
            self._edit_word_file(file)
        else:
            self._edit(file.pieces)

    def text(self) -> str:
        """Returns what a reader of the file sees, with a line for each piece."""
        documents.report_unread(self.file, self._source)
        return documents.as_lines(piece.edited_text for piece in self.file.shown_pieces)

    def data(self) -> bytes:
        """Returns the file in its own format."""
        with documents.naming_errors(self._source):
            data = self._drawn_pdf() if self._source.format == "pdf" else self.file.write()
        for thing in self._removed.elements():
            self._source.note(f"this has {thing} that cannot be masked, and is left out.")
        return data

    def _edit_word_file(self, file: ParsedFile) -> None:
        from vnner.formats.documents.word import WordFile
        from vnner.masking import word

        assert isinstance(file, WordFile)
        with documents.naming_errors(self._source):
            if self._removes:
                self._removed = word.remove_unread(file)
        with word.editing_markup(file) as markup:
            self._edit([*file.pieces, *markup])

    def _drawn_pdf(self) -> bytes:
        from vnner.formats.documents.pdf import PdfFile
        from vnner.masking import pdf

        assert isinstance(self.file, PdfFile)
        if not self._removes:
            raise self._source.error("text cannot be put back into a PDF. Give -o NAME.txt.")
        self._removed.update(self.file.unread)
        return pdf.drawn_pages(self.file, self._removed)

    def _edit(self, pieces: Sequence[Piece]) -> None:
        passages = {
            piece: Passage(text, piece.kind is not Kind.MARKUP, piece.heading)
            for piece in pieces
            if piece.kind is not Kind.BINARY and (text := piece.text).strip()
        }
        for cells in _tables(passages):
            for piece, passage in self._judged(cells):
                if passage:
                    passages[piece] = passage._replace(text=piece.text)
                else:
                    del passages[piece]
        found = self._rewriter.replacements(passages.values())
        for piece, replacements in zip(passages, found, strict=True):
            piece.edits = replacements
        for piece in pieces:
            if piece.kind is Kind.BINARY and self._removes:
                piece.edits = [(0, len(piece.text), "")]
                self._removed["a picture"] += 1

    def _judged(self, cells: Cells) -> Iterator[tuple[Piece, Passage | None]]:
        """Yields each paragraph of a table with how its column says that it is to be read."""
        grid = [[row.get(column, []) for column in range(max(row) + 1)] for row in cells.values()]
        texts = [["\n".join(piece.text for piece in cell) for cell in row] for row in grid]
        judged = cell_passages(texts, self._rewriter, self._fields._replace(only=()))
        for cell, passage in zip(chain(*grid), chain.from_iterable(judged), strict=True):
            # Tables also lay out letterheads, signatures and pages. Their first row is no heading.
            if passage and any(map(str.isalpha, passage.text)):
                is_layout = len(grid) < _MIN_LIST_ROWS or len(passage.text) > _MAX_HEADING
                passage = passage._replace(is_prose=passage.is_prose or is_layout)
            yield from ((piece, passage) for piece in cell)


def _tables(pieces: Iterable[Piece]) -> list[Cells]:
    tables: dict[Table, Cells] = defaultdict(dict)
    for piece in pieces:
        if cell := piece.cell:
            tables[cell.table].setdefault(cell.row, {}).setdefault(cell.column, []).append(piece)
    return list(tables.values())
