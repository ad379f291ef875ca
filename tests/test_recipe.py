"""The generators and augmentations that make the bundled model's training text."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recipe.general.noise import as_judgment, as_wrapped
from recipe.general.templates import Templates
from recipe.names import Names
from recipe.records import HERE, LABELS

GENRES = sorted(f.stem for f in (HERE / "written/templates").iterdir() if f.stem != "common")
LISTS = {
    "given-female.txt": "Thu Hà\nMai Lan",
    "given-male.txt": "Minh Khoa",
    "common-forenames-by-country.csv": "Romanized Name\nAnna",
    "common-surnames-by-country.csv": "Romanized Name\nBerg",
    "nsi_orgs_global.txt": "Acme",
    "nsi_orgs_vn.txt": "Sao Mai",
    "vn_admin_units.tsv": "Xã Tân Phú\tTân Phú\tward\told\nHuyện Củ Chi\tCủ Chi\tdistrict\told\n"
    "Tỉnh Nghệ An\tNghệ An\tprovince\told",
}


def mentions(record):
    return [(record["text"][start:end], label) for start, end, label in record["label"]]


@pytest.mark.parametrize("genre", GENRES)
def test_templates_give_labelled_text_with_no_markup_left(tmp_path, genre):
    for name, content in LISTS.items():
        (tmp_path / name).write_text(content, "utf-8")
    rng = random.Random(0)
    templates = Templates(Names(tmp_path, rng), rng)
    records = [templates.generate(genre) for _ in range(300)]
    markup = re.compile(rf"[{{}}§¦\\]|\[({'|'.join(LABELS)}) ", re.IGNORECASE)
    assert [record for record in records if markup.search(record["text"])] == []
    found = [text for record in records for text, _ in mentions(record)]
    assert found
    assert [text for text in found if text != text.strip()] == []


@given(st.lists(st.sampled_from(["Nguyễn", "Văn", "đã", "x" * 120, "\n"]), max_size=80))
def test_wrapping_only_turns_spaces_into_line_breaks(words):
    text = " ".join(words)
    wrapped = as_wrapped({"text": text, "label": []}, random.Random(0))["text"]
    assert wrapped.replace("\n", " ") == text.replace("\n", " ")
    assert all(len(line) <= 100 for line in wrapped.split("\n") if "x" not in line)


def test_a_judgment_has_initials_for_given_names_and_small_places():
    text = "Lê Văn Bình ở xã Tân Phú, tỉnh Nghệ An"
    record = {"text": text, "label": [[0, 11, "PER"], [14, 24, "LOC"], [26, 38, "LOC"]]}
    person, *places = mentions(as_judgment(record, random.Random(0)))
    assert re.fullmatch(r"Lê Văn B\d?", person[0])
    assert places == [("xã T", "LOC"), ("tỉnh Nghệ An", "LOC")]
