"""PDF files are read by page, and masked into drawn pages."""

import io
import json

import pypdfium2 as pdfium
import pytest

import vnner

PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID ff0000> EI"
TILING = "/PatternType 1 /PaintType 1 /TilingType 1 /XStep 300 /YStep 200"
SCAN = f"300 0 0 200 0 0 cm {PICTURE}"
BLACK, WHITE, GREY = (0, 0, 0), (255, 255, 255), (200, 200, 200)


def text(*lines, mode=0):
    """Sets lines in Courier at 20 points, so each character is 12 points wide."""
    shown = " ".join(f"({line}) Tj 0 -30 Td" for line in lines)
    return f"BT /F 20 Tf {mode} Tr 20 150 Td {shown} ET "


def pdf(*pages, font="Courier", extra="", form=""):
    """Returns a file with pages of 300 by 200 points. PDFium rebuilds the table of offsets."""

    def stream(content, entries=""):
        return f"<< {entries} /Length {len(content)} >> stream\n{content}\nendstream"

    fonts = f"/Font << /F << /Subtype /Type1 /BaseFont /{font} /Encoding /WinAnsiEncoding >> >>"
    uses = "/XObject << /X 3 0 R >> /Pattern << /X 3 0 R >>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        stream(form, f"/Subtype /Form /BBox [0 0 300 200] {TILING}"),
    ]
    for content in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] {extra} /Contents "
            f"{len(objects) + 2} 0 R /Resources << {fonts} {uses} >> >>",
            stream(content),
        ]
    body = "".join(f"{n} 0 obj {each} endobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>".encode("latin-1")


def colours(data, box, rotation=0):
    """Returns the colours in a box of the first page, in points from its top left corner."""
    image = pdfium.PdfDocument(data)[0].render(rotation=rotation).to_pil().convert("RGB")
    return [colour for _, colour in image.crop(box).getcolors(10_000)]


def is_all(colour, found):
    return all(abs(a - b) < 40 for each in found for a, b in zip(each, colour, strict=True))


def test_each_record_has_its_page(listed, tmp_path):
    (file := tmp_path / "a.pdf").write_bytes(pdf(text("mot", "hai"), "", text("chi Lan")))
    vnner.predict(file, listed, out := io.StringIO())
    records = [json.loads(line) for line in out.getvalue().splitlines()]
    found = [(each["page"], e["text"]) for each in records for e in each["entities"]]
    assert found == [(3, "Lan")]
    assert [each["text"] for each in records] == ["mot\nhai", "chi Lan"]


def test_an_old_font_is_converted(lines):
    assert lines("a.pdf", pdf(text("NguyÔn V¨n An"), font="ABCDEF+.VnTime")) == ["Nguyễn Văn An"]


@pytest.mark.parametrize("scan", [SCAN, text("Scanned by phone") + SCAN])
def test_a_scanned_page_is_named(lines, caplog, scan):
    assert lines("a.pdf", pdf(text("Lan"), scan))[0] == "Lan"
    assert "a.pdf:2: this page is a scan" in caplog.text
    with pytest.raises(vnner.DataError, match=r"b\.pdf: this PDF is a scan"):
        lines("b.pdf", pdf(scan))


@pytest.mark.parametrize(
    ("extra", "rotation"), [("", 0), ("/Rotate 90", 270), ("/CropBox [0 10 290 200]", 0)]
)
def test_a_name_is_painted_over_and_other_text_is_drawn(masked_bytes, extra, rotation):
    result = masked_bytes("a.pdf", pdf(text("goi cho Lan", "nhe"), extra=extra))
    # The label is in the middle of the box, so look at the feet and the tops of the letters.
    assert is_all(BLACK, colours(result, (118, 50, 128, 52), rotation))
    assert is_all(BLACK, colours(result, (118, 36, 128, 39), rotation))
    assert is_all(WHITE, colours(result, (160, 20, 280, 100), rotation))
    assert not is_all(WHITE, colours(result, (20, 65, 56, 82), rotation))
    assert not pdfium.PdfDocument(result)[0].get_textpage().count_chars()
    assert b"Lan" not in result


def test_pictures_drawings_and_comments_are_left_out_but_borders_stay(masked_bytes, caplog):
    picture = "q 1 0 0 1 100 0 cm /X Do Q "
    signature = "q 1 0 0 RG 5 w 200 20 m 220 90 240 -30 260 60 c S Q "
    comment = "/Annots [<< /Subtype /Square /Rect [20 20 60 60] /IC [1 0 0] /Contents (Lan) >>]"
    content = text("Lan") + picture + signature + "70 20 10 40 re f"
    result = masked_bytes("a.pdf", pdf(content, extra=comment, form=f"40 0 0 40 0 20 cm {PICTURE}"))
    assert is_all(GREY, colours(result, (103, 143, 137, 177)))
    assert is_all(GREY, colours(result, (205, 143, 255, 177)))
    assert is_all(WHITE, colours(result, (23, 143, 57, 177)))
    assert is_all(BLACK, colours(result, (72, 143, 78, 177)))
    assert "(and 1 more): this has a picture" in caplog.text
    assert "a comment" in caplog.text


def test_a_picture_that_fills_a_shape_is_covered(masked_bytes):
    file = pdf(text("Lan") + "/Pattern cs /X scn 20 20 40 40 re f", form=SCAN)
    assert is_all((255, 0, 0), colours(file, box := (23, 143, 57, 177)))
    assert is_all(GREY, colours(masked_bytes("a.pdf", file), box))


@pytest.mark.parametrize("scan", [SCAN, text("Lan", mode=3) + SCAN, "0 0 m 9 9 20 5 30 30 c S"])
def test_mask_refuses_a_scanned_page(masked_bytes, tmp_path, scan):
    with pytest.raises(vnner.DataError, match=r"a\.pdf: page 2 is a scan"):
        masked_bytes("a.pdf", pdf(text("Lan"), scan))
    assert [file.name for file in tmp_path.iterdir()] == ["a.pdf"]


def test_the_text_alone_can_be_masked_also_after_ocr(masked_bytes):
    file = pdf(text("chi Lan"), text("gap Lan", mode=3) + SCAN)
    assert masked_bytes("a.pdf", file, "b.txt") == b"chi [NAME_1]\ngap [NAME_1]\n"


def test_a_damaged_file_gets_one_error(lines):
    with pytest.raises(vnner.DataError, match=r"a\.pdf: this cannot be read"):
        lines("a.pdf", b"%PDF-1.4 and no more")
