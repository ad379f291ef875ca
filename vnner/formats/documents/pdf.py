"""Reads the text layer of a PDF with PDFium. Each page is one piece."""

import ctypes
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
from pypdfium2 import raw

from vnner.document import Document, Record
from vnner.errors import Place
from vnner.formats.documents import legacy_fonts
from vnner.formats.documents.pieces import ParsedFile, Piece
from vnner.formats.source import Source

IS_SCAN = "is a scan, or has no readable text. Run OCR on it first, as with `ocrmypdf -f -l vie`."
_PDFIUM_LOCK = threading.RLock()  # PDFium crashes if two threads use it at once.
UNKNOWN = "\ufffd"  # This stands for a glyph whose font does not say which character it is.
_UNREADABLE = re.compile(f"[{UNKNOWN}\ue000-\uf8ff]")  # That, or a private-use character.
_MAX_UNKNOWN = 0.1  # With a larger share of such glyphs, a page's text cannot be trusted.
_MAX_STAMP = 300  # A scanner or a digital signature adds up to this many characters to a scan.
# PDFium ends a line with CR LF, and gives a hyphen that ends a line as U+0002.
_CHARACTERS = {"\r": "", "\x02": "-"}
_MISNAMED = {"ƣ": "ư", "Ƣ": "Ư"}  # Word 2007 writes these wrong letters into the text layer.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class PdfFile(ParsedFile):
    """Holds a PDF file. It cannot be edited, so its pages are drawn with the edits on them."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._data = source.data()
        self.scanned_pages: list[int] = []
        with self.opened() as document:
            for number, page in enumerate(document, 1):
                text = "".join(characters(page.get_textpage()))
                self.pieces.append(Piece([(text, None)]))
                if is_garbled(text) or _is_scan(page, text):
                    self.scanned_pages.append(number)
                self.unread["a comment or form field"] += _count_comments(page)
                page.close()

    @contextmanager
    def opened(self) -> Iterator[pdfium.PdfDocument]:
        try:
            with _PDFIUM_LOCK, closing(pdfium.PdfDocument(self._data)) as document:
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise
            raise self.source.error("this needs a password. Save a copy without one.") from None

    def write(self) -> bytes:
        from vnner.formats.documents.pdf_drawing import drawn_pages  # Only this needs Pillow.

        return drawn_pages(self)

    def records(self) -> Iterator[Document]:
        """Yields a record for each page, because a line break may fall inside a name."""
        paragraphs = self.source.options.paragraphs
        for page, piece in enumerate(self.pieces, 1):
            if piece.text.strip():
                place, record = Place(self.source.name, page), Record({"page": page})
                yield Document(piece.text, paragraphs=paragraphs, place=place, record=record)

    def report_unread(self) -> None:
        if len(self.scanned_pages) == len(self.pieces):
            raise self.source.error(f"this PDF {IS_SCAN}")
        for page in self.scanned_pages:
            self.source.note(f"this page {IS_SCAN}", page)
        super().report_unread()


def is_garbled(text: str) -> bool:
    return len(_UNREADABLE.findall(text)) > _MAX_UNKNOWN * len(text)


def characters(text_page: pdfium.PdfTextPage) -> list[str]:
    """Returns the text of each character that PDFium counts on a page. Some have none."""
    handle, result = text_page.raw, []
    for index in range(text_page.count_chars()):
        text = chr(raw.FPDFText_GetUnicode(handle, index))
        if raw.FPDFText_HasUnicodeMapError(handle, index) == 1:
            text = UNKNOWN
        elif "\xa1" <= text <= "\xff" or text in "\u2212\u03bc":
            text = legacy_fonts.to_unicode(text, _font_at(text_page, index))
        elif not text.isprintable():
            text = _NOT_TEXT.sub(UNKNOWN, _CHARACTERS.get(text, text))
        result.append(_MISNAMED.get(text, text))
    return result


def _count_comments(page: pdfium.PdfPage) -> int:
    """Counts the annotations other than links."""
    count = 0
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        count += raw.FPDFAnnot_GetSubtype(annotation) != raw.FPDF_ANNOT_LINK
        raw.FPDFPage_CloseAnnot(annotation)
    return count


def bounds(item: pdfium.PdfObject) -> tuple[float, float, float, float]:
    """Returns the left, bottom, right and top of an object on its page, also inside a form."""
    box = item.get_bounds()
    while (item := item.container) is not None:
        box = item.get_matrix().on_rect(*box)
    return box


def _font_at(text_page: pdfium.PdfTextPage, index: int) -> str:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None)
    return name.value.decode("latin-1")


def _is_scan(page: pdfium.PdfPage, text: str) -> bool:
    """Says whether a page shows something but no text, or little text on a full-page picture."""
    if len(text) > _MAX_STAMP:
        return False
    if not text.strip():
        return any(item.type != raw.FPDF_PAGEOBJ_TEXT for item in page.get_objects())
    boxes = map(bounds, page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area > 0.9 * page.get_width() * page.get_height()
