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
    (file := tmp_path_factory.mktemp("json") / "a.json").write_bytes(content.encode())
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


def test_json_inside_a_string_is_still_json(masked):
    def nested(name):
        return json.dumps({"a": json.dumps({"b": f"gửi:\n{name}", "c": json.dumps([name, 1920])})})

    assert masked("a.json", nested("Nguyễn Văn An")) == nested("[NAME_1]")


def doccano(text, start, end):
    return {"text": text, "label": [[start, end, "LOC"]]}


def spans(text, start, end):
    return {"entities": [{"end_offset": end, "start_offset": start, "label": "LOC"}], "text": text}


def label_studio(text, start, end):
    value = {"start": start, "end": end, "text": text[start:end], "labels": ["LOC"]}
    return [{"annotations": [{"result": [{"value": value}]}], "data": {"text": text}}]


def spacy_pair(text, start, end):
    return [[text, {"entities": [[start, end, "LOC"]]}]]


@pytest.mark.parametrize("export", [doccano, spans, label_studio, spacy_pair])
def test_the_offsets_of_spans_fit_the_masked_text(masked, export):
    result = masked("a.json", json.dumps(export("Lan ở Huế nhé", 6, 9)))
    assert json.loads(result) == export("[NAME_1] ở [PLACE_1] nhé", 11, 20)


def test_a_span_inside_a_hidden_name_covers_its_placeholder(masked):
    result = masked("a.jsonl", json.dumps(doccano("gặp Nguyễn Văn An", 11, 14)))
    assert json.loads(result) == doccano("gặp [NAME_1]", 4, 12)


def test_times_called_start_and_end_are_no_offsets(masked):
    record = '{{"start": 5, "end": 9, "label": [7], "text": "{} ơi"}}'
    assert masked("a.jsonl", record.format("Lan")) == record.format("[NAME_1]")


def test_the_bundled_model_leaves_keys_tags_and_small_numbers(tmp_path):
    record = {"Họ và tên": "Trần Thu Hà", "width": 1920, "tuổi": 34, "tags": ["B-PER", "O"]}
    (file := tmp_path / "a.json").write_text(json.dumps({**record, "sdt": 912000456}), "utf-8")
    vnner.mask(file, output=(out := io.StringIO()))
    assert json.loads(out.getvalue()) == {**record, "Họ và tên": "[PER_1]", "sdt": "[PHONE_1]"}


@pytest.mark.parametrize("types", [None, "personal"])
def test_a_key_says_what_its_value_is(tmp_path, types):
    kept = {"gioiTinh": "Nam", "timestamp_ms": 1741000005000}
    hidden = {"firstName": "Được", "namSinh": 1990, "mat_khau": "binhminh"}
    (file := tmp_path / "a.json").write_text(json.dumps(kept | hidden), "utf-8")
    vnner.mask(file, output=(out := io.StringIO()), types=types)
    masked = dict(zip(hidden, ["[PER_1]", "[DATE_1]", "[ID_1]"], strict=True))
    assert json.loads(out.getvalue()) == kept | masked
