"""Nested entities, from the training file to each way of tagging."""

import json
import logging
import os
import pickle
import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import Document, Entity
from vnner.formats import write
from vnner.model.calibration import Calibration
from vnner.model.config import Architecture
from vnner.text.spans import Span, from_tokens
from vnner.training.augment import swap_mentions
from vnner.training.corpus import WordIndex, concatenate, encode

SMALL = {"epochs": 6, "hidden_size": 24, "learning_rate": 0.02, "noise": 0.0, "threads": 1}
PLACES = ["Nghệ An", "Huế", "Cần Thơ", "Hà Nam", "Vinh", "Bắc Giang"]
PEOPLE = ["Lan", "Trần Minh", "Hùng", "Lê Thu Hà"]
THREE_LEVELS = "Lan đến Khoa Toán Đại học Huế hôm qua"
EXPECTED = [
    ("Lan", "PER"),
    ("Khoa Toán Đại học Huế", "ORG"),
    ("Đại học Huế", "ORG"),
    ("Huế", "LOC"),
]


def tag(label, text):
    return f'<ENAMEX TYPE="{label}">{text}</ENAMEX>'


def sentence(chance):
    person, place = tag("PER", chance.choice(PEOPLE)), tag("LOC", chance.choice(PLACES))
    school = tag("ORG", f"Đại học {place}")
    return chance.choice(
        [
            f"{person} sống ở {place} từ lâu",
            f"{person} học ở {school} năm nay",
            f"{person} đến {tag('ORG', f'Khoa Toán {school}')} hôm qua",
            f"đội {tag('CLUB', place)} thắng trận",
        ]
    )


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    chance, path = random.Random(0), tmp_path_factory.mktemp("nested") / "train.muc"
    path.write_text("".join(sentence(chance) + "\n" for _ in range(120)), "utf-8")
    return path


@pytest.fixture(scope="module")
def folder(corpus):
    vnner.train(corpus, corpus.with_name("model"), dev=corpus, **SMALL)
    return corpus.with_name("model")


@pytest.fixture(scope="module")
def nested(folder):
    return vnner.load(folder, 1)


def found(tagger, text=THREE_LEVELS, **options):
    return [(entity.text, entity.label) for entity in tagger(text, **options).entities]


def with_rules(tagger, tmp_path, *rows, **options):
    (tmp_path / "rules.csv").write_text("\n".join(["phrase,type", *rows]), "utf-8")
    return vnner.load(tagger, rules=tmp_path / "rules.csv", **options)


def test_three_levels_and_two_types_on_a_span_are_learned(nested, corpus):
    assert found(nested) == found(pickle.loads(pickle.dumps(nested))) == EXPECTED
    assert found(nested, "đội Vinh thắng trận") == [("Vinh", "CLUB"), ("Vinh", "LOC")]
    assert found(nested, "hôm qua") == found(nested, "") == []
    assert vnner.evaluate(corpus, nested).micro.f1 > 0.98


def test_inner_scores_have_a_calibration_of_their_own(nested):
    assert nested.model.inner_calibration != nested.model.calibration
    entities = nested(THREE_LEVELS).entities
    assert all(0.5 < entity.score <= 1 for entity in entities)
    for bar in (entity.score for entity in entities):
        kept = [entity for entity in entities if entity.score >= bar]
        assert nested(THREE_LEVELS, min_score=bar).entities == kept


def test_flat_learns_only_the_outermost_level(corpus, folder, tmp_path):
    flat = vnner.train(corpus, tmp_path / "flat", flat=True, init=folder, **SMALL)
    assert found(flat) == EXPECTED[:2]
    config, nested_config = (
        json.loads((each / "model.json").read_text()) for each in (tmp_path / "flat", folder)
    )
    assert (config["architecture"]["levels"], nested_config["architecture"]["levels"]) == (1, 3)
    again = vnner.train(corpus, tmp_path / "again", init=tmp_path / "flat", **SMALL)
    assert found(again) == EXPECTED


def test_init_hands_on_the_inner_levels(corpus, folder, tmp_path):
    child = vnner.train(corpus, tmp_path / "child", init=folder, epochs=1, learning_rate=1e-9)
    assert found(child) == EXPECTED


