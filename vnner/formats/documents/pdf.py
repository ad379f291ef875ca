"""PDF files that have a text layer, read with PDFium. Each page is one piece."""

import ctypes
import re
import threading
from collections.abc import Generator, Iterator
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from vnner.errors import DataError
from vnner.formats.documents import legacy_fonts
from vnner.formats.documents.pieces import ParsedFile, Piece

PDFIUM_LOCK = threading.RLock()  # PDFium crashes if two threads use it at once.
UNKNOWN = "\ufffd"  # Stands for a glyph whose font does not say which character it is.
_UNREADABLE = re.compile(f"[{UNKNOWN}\ue000-\uf8ff]")  # Private-use characters say as little.
_MAX_UNKNOWN = 0.1  # With a larger share of such glyphs, a page's text cannot be trusted.
_MAX_STAMP = 300  # A scanner or a digital signature adds up to this many characters to a scan.
# PDFium ends a line with CR LF, and gives a hyphen that ends a line as U+0002.
_CHARACTERS = {"\r": "", "\x02": "-"}
_MISNAMED = {"ƣ": "ư", "Ƣ": "Ư"}  # Word 2007 writes these wrong letters into the text layer.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class PdfFile(ParsedFile):
    """A PDF file. It cannot be edited, so `masking.pdf` draws its pages instead."""

    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        super().__init__()
        self._data = data
        with closing(self.pages()) as pages:
            for page in pages:
                self._read(page)

    def _read(self, page: pdfium.PdfPage) -> None:
        text = "".join(characters(page.get_textpage()))
        self.pieces.append(Piece([(text, None)]))
        visible = len("".join(text.split()))
        if is_garbled(text) or (visible < _MAX_STAMP and _is_scan(page, has_text=visible > 0)):
            self.scanned_pages.append(len(self.pieces))
        self.unread["a comment or form field"] += sum(1 for _ in _written_annotations(page))

    def pages(self) -> Generator[pdfium.PdfPage]:
        """Yields each page, and closes it before the next."""
        with PDFIUM_LOCK, closing(self._open()) as document:
            for page in document:
                with closing(page):
                    yield page

    def _open(self) -> pdfium.PdfDocument:
        try:
            return pdfium.PdfDocument(self._data)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise DataError("this PDF needs a password. Save a copy without one.") from None
            raise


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


def _written_annotations(page: pdfium.PdfPage) -> Iterator[int]:
    """Yields the type of each annotation that is no mere link."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        type = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if type not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield type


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


def _is_scan(page: pdfium.PdfPage, has_text: bool) -> bool:
    """Says whether a page shows something but no text, or little text on a full-page picture."""
    if not has_text:
        return any(item.type != raw.FPDF_PAGEOBJ_TEXT for item in page.get_objects())
    boxes = map(bounds, page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area > 0.9 * page.get_width() * page.get_height()
