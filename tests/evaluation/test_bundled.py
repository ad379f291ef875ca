"""The bundled model is not marked down for types that the gold was never labelled for."""

import logging

import pytest

import vnner

SENTENCE = "Bà {} làm việc tại {} ở {} từ ngày 5/3/2021."


@pytest.fixture
def gold(jsonl):
    def write(person="PER", place=None):
        town = f"[Cần Thơ|{place}]" if place else "Cần Thơ"
        return jsonl("gold", SENTENCE.format(f"[Trần Thu Hà|{person}]", "Bộ Y tế", town))

    return write


@pytest.fixture(scope="module")
def general():
    return vnner.load()


@pytest.mark.parametrize("model", [None, "general", "loaded"])
def test_unused_types_are_left_out_in_one_message(gold, general, model, caplog):
    caplog.set_level(logging.INFO, "vnner.evaluation")
    model = general if model == "loaded" else model
    result = vnner.evaluate(gold(), model)
    [message] = caplog.messages
    assert "ORG" in message and "LOC" in message and "PER" not in message
    assert list(result.types) == ["PER"]
    assert result == vnner.evaluate(gold(), model, types="PER")


def test_types_that_are_asked_for_are_scored(gold, general):
    result = vnner.evaluate(gold(), general, types="PER,LOC")
    assert (result.types["LOC"].support, result.types["LOC"].predicted) == (0, 1)


def test_types_are_compared_under_their_new_names(gold, general):
    path, names = gold("NAME", "PLACE"), {"NAME": "PER", "LOC": "PLACE", "ORG": "PLACE"}
    result = vnner.evaluate(path, general, label_map=names)
    assert {label: row.predicted for label, row in result.types.items()} == {"PER": 1, "PLACE": 2}
    assert result == vnner.evaluate(path, general, label_map=names, types="NAME,PLACE")


def test_a_gold_type_that_the_model_lacks_is_missed(gold, general):
    result = vnner.evaluate(gold(place="TOWN"), general)
    assert (result.micro.precision, result.micro.recall) == (1, 0.5)
    assert result == vnner.evaluate(gold(place="TOWN"), general, types="PER,TOWN")


def test_gold_without_entities_shows_every_false_one(jsonl, general):
    path = jsonl("gold", SENTENCE.format("Trần Thu Hà", "Bộ Y tế", "Cần Thơ"))
    assert {"PER", "ORG", "LOC"} <= vnner.evaluate(path, general).types.keys()


def test_gold_that_shares_no_type_stops(gold, general):
    with pytest.raises(vnner.DataError, match="--map PERSON=PER"):
        vnner.evaluate(gold("PERSON"), general)


def test_a_users_own_types_all_count(data, tagger, general, jsonl):
    names = [(d.text, d.entities) for d in vnner.read(data / "test.conll")]
    kept, *others = (label for label in tagger.labels if label not in general.labels)
    spans = [[[e.start, e.end, kept] for e in found if e.label == kept] for _, found in names]
    path = jsonl("gold", *({"text": t, "label": s} for (t, _), s in zip(names, spans, strict=True)))
    options = vnner.ReadOptions(unlabelled="keep")
    alone = vnner.evaluate(path, tagger, options=options)
    assert alone.types.keys() == set(tagger.labels)
    both = vnner.evaluate(path, tagger, also="general", options=options)
    assert both == vnner.evaluate(path, tagger, types=[kept, *others], options=options)