def test_teachers_teach_inner_levels_and_the_run_resumes(corpus, tmp_path):
    (tmp_path / "raw.txt").write_text("Hùng đến Đại học Đà Lạt\nmưa to\n", "utf-8")
    settings = SMALL | {"raw": tmp_path / "raw.txt", "teachers": 1, "epochs": 4, "resume": True}

    def interrupt(done):
        if done > 0.8:
            raise KeyboardInterrupt

    whole = vnner.train(corpus, tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        vnner.train(corpus, tmp_path / "broken", progress=interrupt, **settings)
    with pytest.raises(vnner.ModelError, match="levels"):
        vnner.train(corpus, tmp_path / "broken", flat=True, **settings)
    resumed = vnner.train(corpus, tmp_path / "broken", **settings)
    assert found(whole) == EXPECTED
    np.testing.assert_equal(resumed.model.weights, whole.model.weights)


def test_tags_are_those_of_one_depth(nested):
    tags = [nested.tag_tokens([THREE_LEVELS.split()], depth=depth)[0][2:7] for depth in (1, 2, 3)]
    assert tags == [
        ["B-ORG", "I-ORG", "I-ORG", "I-ORG", "I-ORG"],
        ["O", "O", "B-ORG", "I-ORG", "I-ORG"],
        ["O", "O", "O", "O", "B-LOC"],
    ]
    with pytest.raises(vnner.UsageError, match="depth is 0"):
        nested.tag_tokens([["Huế"]], depth=0)


def test_an_inner_entity_does_not_cut_a_token(nested):
    [document] = nested.tag_documents([from_tokens(["Lan", "học", "ở", "Đại_học_Huế", "năm"])])
    assert {entity.text for entity in document.entities} == {"Lan", "Đại_học_Huế"}


def test_types_keep_an_inner_entity_without_its_parent(nested):
    places = vnner.load(nested, types="LOC")
    assert found(places) == [("Huế", "LOC")]
    assert places.tag_tokens([THREE_LEVELS.split()])[0][6] == "B-LOC"


def test_a_flat_model_that_finds_the_inner_entity_costs_no_outer_one(nested, corpus, tmp_path):
    places = [
        d.with_entities([e for e in d.entities if e.label == "LOC"]) for d in vnner.read(corpus)
    ]
    write(places, tmp_path / "places.conll")
    model = vnner.train(tmp_path / "places.conll", tmp_path / "places", **SMALL).model
    sure = vnner.Tagger(replace(model, calibration=Calibration(shift=20)))
    both = vnner.load(nested, also=sure)
    assert found(both) == found(vnner.load(nested, also=nested)) == EXPECTED
    assert both(THREE_LEVELS).entities[-1] == sure(THREE_LEVELS).entities[0]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Huế,LOC", EXPECTED),
        ("Huế,CITY", [*EXPECTED[:3], ("Huế", "CITY")]),
        ("Huế,O", EXPECTED[:3]),
        ("Toán,TOPIC", [*EXPECTED[:2], ("Toán", "TOPIC"), *EXPECTED[2:]]),
        ("Đại học Huế,SCHOOL", [*EXPECTED[:2], ("Đại học Huế", "SCHOOL"), EXPECTED[3]]),
        ("đến Khoa,X", [EXPECTED[0], ("đến Khoa", "X"), *EXPECTED[2:]]),
        ("Khoa Toán Đại học Huế,O", EXPECTED[:1]),
    ],
)
def test_a_rule_replaces_only_what_it_equals_or_crosses(nested, tmp_path, rule, expected):
    assert found(with_rules(nested, tmp_path, rule)) == expected


def test_predictions_nest_and_never_cross_or_repeat(nested, tmp_path):
    words = st.sampled_from([*THREE_LEVELS.split(), *PLACES, "đội", "thắng", "."])
    rules = ["học Huế,X", "Toán,O", "Vinh,LOC"]
    taggers = [nested, with_rules(nested, tmp_path, *rules, also="general")]

    @given(st.lists(words, max_size=14).map(" ".join))
    def check(text):
        for tagger in taggers:
            for one, later in combinations(tagger(text).entities, 2):
                assert one.identity != later.identity
                assert one.end <= later.start or later.end <= one.end

    check()


