import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnner.text.normal import spelling, unaccented
from vnner.text.units import unit_offsets, units

vietnamese = st.text("aăâeêioôơuưyáàảãạếệịộờữđĐHNTgnh19 ._-,\u200b")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hà_Nội", "Hà Nội"),
        ("TP.HCM", "TP . HCM"),
        ("Huế.Lan", "Huế . Lan"),
        ("Rịa-Vũng", "Rịa - Vũng"),
        ("BN91 = 5", "BN91 = 5"),
        ("gặp \u200c  Hội\u00a0An", "gặp Hội An"),
        ("Ma\u00adi\u200b", "Ma\u00adi"),
        ("❤️Mai", "❤️ Mai"),
        ("Hà\u200bNội", "Hà Nội"),
        (" \t_", ""),
    ],
)
def test_units(text, expected):
    assert units(text) == expected.split()


@given(st.text())
def test_units_are_in_order_and_lose_no_letter(text):
    starts, ends = unit_offsets(text)
    assert (starts < ends).all()
    assert (ends[:-1] <= starts[1:]).all()
    assert [c for c in "".join(units(text)) if c.isalnum()] == [c for c in text if c.isalnum()]


@given(vietnamese)
def test_decomposed_text_has_the_same_spellings(text):
    decomposed = unicodedata.normalize("NFD", text)
    assert list(map(spelling, units(decomposed))) == list(map(spelling, units(text)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Hòa", "Hoà"),
        ("THÚY", "THUÝ"),
        ("Đaị", "Đại"),
        ("ngừơi", "người"),
        ("Ðà", "Đà"),
        ("２０", "20"),
        ("Hà_Nội", "Hà Nội"),
        ("“", '"'),
    ],
)
def test_variants_share_a_spelling(one, other):
    assert spelling(one) == spelling(other)


def test_different_words_keep_different_spellings():
    words = ["hoa", "hòa", "hóa", "Hòa", "tuần", "tuàn"]
    assert len(set(map(spelling, words))) == len(words)


def test_unaccented():
    assert unaccented("Đường Nguyễn Huệ") == "Duong Nguyen Hue"


def test_a_letter_under_a_heap_of_marks_is_not_respelled():
    heap = "a" + "\u0301\u0323" * 50_000
    assert spelling(heap) == heap
