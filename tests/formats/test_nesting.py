"""Nested entities in files: several layers of tags, and the writers that can hold them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnner import DataError, Document, Entity, ReadOptions, evaluate
from vnner.text.spans import CROSSING, depths_of, outer_first

ROWS = [("Sở", "B-ORG", "O"), ("Huế", "I-ORG", "B-LOC"), ("và", "O", "O"), ("Vinh", "B-X", "B-LOC")]
MEANT = [("Sở Huế và Vinh", [("Sở Huế", "ORG"), ("Huế", "LOC"), ("Vinh", "X"), ("Vinh", "LOC")])]
VLSP = "".join(f"{word}\tN\tB-NP\t{outer}\t{inner}\n" for word, outer, inner in ROWS)
CONLLU = "".join(
    f"{number}\t{word}\t_\t_\t_\t_\t_\t_\t_\tNER={outer}|Inner={inner}\n"
    for number, (word, outer, inner) in enumerate(ROWS, 1)
)
FIELDS = dict(zip(["tokens", "ner_tags", "nested"], zip(*ROWS, strict=True), strict=True))
TABLE = "text,a,b\n" + ",".join(map(" ".join, FIELDS.values())) + "\n"


@pytest.mark.parametrize(
    ("content", "name", "columns"),
    [
        (VLSP, "a.conll", "4,5"),
        ("word,a,b\n" + "\n".join(map(",".join, ROWS)), "a.csv", "a, b,"),
        (CONLLU, "a.conllu", "NER,Inner"),
        (json.dumps(FIELDS), "a.jsonl", "ner_tags,nested"),
        (TABLE, "b.csv", "a,3"),
    ],
    ids=["columns", "headed columns", "conllu", "json", "table"],
)
def test_each_named_layer_is_read_and_must_be_there(files, content, name, columns):
    assert files.labelled(content, name, tag_column=columns) == MEANT
    with pytest.raises(DataError):
        files.read(content, name, tag_column=f"{columns},19")


def test_a_layer_that_is_not_named_is_told_of(files, caplog):
    assert len(files.read(VLSP)[0].entities) == 2
    assert "--tag-column 4,5" in caplog.text


def test_a_layer_of_the_gold_is_not_scored_as_the_predictions(tmp_path):
    (path := tmp_path / "a.conll").write_text(VLSP, "utf-8")
    with pytest.raises(DataError, match="both the gold and the predictions"):
        evaluate(path, pred=path, options=ReadOptions(tag_column="4,5"))


def test_highlighting_nests_and_tags_say_that_they_cannot(files, caplog):
    documents = files.read(VLSP, tag_column="4,5")
    assert files.written(documents, "highlight") == "[Sở [Huế LOC] ORG] và [[Vinh LOC] X]\n"
    assert not caplog.text
    assert files.written(documents, "conll").split()[1::2] == ["B-ORG", "I-ORG", "O", "B-X"]
    assert "Tags hold the outermost" in caplog.text


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 5), st.sampled_from("AB")), min_size=1))
def test_enamex_gives_back_all_that_does_not_cross(files, spans):
    text = "a<b&c>dếfghi"
    entities = outer_first(Entity(a, a + n, label, text[a : a + n]) for a, n, label in spans)
    [document] = files.read(files.written([Document(text, entities)], "enamex"))
    depths = depths_of(entities)
    assert document.text == text
    assert document.entities == [e for e, d in zip(entities, depths, strict=True) if d != CROSSING]


def test_enamex_ends_no_line_in_an_entity_and_refuses_markup_in_the_text(files):
    wrapped = Document("ở\nHà\nNam", [Entity(2, 8, "LOC", "Hà\nNam")])
    assert files.written([wrapped], "enamex") == 'ở\n<ENAMEX TYPE="LOC">Hà Nam</ENAMEX>\n'
    with pytest.raises(DataError, match="markup"):
        files.written([Document("a </ENAMEX>")], "enamex")
