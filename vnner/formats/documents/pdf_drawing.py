"""Draws the pages of a PDF as pictures in a new file, with what was found painted over.

Nothing else of the old file is copied: no text, font, comment, attachment or property.
"""

import ctypes
import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, pairwise

import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFont
from pypdfium2 import raw

from vnner.formats.documents.pdf import IS_SCAN, UNKNOWN, PdfFile, bounds, characters, is_garbled
from vnner.formats.documents.pieces import Piece

Box = tuple[float, float, float, float]  # The left, bottom, right and top, in points.

_SCALE = 150 / 72  # pixels for each point
_MAX_SIDE = 4000  # pixels
_MARGIN = 1  # pixels
_JPEG_QUALITY = 80
_COVER_COLOUR = "#c8c8c8"


def drawn_pages(file: PdfFile) -> bytes:
    """Returns the new file, and counts the pictures that it covers in `file.unread`."""
    with file.opened() as document, closing(pdfium.PdfDocument.new()) as output:
        for number, (page, piece) in enumerate(zip(document, file.pieces, strict=True), 1):
            # A slide with visible text on a picture is not a scan. It is drawn without the picture.
            if is_garbled(piece.text) or (number in file.scanned_pages and not piece.text.strip()):
                raise file.source.error(f"page {number} {IS_SCAN}")
            if piece.text.strip() and not _shows_text(page):
                remedy = "Give -o NAME.txt to mask the text that OCR found."
                raise file.source.error(f"page {number} is a scan. {remedy}")
            to_hide = list(_boxes_to_paint(page.get_textpage(), piece))
            pictures = list(_hide_pictures(page))
            file.unread["a picture or drawing"] += len(pictures)
            _add_page(output, _draw(page, pictures, to_hide), *page.get_size())
            page.close()
        output.save(data := io.BytesIO())
    file.scanned_pages.clear()  # Those that were not refused have been drawn.
    return data.getvalue()


def _shows_text(page: pdfium.PdfPage) -> bool:
    """Says whether a page has visible text. A scan with OCR has only invisible text."""
    modes = map(raw.FPDFTextObj_GetTextRenderMode, page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    return any(mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes)


def _boxes_to_paint(page: pdfium.PdfTextPage, piece: Piece) -> Iterator[tuple[Box, str]]:
    """Yields a box for each line of each edit with its label, and one for each unknown glyph."""
    texts = characters(page)
    index_at = [index for index, text in enumerate(texts) for _ in text]
    for start, end, label in piece.edits:
        for is_break, line in groupby(index_at[start:end], lambda index: texts[index] == "\n"):
            glyphs = [index for index in line if not texts[index].isspace()]
            if glyphs and not is_break:
                yield _box_around(page, glyphs), label
                label = ""
    yield from ((_box_around(page, [n]), "") for n, text in enumerate(texts) if text == UNKNOWN)


def _box_around(page: pdfium.PdfTextPage, indexes: Iterable[int]) -> Box:
    """Returns a box around the glyphs that covers the font's height and any taller accents."""
    boxes = (page.get_charbox(index, loose) for index in indexes for loose in (False, True))
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _hide_pictures(page: pdfium.PdfPage) -> Iterator[Box]:
    """Switches off pictures and drawings, which may be signatures or letters drawn as outlines."""
    for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH], max_depth=100):
        if item.type == raw.FPDF_PAGEOBJ_IMAGE or not _is_ruling(item) or _is_tiled(item):
            raw.FPDFPageObj_SetIsActive(item, False)
            yield bounds(item)


def _is_tiled(path: pdfium.PdfObject) -> bool:
    """Says whether a path is filled with a pattern, which is how browsers print some pictures."""
    if tile := raw.FPDFPageObj_GetRenderedFillPattern(path.pdf, path):
        raw.FPDFBitmap_Destroy(tile)
    return bool(tile)


def _is_ruling(path: pdfium.PdfObject) -> bool:
    """Says whether a path has only horizontal and vertical lines, as the borders of tables do."""

    def segment(index: int) -> tuple[int, float, float]:
        handle, x, y = raw.FPDFPath_GetPathSegment(path, index), ctypes.c_float(), ctypes.c_float()
        raw.FPDFPathSegment_GetPoint(handle, x, y)
        return raw.FPDFPathSegment_GetType(handle), x.value, y.value

    segments = map(segment, range(raw.FPDFPath_CountSegments(path)))
    return all(
        kind == raw.FPDF_SEGMENT_MOVETO
        or (kind == raw.FPDF_SEGMENT_LINETO and min(abs(x - from_x), abs(y - from_y)) < 0.01)
        for (_, from_x, from_y), (kind, x, y) in pairwise(segments)
    )


def _draw(page: pdfium.PdfPage, pictures: list[Box], to_hide: list[tuple[Box, str]]) -> Image.Image:
    """Renders a page. Pictures are covered beneath the text, so text on them stays readable."""
    scale = min(_SCALE, _MAX_SIDE / max(page.get_size()))
    bitmap = page.render(scale, may_draw_forms=False, draw_annots=False, fill_color=(0, 0, 0, 0))
    to_bitmap = bitmap.get_posconv(page).to_bitmap

    def in_pixels(box: Box) -> tuple[int, int, int, int]:
        xs, ys = zip(to_bitmap(*box[:2]), to_bitmap(*box[2:]), strict=True)
        return min(xs) - _MARGIN, min(ys) - _MARGIN, max(xs) + _MARGIN, max(ys) + _MARGIN

    content = bitmap.to_pil()
    pen = ImageDraw.Draw(image := Image.new("RGB", content.size, "white"))
    for box in pictures:
        pen.rectangle(in_pixels(box), _COVER_COLOUR)
    image.paste(content, mask=content)
    for box, _ in to_hide:
        pen.rectangle(in_pixels(box), "black")
    for box, label in to_hide:
        left, top, right, bottom = in_pixels(box)
        if label:
            size = max(min(0.6 * (bottom - top), 1.7 * (right - left) / len(label)), 1)
            centre = (left + right) / 2, (top + bottom) / 2
            pen.text(centre, label, "white", ImageFont.load_default(size), anchor="mm")
    return image


def _add_page(output: pdfium.PdfDocument, image: Image.Image, width: float, height: float) -> None:
    image.save(jpeg := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    picture = pdfium.PdfImage.new(output)
    picture.load_jpeg(jpeg, inline=True)
    picture.set_matrix(pdfium.PdfMatrix().scale(width, height))
    page = output.new_page(width, height)
    page.insert_obj(picture)
    page.gen_content()
    page.close()
