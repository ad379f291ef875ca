"""JSON comes back as it was written, except for what is hidden."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner

HARMLESS = st.text('xy"\\,\n\x1f{é😀 ', max_size=6)
NAMED = st.builds("{} Lan {}".format, HARMLESS, HARMLESS)
VALUES = st.recursive(
    HARMLESS | st.none() | st.booleans() | st.integers(-99, 99) | NAMED,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(HARMLESS, inner, max_size=3),
)


def test_json_keeps_its_layout_and_hides_keys_and_numbers(masked):
    content = (
        '[\n {"a" : "L\\u0061n ở Hu\\u1ebf", "n": [1.50, 900333444, null], "Lan": true},\n "Hòa"]'
    )
    assert masked("a.json", content) == (
        '[\n {"a" : "[NAME_1] ở [PLACE_1]", "n": [1.50, "[NUMBER_1]", null], '
        '"[NAME_1]": true},\n "[NAME_2]"]'
    )


def test_a_sentence_in_tokens_is_read_as_one(masked):
    result = masked("a.jsonl", '{"tokens": ["gặp", "Nguyễn", "Văn", "An"], "x": ["Văn"]}\n')
    assert json.loads(result) == {"tokens": ["gặp", *["[NAME_1]"] * 3], "x": ["Văn"]}


def test_named_keys_alone_are_masked(masked):
    record = {"id": "Lan", "user": {"name": "Lan", "town": "Huế"}, "notes": [{"x": "Hòa"}]}
    result = masked("a.jsonl", json.dumps(record), text_fields=["user.name", "notes"])
    user = {"name": "[NAME_1]", "town": "Huế"}
    assert json.loads(result) == {"id": "Lan", "user": user, "notes": [{"x": "[NAME_2]"}]}


def test_a_string_may_span_the_chunks_of_a_file(masked):
    text = 'nói "vậy" \\ ' * 30_000
    result = masked("a.json", json.dumps({"a": text + "Lan", "b": "Huế"}, ensure_ascii=False))
    assert json.loads(result) == {"a": text + "[NAME_1]", "b": "[PLACE_1]"}


@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_json_is_the_same_but_for_the_names(listed, tmp_path_factory, value, indent, ascii):
    content = json.dumps(value, indent=indent, ensure_ascii=ascii)
    (file := tmp_path_factory.mktemp("json") / "a.json").write_text(content, "utf-8")
    vnner.mask(file, listed, out := io.StringIO())
    assert out.getvalue() == content.replace("Lan", "[NAME_1]")


def test_an_export_of_facebook_is_read_through_its_wrong_encoding(masked):
    def exported(text):
        return json.dumps({"messages": [{"content": text.encode().decode("latin-1")}]})

    result = masked("a.json", exported("😀 Nguyễn Văn An ở Huế nhé"))
    assert result == exported("😀 [NAME_1] ở [PLACE_1] nhé")


def test_a_misspelt_key_lets_nothing_out(listed, tmp_path):
    (file := tmp_path / "a.jsonl").write_text('{"name": "Lan"}\n' * 20_000, "utf-8")
    with pytest.raises(vnner.DataError):
        vnner.mask(file, listed, out := io.StringIO(), text_fields="nmae")
    assert out.getvalue() == ""
