"""Models that read line breaks as units, and so learn which of them cut a name."""

import json
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import Document
from vnner.tagging.predictor import Predictor
from vnner.text.layout import LONGEST_SENTENCE, Layout

UNIT = "syllable+newline"


def sentences(*texts):
    layout = Layout([Document(text) for text in texts], UNIT)
    return [layout.forms(slice(*bounds)) for bounds in pairwise(layout.bounds)]


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    """A model of lists with a name on each line, and of sentences that wrap inside a name."""
    chance, folder = random.Random(0), tmp_path_factory.mktemp("lines")
    given_names = ["Lan", "Hùng", "Bình", "Thảo", "Khoa", "Mai"]
    with (folder / "train.jsonl").open("w", encoding="utf-8") as file:
        for _ in range(100):
            first, second = chance.sample(given_names, 2)
            wrapped, listed = f"giao cho Lê Văn\n{first}", f"{first}\n{second}"
            records = [
                {"text": f"{wrapped} xử lý", "label": [[9, len(wrapped), "PER"]]},
                {
                    "text": listed,
                    "label": [[0, len(first), "PER"], [len(first) + 1, len(listed), "PER"]],
                },
                {"text": f"{first} {second}", "label": [[0, len(listed), "PER"]]},
            ]
            file.writelines(json.dumps(record) + "\n" for record in records)
    vnner.train(folder / "train.jsonl", folder / "model", unit=UNIT, epochs=6, swap=0, threads=1)
    return vnner.load(folder / "model")


def test_only_a_single_line_break_inside_a_sentence_is_a_unit():
    assert sentences("\na \r\n b\n\nđi.\nD\te\n", "\nf") == [
        ["a", "\r", "b"],
        ["đi", "."],
        ["D"],
        ["e"],
        ["f"],
    ]


def test_a_long_list_is_cut_between_its_lines():
    parts = sentences("Lê Văn Bình\n" * 1000)
    assert max(map(len, parts)) <= LONGEST_SENTENCE
    assert {part[0] for part in parts} == {"Lê"}


@pytest.mark.parametrize("newline", ["\n", "\r\n", " \n  "])
def test_a_wrapped_name_is_joined_and_listed_names_stay_apart(tagger, newline):
    def names(text):
        return [entity.text.split() for entity in tagger(text.replace("\n", newline)).entities]

    assert names("giao cho Lê Văn\nBình xử lý") == [["Lê", "Văn", "Bình"]]
    assert names("Mai\nLan") == [["Mai"], ["Lan"]]
    assert names("Mai Lan") == [["Mai", "Lan"]]


@given(
    st.lists(st.sampled_from(["Lan", "xử", " ", "\n", "\r\n", "\u2028", "\t", "."]), max_size=12)
)
def test_no_span_starts_or_ends_with_a_line_break(tagger, parts):
    # So large a bonus makes the model tag every unit, line breaks included.
    layout = Layout([Document("".join(parts))], UNIT)
    spans = Predictor(tagger.model).candidates(layout, [{}, {"PER": 50}])
    for start, end in zip(spans.starts, spans.ends, strict=True):
        assert layout.text[start:end] == layout.text[start:end].strip() != ""
