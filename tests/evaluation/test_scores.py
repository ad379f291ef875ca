"""The figures, from records held in memory."""

from dataclasses import astuple
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report, sequence_labeling
from seqeval.metrics.sequence_labeling import get_entities

from vnner.document import Document, Entity
from vnner.evaluation import Kind, calibration_error, score
from vnner.evaluation.pairing import pair_up
from vnner.text.spans import Span, from_tokens

tags = st.sampled_from(["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-ORG"])
sentences = st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=8), min_size=1)
# Any spans at all: they nest and cross.
span_sets = st.sets(st.tuples(st.integers(0, 12), st.integers(1, 5), st.sampled_from("AB")))


def document(tags):
    spans = [Span(first, last + 1, label) for label, first, last in get_entities(tags)]
    return from_tokens(["x"] * len(tags), spans)


def entities(spans):
    return [Entity(start, start + size, label, "x" * size) for start, size, label in sorted(spans)]


def scored(records, min_score=0.0):
    gold, predicted = zip(*records, strict=True)
    return score(gold, map(Document.with_entities, gold, predicted), min_score=min_score)


@given(sentences)
def test_figures_equal_those_of_seqeval_on_whole_sentences(rows):
    gold, predicted = ([[pair[side] for pair in row] for row in rows] for side in (0, 1))
    gold.append(["B-PER"])  # seqeval has no macro average of nothing
    predicted.append(["O"])
    result = scored(
        (document(g), document(p).entities) for g, p in zip(gold, predicted, strict=True)
    )
    expected = classification_report(gold, predicted, output_dict=True, zero_division=0)
    del expected["weighted avg"]
    found = {**result.types, "micro avg": result.micro, "macro avg": result.macro}
    assert found.keys() == expected.keys()
    for name, scores in found.items():
        figures = [scores.precision, scores.recall, scores.f1, scores.support]
        assert figures == pytest.approx(list(expected[name].values()))


@given(span_sets, span_sets)
def test_every_entity_is_in_one_pair_and_no_overlap_is_left_unpaired(gold, predicted):
    pairs = pair_up(entities(gold), entities(predicted))
    assert sorted(pair.gold for pair in pairs if pair.gold) == entities(gold)
    assert sorted(pair.predicted for pair in pairs if pair.predicted) == entities(predicted)
    assert sum(pair.kind is Kind.CORRECT for pair in pairs) == len(gold & predicted)

    def overlap(a, b):
        return a.start < b.end and b.start < a.end

    assert all(overlap(*pair.entities) for pair in pairs if pair.gold and pair.predicted)
    missed = [pair.gold for pair in pairs if pair.kind is Kind.MISSED]
    spurious = [pair.predicted for pair in pairs if pair.kind is Kind.SPURIOUS]
    assert not any(overlap(a, b) for a in missed for b in spurious)


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ("B-LOC I-LOC", "B-LOC O", ["wrong_boundary"]),
        ("B-LOC I-LOC", "B-ORG I-ORG", ["wrong_type"]),
        ("B-LOC I-LOC", "O B-ORG", ["wrong_type"]),
        ("B-LOC O", "O B-LOC", ["missed", "spurious"]),
        ("B-LOC B-LOC", "B-LOC I-LOC", ["wrong_boundary", "missed"]),
        ("B-LOC I-LOC I-LOC", "B-ORG I-ORG B-LOC", ["wrong_boundary", "spurious"]),
    ],
)
def test_kinds_of_mistake(gold, predicted, kinds):
    pairs = pair_up(document(gold.split()).entities, document(predicted.split()).entities)
    assert [pair.kind for pair in pairs] == kinds


@pytest.mark.parametrize("label", ["O-", "B", "-", "_", "I-LOC", "địa điểm"])
def test_a_type_may_be_spelled_in_any_way(label):
    found = entities({(0, 1, label), (1, 1, label)})
    result = scored([(Document("xx", found), found[:1])])
    assert list(result.types) == [label]
    assert (result.micro.precision, result.micro.recall) == (1, 0.5)


def test_seqeval_gets_a_tag_for_every_word_of_flat_records_only():
    found = [Entity(0, 3, "PER", "Lan"), Entity(6, 12, "LOC", "Cà Mau")]
    nested = [*found, Entity(9, 12, "PER", "Mau")]
    name = "precision_recall_fscore_support"
    with patch.object(sequence_labeling, name, wraps=getattr(sequence_labeling, name)) as seqeval:
        assert scored([(Document("Lan ở Cà Mau.", nested), found)]).micro.recall == 2 / 3
        assert not seqeval.called
        assert scored([(Document("Lan ở Cà Mau.", found), found[:1])]).micro.recall == 1 / 2
    gold_tags, predicted_tags = seqeval.call_args.args
    assert gold_tags == [["B-PER", "O", "B-LOC", "I-LOC", "O"]]
    assert predicted_tags == [["B-PER", "O", "O", "O", "O"]]


def test_calibration_error_weights_each_bin_by_its_size():
    scores, correct = [0.95, 1.0, 0.9, 0.25], [True, False, True, True]
    assert calibration_error(scores, correct) == pytest.approx((0.85 + 0.75) / 4)
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([], []) == 0


@given(st.lists(st.tuples(st.integers(0, 100), st.booleans()), min_size=1), st.integers(0, 99))
def test_the_curve_gives_what_min_score_gives(guesses, percent):
    gold = Document("x", [Entity(0, 1, "A", "x")])
    guesses = [*guesses, (100, True)]
    records = [(gold, [Entity(0, 1, "A" if hit else "B", "x", n / 100)]) for n, hit in guesses]
    micro = scored(records, percent / 100).micro
    assert astuple(scored(records).thresholds[percent / 100]) == pytest.approx(astuple(micro))


@given(span_sets, span_sets, st.text("x ", min_size=17, max_size=17))
def test_spans_that_nest_or_cross_are_counted_exactly(gold, predicted, text):
    def on_text(spans):
        return [Entity(a, a + n, label, text[a : a + n]) for a, n, label in sorted(spans)]

    result = scored([(Document(text, on_text(gold)), on_text(predicted))])
    expected = [len(gold), len(predicted), len(gold & predicted)]
    for rows in ([result.micro], result.types.values(), result.depths.values() or [result.micro]):
        names = ("support", "predicted", "correct")
        assert [sum(getattr(row, name) for row in rows) for name in names] == expected
    assert result.record_counts == [(len(gold & predicted), len(gold) + len(predicted))]
