"""What is hidden in a text, and under which number."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner.masking.mentions import Mentions
from vnner.masking.passages import Mention
from vnner.masking.stretches import stretches


@pytest.fixture(scope="module")
def introduced(tmp_path_factory):
    """A tagger that knows a name only by the `»` before it."""
    rules = tmp_path_factory.mktemp("rules") / "rules.csv"
    rules.write_text("pattern,type\n(?<=»)[^«]+,WHO\n", "utf-8")
    return vnner.load(rules=rules, types="WHO")


@pytest.fixture(scope="module")
def general():
    return vnner.load()


def test_the_bundled_model_hides_names_places_and_numbers(general):
    text = "Chị Lan ở Đà Nẵng, gọi 0905 123 456."
    assert general.mask(text) == "Chị [PER_1] ở [LOC_1], gọi [PHONE_1]."
    assert vnner.load(types="PHONE").mask(text) == "Chị Lan ở Đà Nẵng, gọi [PHONE_1]."


@pytest.mark.parametrize("account", ["hr_team.hcm", "cô_bé_dễ_thương", "x_y-z+tag"])
def test_no_part_of_an_account_is_left_before_an_underscore(general, account):
    assert general.mask(f"gửi về {account}@vidu.example nhé") == "gửi về [EMAIL_1] nhé"


def test_it_hides_more_than_it_tags(general, data):
    text = (data / "dev.conll").read_text("utf-8")
    text = re.sub(r"[ \t]\S+\n", " ", text).lower()
    tagged = sum(len(entity.text) for entity in general(text).entities)
    hidden = len(text) - len(re.sub(r"\[[A-Z]+_\d+\]", "", general.mask(text)))
    assert hidden > tagged


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("vũ  THỊ hoà, »Vũ Thị Hòa«, vu thi hoa", "[WHO_1], »[WHO_1]«, [WHO_1]"),
        ("»Mai« nói mai đi. MAI!", "»[WHO_1]« nói mai đi. [WHO_1]!"),
        ("»mai« và Mai, mai", "»[WHO_1]« và [WHO_1], [WHO_1]"),
        ("»Hằng« mua Hàng", "»[WHO_1]« mua Hàng"),
        ("»45« đi 45 phút", "»[WHO_1]« đi 45 phút"),
        ("»0900111222« hay »0900 111 222«", "»[WHO_1]« hay »[WHO_1]«"),
        ("»0900 111 222«: sđt0900111222, 0900.111.222", "»[WHO_1]«: sđt[WHO_1], [WHO_1]"),
        ("»0900111222«: +84 900 111 222", "»[WHO_1]«: +[WHO_1]"),
        ("»Vu Thi Hoa«, vũ thị hòa, »Vũ Thị Hòa«", "»[WHO_1]«, [WHO_1], »[WHO_1]«"),
        ("»Vũ\xa0Thị_Hòa«, fb.com/vuthihoa, Vũ Thi Hoa", "»[WHO_1]«, fb.com/[WHO_1], [WHO_2]"),
        ("»Văn An« nói vạn ẩn", "»[WHO_1]« nói vạn ẩn"),
        ("»Hằng«, Hang, cái hang", "»[WHO_1]«, [WHO_2], cái hang"),
        ("»Ho\u0300a«, Hoà, hòa", "»[WHO_1]«, [WHO_1], hòa"),
        ("»Văn An« và Văn\r\n  An", "»[WHO_1]« và [WHO_1]\r\n  [WHO_1]"),
        ("»a@b.vn«" + " a@b.vn" * 50, "»[WHO_1]«" + " [WHO_1]" * 50),
        ("»Văn An«, »Lê Văn An«, Lê Văn An", "»[WHO_1]«, »[WHO_2]«, [WHO_2]"),
    ],
)
def test_a_name_found_once_is_hidden_everywhere(introduced, text, wanted):
    assert introduced.mask(text) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("&Ocirc;ng Ho&agrave; &amp; Nguy&#7877;n Văn An", "&Ocirc;ng [NAME_1] &amp; [NAME_2]"),
        ("log: Hu\\u1ebf\\u0021", "log: [PLACE_1]\\u0021"),
        ("\x1b[32mLan\x1b[0m x\\nHuế", "\x1b[32m[NAME_1]\x1b[0m x\\n[PLACE_1]"),
        ("<b>Nguyễn</b> Văn&nbsp;An<br/>", "<b>[NAME_1]</b> [NAME_1]<br/>"),
        ('<a title="Lan">x</a> <Lan> &Lan;', '<a title="[NAME_1]">x</a> <[NAME_1]> &[NAME_1];'),
        ("Lan gặp [NAME_1] và [NAME_3], Hòa", "[NAME_2] gặp [NAME_1] và [NAME_3], [NAME_4]"),
        ("[Lan_1] [NUMBER_900333444]", "[[NAME_1]_1] [NUMBER_[NUMBER_1]]"),
    ],
)
def test_escapes_markup_and_placeholders_stay_and_shelter_no_name(listed, text, wanted):
    assert listed.mask(text) == wanted


def test_markup_and_placeholders_are_never_taken_for_names(introduced):
    assert introduced.mask("»a</td><td>[WHO_1] b«") == "»[WHO_2]</td><td>[WHO_1] [WHO_2]«"


def test_a_spared_phrase_is_no_repeat(tmp_path):
    (rules := tmp_path / "rules.csv").write_text("phrase,type\nHòa,WHO\nHòa Phát,O\n", "utf-8")
    tagger = vnner.load(rules=rules, types="WHO")
    assert tagger.mask("Hòa làm ở Hòa Phát") == "[WHO_1] làm ở Hòa Phát"


def test_a_common_word_mistaken_once_stays_elsewhere(introduced):
    assert introduced.mask("»anh« " + "anh " * 50) == "»[WHO_1]« " + "anh " * 50


@pytest.mark.parametrize(("times", "opening"), [(4, "[WHO_1]"), (5, "Công")])
def test_a_common_word_is_no_name_for_opening_a_sentence(introduced, times, opening):
    text = "{0} ty, »{1}« gặp {1}, {1}. {0} an\n{0} việc" + " công" * times
    assert introduced.mask(text.format("Công", "Công")) == text.format(opening, "[WHO_1]")


def test_a_given_name_is_hidden_with_the_full_one(general):
    assert "Trúc" not in general.mask("Bà Lê Thanh Trúc ký tên.\nmã: Trúc")


def test_a_rule_can_spare_what_a_model_finds(tmp_path):
    (rules := tmp_path / "rules.csv").write_text("phrase,type\nĐà Nẵng,O\n", "utf-8")
    assert vnner.load(rules=rules).mask("Chị Lan ở Đà Nẵng.") == "Chị [PER_1] ở Đà Nẵng."


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(1, 6), st.booleans()), max_size=6))
def test_overlapping_mentions_leave_no_letter_showing(spans):
    text = "ab, cd ef-gh ij k"
    mentions = [Mention(a, a + length, "X", sure) for a, length, sure in spans]
    starts, ends, _ = stretches(text, Mentions.of([mentions], np.array([0])))
    hidden = [at for span in zip(starts, ends, strict=True) for at in range(*span)]
    wanted = {at for m in mentions for at in range(m.start, m.end)}
    assert hidden == sorted(set(hidden))
    assert {at for at in wanted if text[at].isalnum()} <= set(hidden) <= wanted
