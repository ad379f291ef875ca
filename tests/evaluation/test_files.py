"""Gold files against files of predictions."""

import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from seqeval.metrics import classification_report

from vnner.api.evaluate import evaluate
from vnner.errors import DataError, UsageError
from vnner.formats import ReadOptions


def counts(scores):
    return scores.support, scores.predicted, scores.correct


def test_an_ill_formed_span_is_right_for_conlleval_and_wrong_when_strict(conll):
    gold = conll("gold", "tại/O Bộ/B-ORG Điện/I-ORG")
    pred = conll("pred", "tại/O Bộ/I-ORG Điện/I-ORG")
    lenient, strict = evaluate(gold, pred=pred), evaluate(gold, pred=pred, strict=True)
    assert (lenient.mode, lenient.micro.f1) == ("conlleval", 1)
    assert (strict.mode, strict.micro.f1) == ("strict", 0)


@pytest.mark.parametrize("second", ["I-LOC", "B-LOC"], ids=["IO", "IOB1"])
def test_gold_without_opening_tags_keeps_its_entities_when_strict(conll, second):
    gold = conll("gold", f"Huế/I-LOC Vinh/{second} và/O Lan/I-PER")
    pred = conll("pred", f"Huế/B-LOC Vinh/{second} và/O Lan/B-PER")
    assert evaluate(gold, pred=pred, strict=True).micro.f1 == 1


tags = st.sampled_from(["O", "O", "B-PER", "I-PER", "E-PER", "S-PER", "B-LOC", "I-LOC", "E-LOC"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=6), max_size=4))
def test_any_tags_in_two_files_score_as_seqeval_scores_them(conll, rows):
    sides = [[["B-PER"], *([pair[side] for pair in row] for row in rows)] for side in (0, 1)]
    gold, pred = (
        conll(name, *(" ".join(f"Lan/{tag}" for tag in row) for row in side))
        for name, side in zip(("gold", "pred"), sides, strict=True)
    )
    micro = evaluate(gold, pred=pred).micro
    expected = classification_report(*sides, output_dict=True, zero_division=0)["micro avg"]
    assert [micro.precision, micro.recall, micro.f1, micro.support] == list(expected.values())
    assert micro.correct / micro.predicted == pytest.approx(micro.precision)
    assert micro.correct / micro.support == pytest.approx(micro.recall)


def test_two_entities_run_together_are_both_wrong(conll):
    gold = conll("gold", "Cà/B-LOC Mau/E-LOC Sa/B-LOC Đéc/E-LOC")
    pred = conll("pred", "Cà/B-LOC Mau/I-LOC Sa/I-LOC Đéc/E-LOC")
    assert counts(evaluate(gold, pred=pred).micro) == (2, 1, 0)


def test_the_last_column_is_scored_and_not_the_gold_beside_it(conll):
    gold = conll("gold", "Lan/B-PER ở/O Huế/B-LOC")
    pred = conll("pred", "Lan/B-PER/B-ORG ở/O/O Huế/B-LOC/B-LOC")
    for options in (None, ReadOptions(tag_column=2)):
        types = evaluate(gold, pred=pred, options=options).types
        assert {label: counts(scores) for label, scores in types.items()} == {
            "LOC": (1, 1, 1),
            "ORG": (0, 1, 0),
            "PER": (1, 0, 0),
        }


def test_no_entities_at_all_gives_zeros(conll):
    path = conll("gold", "trời/O mưa/O")
    result = evaluate(path, pred=path)
    assert (result.micro.f1, result.macro.f1, result.types) == (0, 0, {})


@pytest.mark.parametrize("sentence", ["Huế/B-LOC xa/O", "Huế/O/B-LOC xa/O/O"])
def test_one_set_of_labels_is_not_scored_against_itself(conll, sentence):
    path = conll("both", sentence)
    with pytest.raises(DataError, match=r"name the gold .*--tag-column"):
        evaluate(path, pred=path)


