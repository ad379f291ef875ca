"""What is hidden in a text, and under which number."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner.tagging.placeholders import stretches
from vnner.tagging.repeats import Mention, Name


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
    text = "Chị Lan ở Đà Nẵng."
    assert general.mask(text) == "Chị [PER_1] ở [LOC_1]."
    assert vnner.load(types="LOC").mask(text) == "Chị Lan ở [LOC_1]."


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
        ("»Văn An«, »Lê Văn An«, Lê Văn An", "»[WHO_1]«, »[WHO_2]«, [WHO_2]"),
    ],
)
def test_a_name_found_once_is_hidden_everywhere(introduced, text, wanted):
    assert introduced.mask(text) == wanted


def test_a_common_word_mistaken_once_stays_elsewhere(introduced):
    assert introduced.mask("»anh« " + "anh " * 50) == "»[WHO_1]« " + "anh " * 50


def test_a_given_name_is_hidden_with_the_full_one(general):
    assert "Trúc" not in general.mask("Bà Lê Thanh Trúc ký tên.\nmã: Trúc")


def test_a_rule_can_spare_what_a_model_finds(tmp_path):
    (rules := tmp_path / "rules.csv").write_text("phrase,type\nĐà Nẵng,O\n", "utf-8")
    assert vnner.load(rules=rules).mask("Chị Lan ở Đà Nẵng.") == "Chị [PER_1] ở Đà Nẵng."


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(1, 6), st.booleans()), max_size=6))
def test_overlapping_mentions_leave_no_letter_showing(spans):
    text = "ab, cd ef-gh ij k"
    mentions = [Mention(a, a + length, "X", Name(0, ""), sure) for a, length, sure in spans]
    hidden = [at for m in stretches(text, mentions) for at in range(m.start, m.end)]
    wanted = {at for m in mentions for at in range(m.start, m.end)}
    assert hidden == sorted(set(hidden))
    assert {at for at in wanted if text[at].isalnum()} <= set(hidden) <= wanted
