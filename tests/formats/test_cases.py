"""Small files of kinds that were once misread or refused, each with its right result."""

import unicodedata
from pathlib import Path

import pytest

from vnner import DataError, ReadOptions, check, evaluate, read
from vnner.formats import Role

CASES = Path(__file__).parent / "cases"
SHEET = {"text_field": "cau", "tag_column": "nhan"}
TWO = "Yến/PER, Huế/LOC"
RASA = "Quy Nhơn/noi_den, Hải Yến/ten"


@pytest.mark.parametrize(
    ("name", "options", "records", "expected"),
    [
        ("combining-mark.jsonl", {}, 1, "đau đầu nhẹ/SYMPTOM"),
        ("empty-chunk-column.conll", {}, 2, "Hải Yến/PER, Huế/LOC, Vinh/LOC"),
        ("gliner.json", {}, 1, "Đỗ Hải Yến/PER, Phủ Lý/LOC"),
        ("gold-and-predicted.conll", {}, 2, "Lan/PER, Minh/PER, Tenda/AP"),
        ("id-lines.txt", {}, 2, f"{TWO}, Vinh/LOC"),
        ("labelled-entities.jsonl", {}, 1, "Lan/NGUOI"),
        ("list-cells.csv", {}, 2, TWO),
        ("mentions.json", {"text_field": "clause", "tag_column": "mentions"}, 1, "Đỗ Hải Yến/PER"),
        ("names-alone.jsonl", {}, 1, "Lan/PER, Hà Lan/LOC"),
        ("nlu-escapes.yml", {}, 4, "Huế/city, Huế/thành_phố, Lan/ten, Sa Pa/city"),
        ("timex.muc", {}, 1, "A&B/ORG, hôm nay/DATE, 5 đồng/MONEY"),
        ("nlu.md", {}, 2, RASA),
        ("nlu.yml", {}, 2, RASA),
        ("numpy-cells.csv", {"labels": ("O", "B-PER", "B-LOC")}, 2, TWO),
        ("other-misc-key.conllu", {"tag_column": "Tag"}, 1, TWO),
        ("parallel", {}, 2, "huế/from, phú quốc/to, ngày mai/date"),
        ("parallel/seq.in", {}, 2, "huế/from, phú quốc/to, ngày mai/date"),
        ("same-marker.csv", {}, 3, f"{TWO}, Vinh/LOC"),
        ("sentence-per-line.iob", {}, 2, "Yến/PER, Phủ Lý/LOC, Huế/LOC"),
        ("sheet.xlsx", SHEET, 1, TWO),
        ("space-token.conll", {}, 1, TWO),
        ("spaced-tags.csv", SHEET, 2, TWO),
        ("stray-markup.txt", {}, 2, TWO),
    ],
)
def test_gold(name, options, records, expected):
    documents = list(read(CASES / name, options=ReadOptions(**options)))
    found = ", ".join(f"{e.text.strip()}/{e.label}" for d in documents for e in d.entities)
    assert (len(documents), unicodedata.normalize("NFC", found)) == (records, expected)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("dataturks.jsonl", {}, "no list of labels"),
        ("label-studio-html.json", {}, "hypertextlabels"),
        ("label-studio-path.json", {}, "the path"),
        ("looks-like-a-tag.txt", {}, "plain text"),
        ("many-aliases.yml", {}, "alias"),
        ("numpy-cells.csv", {}, "--labels"),
        ("prose-like-columns.txt", {}, "plain text"),
        ("other-misc-key.conllu", {}, "--tag-column Tag"),
        ("spaced-tags.csv", {}, "'cau', 'nhan'.*--text-field"),
        ("token-spans.json", {"tag_column": "seq_label"}, "3 of 3 spans cut a word"),
        ("type-with-space.conll", {}, "a type holds a space"),
        ("webanno.tsv", {}, "WebAnno"),
    ],
)
def test_refused_as_gold(name, options, cause):
    with pytest.raises(DataError, match=cause):
        list(read(CASES / name, options=ReadOptions(**options)))
    assert check(CASES / name, ReadOptions(**options)).faults


@pytest.mark.parametrize(
    ("name", "options", "texts"),
    [
        ("letter.docx", {}, ["Yến ở Huế", "Người nhận", "Đỗ Hải Nam"]),
        ("letter.docx", {"whole": True}, ["Yến ở Huế\nNgười nhận\nĐỗ Hải Nam\n"]),
        ("looks-like-a-tag.txt", {}, ["Giao hàng tới Hà Nội, lô B-A1"]),
        ("messages.csv", {"text_field": "message"}, ["Lan ở Huế", "Minh ở Vinh", "Hà ở Cần Thơ"]),
        (
            "no-heading.csv",
            {"text_field": "1"},
            ["Yến ở Huế, gần sông Hương", "Trời mưa, đường ngập"],
        ),
        ("nlu-escapes.yml", {}, ["đi Huế nhé", "đến Huế đi", "chào Lan", "- 5 độ ở Sa Pa"]),
        ("unquoted.tsv", {}, ['"Đường về Vinh còn xa', 'mà trời đã tối."', "Lan ở Huế"]),
    ],
)
def test_texts(name, options, texts):
    documents = read(CASES / name, Role.INPUT, ReadOptions(**options))
    assert [(d.text, d.tokens) for d in documents] == [(text, None) for text in texts]


@pytest.mark.parametrize(
    ("name", "listed"),
    [("messages.csv", "message"), ("post.jsonl", "message"), ("mentions.json", "clause")],
)
def test_a_text_under_another_name_must_be_named(name, listed):
    with pytest.raises(DataError, match=f"'{listed}'.*--text-field"):
        list(read(CASES / name, Role.INPUT))


def test_gold_is_not_scored_against_itself():
    path = CASES / "gold-and-predicted.conll"
    assert evaluate(path, pred=path).micro.f1 == 0.5
