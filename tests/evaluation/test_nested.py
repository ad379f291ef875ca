"""Gold and predictions that nest."""

import re

from vnner.api.evaluate import evaluate
from vnner.evaluation.table import table

TEXT = "UBND tỉnh Hà Nam họp"
OFFICE, PROVINCE, NAME = (0, 16, "ORG"), (5, 16, "LOC"), (10, 16, "LOC")


def record(*spans, text=TEXT):
    keys = ("start", "end", "label", "score")
    return {"text": text, "entities": [dict(zip(keys, span, strict=False)) for span in spans]}


def by_depth(result):
    rows = result.to_dict()["depths"].items()
    return {depth: (row["support"], row["predicted"], row["correct"]) for depth, row in rows}


def test_a_right_prediction_counts_at_the_depth_of_the_gold_and_a_wrong_one_at_its_own(jsonl):
    gold = jsonl("gold", record(OFFICE, PROVINCE, NAME), record(OFFICE, PROVINCE))
    pred = jsonl("pred", record(OFFICE, NAME), record(PROVINCE, (10, 16, "PER")))
    result = evaluate(gold, pred=pred)
    assert by_depth(result) == {"1": (2, 1, 1), "2": (2, 2, 1), "3": (1, 1, 1)}
    assert re.search(r"^depth 2 +50.00 +50.00 +50.00 +2 +2$", table(result), re.MULTILINE)


def test_depths_are_given_only_if_either_side_nests(jsonl):
    flat, nested = jsonl("flat", record(OFFICE)), jsonl("nested", record(OFFICE, NAME))
    assert by_depth(evaluate(flat, pred=nested)) == {"1": (1, 1, 1), "2": (0, 1, 0)}
    result = evaluate(flat, pred=jsonl("pred", record(NAME)))
    assert "depths" not in result.to_dict() and "depth " not in table(result).partition("\n")[2]


def test_two_types_of_one_span_are_right_in_either_order(jsonl):
    club = (10, 16, "ORG")
    gold, pred = jsonl("gold", record(club, NAME)), jsonl("pred", record(NAME, club))
    assert by_depth(evaluate(gold, pred=pred)) == {"1": (1, 1, 1), "2": (1, 1, 1)}


def test_two_types_of_one_span_that_get_one_name_count_once(conll, jsonl):
    gold = conll("gold", "Huế/B-LOC")
    pred = jsonl("pred", record((0, 3, "ORG", 0.4), (0, 3, "LOC", 0.9), text="Huế"))
    for min_score in (0, 0.5):
        micro = evaluate(gold, pred=pred, label_map={"ORG": "LOC"}, min_score=min_score).micro
        assert (micro.predicted, micro.correct) == (1, 1)


def test_the_report_shows_depths_and_inner_entities(jsonl, tmp_path):
    gold, pred = jsonl("gold", record(OFFICE, PROVINCE)), jsonl("pred", record(OFFICE, NAME))
    evaluate(gold, pred=pred, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Scores by depth" in page
    marked = re.sub(r'<mark class="(\w+)"[^>]*>', r"[\1 ", page).replace("</mark>", "]")
    marked = re.sub("</?small>", "", marked)
    assert "[correct UBND [wrong_boundary tỉnh Hà NamLOC]ORG]" in marked
    assert "[correct UBND tỉnh [wrong_boundary Hà NamLOC]ORG]" in marked