@pytest.mark.skipif(os.name != "posix", reason="under Wine, Dask hangs as it sets its clock")
def test_select_and_workers_keep_inner_entities(folder, tmp_path):
    (pool := tmp_path / "pool.txt").write_text(THREE_LEVELS + "\n", "utf-8")
    vnner.select(pool, folder, tmp_path / "picks.jsonl", n=1)
    vnner.predict(pool, folder, tmp_path / "parts", workers=1)
    for path in (tmp_path / "picks.jsonl", *(tmp_path / "parts").glob("*.jsonl")):
        entities = json.loads(path.read_text("utf-8"))["entities"]
        assert [(entity["text"], entity["label"]) for entity in entities] == EXPECTED


def test_spacy_has_the_outermost_as_ents_and_all_as_spans(folder, nested):
    nlp = spacy.blank("xx")
    nlp.add_pipe("vnner", config={"model": str(folder)})
    for text, outermost in [(THREE_LEVELS, 2), ("đội Vinh thắng trận", 1)]:
        doc = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(text).to_bytes())
        expected = [(e.text, e.label, e.score) for e in nested(text).entities]
        assert [(s.text, s.label_, s._.score) for s in doc.ents] == expected[:outermost]
        group = doc.spans["vnner"]
        pairs = zip(group, group.attrs["scores"], strict=True)
        assert [(span.text, span.label_, score) for span, score in pairs] == expected


def levels_of(documents, **options):
    corpus = encode(documents, Architecture(levels=3), "ABCD", WordIndex(), **options)
    return [level.tolist() for level in corpus.levels]


def test_spans_that_cross_or_lie_too_deep_are_counted_in_one_message(caplog):
    spans = [Span(0, 4, "A"), Span(0, 3, "B"), Span(1, 3, "C"), Span(2, 3, "D"), Span(3, 5, "A")]
    with caplog.at_level(logging.INFO):
        levels = levels_of([from_tokens(list("abcde"), spans)])
    assert levels == [[[0, 4, 0]], [[0, 3, 1]], [[1, 3, 2]]]
    assert caplog.messages == [
        "Entities: 1 left out for crossing another, 1 left out for lying too deep."
    ]


def test_two_types_on_a_span_are_learned_in_their_usual_order():
    orders = ["CA", "CA", "AC"]
    documents = [Document("x", [Entity(0, 1, label, "x") for label in each]) for each in orders]
    assert [[type_ for *_, type_ in level] for level in levels_of(documents)[:2]] == [
        [2, 2, 2],
        [0, 0, 0],
    ]


@pytest.mark.parametrize(("flat", "inner", "levels"), [(600, 3, 1), (20, 3, 2), (6000, 50, 2)])
def test_too_few_nested_spans_are_not_learned(flat, inner, levels, caplog):
    documents = [from_tokens(["x", "y"], [Span(0, 2, "A")])] * flat
    documents += [from_tokens(["x", "y"], [Span(0, 2, "A"), Span(1, 2, "B")])] * inner
    with caplog.at_level(logging.INFO):
        assert len(levels_of(documents, drop_sparse_levels=True)) == levels
    assert ("stays flat" in caplog.text) == (levels == 1)


def trees(corpus):
    """Each outermost mention's words, with its type and the spans inside it."""
    return {
        (
            *corpus.units[first:stop],
            *(
                (depth, a - first, b - first, type_)
                for depth, level in enumerate(corpus.levels)
                for a, b, type_ in level
                if first <= a < stop
            ),
        )
        for first, stop, _ in corpus.levels[0]
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_swapped_mention_brings_its_inner_ones(corpus, seed):
    labels, index = ["CLUB", "LOC", "ORG", "PER"], WordIndex()
    half = encode(vnner.read(corpus), Architecture(levels=3), labels, index)
    whole = concatenate(half, half)
    swapped = swap_mentions(whole, 0.5, np.random.default_rng(seed))
    assert swapped.units.tolist() != whole.units.tolist()
    assert trees(swapped) <= trees(whole) == trees(half)