def test_nested_gold_counts_and_a_repeated_span_counts_once(jsonl):
    spans = [(0, 11, "ORG"), (8, 11, "LOC"), (8, 11, "LOC")]
    entities = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    gold = jsonl("gold", {"text": "Đại học Huế", "entities": entities})
    result = evaluate(gold, pred=jsonl("pred", "[Đại học Huế|ORG]"))
    assert counts(result.micro) == (2, 1, 1)


def test_untidy_gold_spans_are_snapped_and_counted_in_one_message(jsonl, caplog):
    gold = jsonl("gold", "[Lan |PER]ở [Hu|LOC]ế", "về[ Vinh|LOC]")
    pred = jsonl("pred", "[Lan|PER] ở [Huế|LOC]", "về [Vinh|LOC]")
    assert evaluate(gold, pred=pred).micro.f1 == 1
    [message] = caplog.messages
    assert "3 trimmed or widened" in message


def test_predictions_on_ordinary_text_are_scored_against_gold_words(conll, jsonl):
    gold = conll("gold", "Ở/O Khánh_Hòa/B-LOC ,/O Lan/B-PER nhớ/O TP.HCM/B-LOC ./O", "Vinh/B-LOC")
    text = unicodedata.normalize("NFD", "Ở [Khánh Hoà|LOC], [Lan|PER] nhớ TP.[HCM|LOC].")
    result = evaluate(gold, pred=jsonl("pred", text, "", "[Vinh|LOC]"))
    assert counts(result.micro) == (4, 4, 3)
    assert result.mistakes["wrong_boundary"] == 1


def test_several_gold_files_are_one_test_set(conll):
    gold = [conll("a", "Huế/B-LOC"), conll("b", "Lan/B-PER")]
    assert counts(evaluate(gold, pred=conll("pred", "Huế/B-LOC", "Lan/O")).micro) == (2, 1, 1)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (["Lan/O", "về/O quê/O Vinh/B-LOC"], r"pred.conll:5: .*'Vinh'.*gold.conll:5 .*'Huế'"),
        (["Lan/O", "về_quê/O Huế/B-LOC"], r"pred.conll:3: .*'về_quê'.*'về'"),
        (["Lan/O", "về/O quê/O"], r"pred.conll:5: .*record's end.*'Huế'"),
        (["Lan/O"], r"gold.conll:3: .*pred.conll ends"),
        (["Lan/O", "về/O quê/O Huế/O", "nữa/O"], r"pred.conll:7: the gold data ends"),
    ],
)
def test_differing_tokens_are_an_error_at_the_first_such_line(conll, predicted, message):
    gold = conll("gold", "Lan/B-PER", "về/O quê/O Huế/B-LOC")
    with pytest.raises(DataError, match=message):
        evaluate(gold, pred=conll("pred", *predicted))


def test_differing_text_is_an_error_at_its_record(jsonl):
    gold = jsonl("gold", "[Lan|PER]", "về [Huế|LOC]")
    with pytest.raises(DataError, match=r"pred.jsonl:2: .*'Vinh'.*gold.jsonl:2 .*'Huế'"):
        evaluate(gold, pred=jsonl("pred", "[Lan|PER]", "về [Vinh|LOC]"))


def test_the_line_is_found_in_conllu_and_across_formats(jsonl, tmp_path):
    gold = tmp_path / "gold.conllu"
    rows = [f"{n}\t{word}" + "\t_" * 7 + "\tNER=O" for n, word in enumerate(["Cà_Mau", "xa"], 1)]
    gold.write_text("\n".join(["# sent_id = 1", *rows, "", ""]), encoding="utf-8")
    with pytest.raises(DataError, match=r"pred.jsonl:1: .*'gần'.*gold.conllu:3 .*'xa'"):
        evaluate(gold, pred=jsonl("pred", "Cà Mau gần"))


