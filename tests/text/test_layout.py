import unicodedata
from itertools import pairwise

import numpy as np
import pytest

from vnner import Document
from vnner.text.layout import LONGEST_SENTENCE, Layout
from vnner.text.spans import from_tokens


def sentences(*documents, unit="syllable"):
    layout = Layout(documents, unit)
    return [layout.forms(slice(*bounds)) for bounds in pairwise(layout.bounds)]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("GS.TS. Vũ Hải ở P.5, TP.HCM và Tp. Vinh.", 1),
        ("Chị N.T. Ánh và ThS. Lâm gặp anh Đ. Bình.", 1),
        ("Tôi ở Huế. Ánh ở Vinh! Còn anh?", 3),
        ('Bà nói: "Về đi." Ông gật đầu.', 2),
        ("Giá 5 tr. một cân", 1),
        ("Thông báo\nLịch thi", 2),
        ("  ", 0),
    ],
)
def test_sentence_ends(text, count, form):
    assert len(sentences(Document(unicodedata.normalize(form, text)))) == count


def test_wrapped_lines_join():
    assert sentences(Document("ở Cần\nThơ", paragraphs=True)) == [["ở", "Cần", "Thơ"]]


def test_the_users_sentences_stand():
    documents = [from_tokens(tokens) for tokens in (["Hà_Nội", ".", "Đẹp"], [], ["_"], ["Vinh"])]
    assert sentences(*documents) == [["Hà", "Nội", ".", "Đẹp"], ["Vinh"]]
    assert sentences(*documents, unit="token") == [["Hà_Nội", ".", "Đẹp"], ["_"], ["Vinh"]]


@pytest.mark.parametrize("phrase", ["rồi đi Cần Thơ ", "Cần Thơ, ", "Thơ "])
def test_endless_text_is_cut_between_names(phrase):
    parts = sentences(Document(phrase * 3000))
    assert max(map(len, parts)) <= LONGEST_SENTENCE
    assert np.concatenate(parts).tolist().count("Thơ") == 3000
    assert all(part[-1] != "Cần" for part in parts)


def test_endless_text_is_cut_alike_in_any_unicode_form():
    text = "ở đó có Ánh và ông Đức ăn ốc " * 500
    forms = [sentences(Document(unicodedata.normalize(form, text))) for form in ("NFC", "NFD")]
    assert list(map(len, forms[0])) == list(map(len, forms[1]))


@pytest.mark.parametrize("paragraphs", [False, True])
@pytest.mark.parametrize("gap", ["\t", "\f", "\v", "\n\n"])
def test_cells_and_pages_are_apart(gap, paragraphs):
    assert sentences(Document(f"An{gap}Bình", paragraphs=paragraphs)) == [["An"], ["Bình"]]


def test_raw_text_is_cut_at_spaces_alone_for_a_model_of_tokens():
    assert sentences(Document("ở Hà_Nội , TP.HCM"), unit="token") == [
        ["ở", "Hà_Nội", ",", "TP.HCM"]
    ]
