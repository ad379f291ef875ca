"""The learning curve."""

import vnner
from vnner import Document, Entity
from vnner.labelling.curve import update_curve


def test_earlier_models_are_scored_on_test_records_that_were_labelled_later(tmp_path):
    text = "Bà Trần Thu Hà sống ở Cần Thơ."
    gold = Document(text, [Entity(3, 14, "PER", "Trần Thu Hà"), Entity(22, 29, "LOC", "Cần Thơ")])
    path, weak, strong = tmp_path / "predictions.json", vnner.load(types="PER"), vnner.load()
    assert update_curve(path, weak, 8, [], [Document(text)]) == []
    curve = update_curve(path, strong, 16, [gold], [])
    assert [(point["labels"], point["types"]) for point in curve] == [
        (8, {"PER": 1, "LOC": 0}),
        (16, {"PER": 1, "LOC": 1}),
    ]

    # Close points are thinned out, and an undone answer takes its point with it.
    for count, expected in ((17, [8, 16, 17]), (18, [8, 16, 18]), (15, [8, 15])):
        curve = update_curve(path, strong, count, [gold], [])
        assert [point["labels"] for point in curve] == expected
