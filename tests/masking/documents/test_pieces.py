"""Edits of a piece reach the runs that it is made of, and old fonts become Unicode."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnner.formats.documents.legacy_fonts import to_unicode
from vnner.formats.documents.pieces import Piece, replaced


@given(st.lists(st.text("abc", max_size=4), max_size=6), st.sets(st.integers(0, 24)), st.data())
def test_editing_the_runs_equals_editing_the_whole_text(texts, cuts, data):
    piece = Piece([(text, index) for index, text in enumerate(texts)])
    cuts = sorted(cut for cut in cuts if cut <= len(piece.text))
    spans = zip(cuts[::2], cuts[1::2], strict=False)
    piece.edits = [(start, end, data.draw(st.text("XY", max_size=3))) for start, end in spans]
    for text, index in piece.edited_runs():
        texts[index] = text
    assert "".join(texts) == piece.edited_text == replaced(piece.text, piece.edits)


@pytest.mark.parametrize(
    ("font", "stored", "shown"),
    [
        (".VnTime", "NguyÔn ThÞ H\xadêng ë §µ N½ng", "Nguyễn Thị Hường ở Đà Nẵng"),
        (".VnTimeH", "ñy ban nh©n d©n", "ỦY BAN NHÂN DÂN"),
        ("BCDEEE+VnTimeH,Bold", "®", "Đ"),
        ("VNI-Times", "Nguyeãn Thò Höôøng ôû ÑAØ NAÜNG", "Nguyễn Thị Hường ở ĐÀ NẴNG"),
        (".VnTime", "đã là Unicode", "đã là Unicode"),
        ("VNR10", "là", "là"),
        ("Verdana", "là", "là"),
    ],
)
def test_text_is_what_its_font_shows(font, stored, shown):
    assert to_unicode(stored, font) == shown


def test_every_vietnamese_letter_has_a_code_in_both_old_fonts():
    tones = ("", "\u0300", "\u0301", "\u0303", "\u0309", "\u0323")
    letters = {unicodedata.normalize("NFC", v + tone) for v in "aăâeêioôơuưy" for tone in tones}
    codes = [chr(code) for code in range(0x41, 0x100)]
    assert {*letters, "đ"} <= {to_unicode(code, ".VnTime") for code in codes}
    pairs = [first + second for first in codes for second in ("", *codes)]
    assert {*letters, "đ"} <= {to_unicode(pair, "VNI-Times") for pair in pairs}