def test_predictions_for_tasks_that_nobody_annotated_are_passed_over(jsonl):
    value = {"start": 0, "end": 3, "text": "Huế", "labels": ["LOC"]}
    done = {"data": {"text": "Huế"}, "annotations": [{"result": [{"value": value}]}]}
    untouched = {"data": {"text": "Vinh"}, "annotations": []}
    gold = jsonl("gold", untouched, done, untouched)
    pred = jsonl("pred", "[Vinh|LOC]", "[Huế|LOC]", "[Vinh|LOC]")
    assert counts(evaluate(gold, pred=pred).micro) == (1, 1, 1)
    with pytest.raises(DataError, match=r"pred.jsonl:1: .*'Vinh'"):
        evaluate(gold, pred=jsonl("pred", "Vinh", "Sa Pa"))


def test_predictions_for_a_dropped_tail_are_passed_over(jsonl):
    gold = jsonl("gold", *["[Huế|LOC]"] * 30, *["Vinh"] * 30)
    pred = jsonl("pred", *["[Huế|LOC]"] * 30, *["[Vinh|LOC]"] * 30)
    result = evaluate(gold, pred=pred, options=ReadOptions(unlabelled="drop"))
    assert counts(result.micro) == (30, 30, 30)


def test_types_are_renamed_on_both_sides_or_left_out(jsonl, caplog):
    gold = jsonl("gold", "[Lan|NAME] ở [Huế|LOCATION] từ [2020|DATE]")
    pred = jsonl("pred", "[Lan|PER] ở [Huế|LOC] từ 2020")
    assert evaluate(gold, pred=pred).micro.f1 == 0
    assert "--map LOCATION=LOC" in caplog.text
    names = {"LOCATION": "LOC", "PER": "NAME", "DATE": "O", "TYPO": "LOC"}
    result = evaluate(gold, pred=pred, label_map=names)
    assert (list(result.types), result.micro.f1) == (["LOC", "NAME"], 1)
    assert "'TYPO'" in caplog.messages[-1]


def test_seen_entities_are_known_in_any_case_and_segmentation(conll, jsonl):
    train = conll("train", "Khánh_Hòa/B-LOC và/O Vinh/O")
    gold = jsonl("gold", "[khánh hoà|LOC] và [Vinh|LOC] và [Huế|LOC]")
    pred = jsonl("pred", "[khánh hoà|LOC] và Vinh và [Huế|LOC]")
    result = evaluate(gold, pred=pred, train=train)
    assert (counts(result.seen), counts(result.unseen)) == ((1, 1, 1), (2, 1, 1))


def test_min_score_needs_scores(jsonl):
    gold = jsonl("gold", "[Lan|PER] ở [Huế|LOC]")
    pred = jsonl("pred", "[Lan|PER|0.5] [ở|LOC|0.2] [Huế|LOC|0.9]")
    assert counts(evaluate(gold, pred=pred, min_score=0.5).micro) == (2, 2, 2)
    assert "calibration_error" in evaluate(gold, pred=pred).to_dict()
    unscored = jsonl("unscored", "[Lan|PER] ở [Huế|LOC]")
    assert "calibration_error" not in evaluate(gold, pred=unscored).to_dict()
    with pytest.raises(UsageError, match="no scores"):
        evaluate(gold, pred=unscored, min_score=0.5)


def test_the_report_never_replaces_an_input_and_is_not_left_half_written(conll, tmp_path):
    gold, pred = conll("gold", "Huế/B-LOC"), conll("pred", "Vinh/B-LOC")
    before = gold.read_bytes()
    with pytest.raises(DataError, match="also an input"):
        evaluate(gold, pred=gold, report=gold)
    with pytest.raises(DataError, match="Vinh"):
        evaluate(gold, pred=pred, report=tmp_path / "report.html")
    assert gold.read_bytes() == before
    assert set(tmp_path.iterdir()) == {gold, pred}


def test_the_report_names_files_without_their_folders(conll, tmp_path):
    gold, pred = conll("gold", "Huế/B-LOC"), conll("pred", "Huế/B-PER")
    evaluate(gold, pred=[pred, conll("other", "Huế/B-LOC")], report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "gold.conll:1" in page
    assert tmp_path.name not in page
