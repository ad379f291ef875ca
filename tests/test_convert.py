import io
import json
import subprocess
import sys

import pytest

from vnner.api.convert import convert
from vnner.errors import DataError, UsageError

RECORD = {"id": 7, "text": "Lan ở Đà Nẵng.", "label": [[6, 13, "LOC"]]}


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.txt"
    path.write_text(json.dumps(RECORD) + "\n")
    return path


def test_the_extension_gives_the_format(export, tmp_path):
    assert convert(export, output=tmp_path / "out.conll", scheme="bilou") == 1
    expected = "Lan\tO\nở\tO\nĐà\tB-LOC\nNẵng\tL-LOC\n.\tO\n\n"
    assert (tmp_path / "out.conll").read_text("utf-8") == expected


def test_other_fields_survive_and_old_labels_do_not(export, tmp_path):
    convert(export, output=tmp_path / "own.jsonl")
    assert set(json.loads((tmp_path / "own.jsonl").read_bytes())) == {"id", "text", "entities"}
    convert(tmp_path / "own.jsonl", "doccano", out := io.StringIO())
    assert json.loads(out.getvalue()) == RECORD


def test_text_without_labels_can_be_made_ready_for_labelling(tmp_path):
    (tmp_path / "notes.txt").write_text("Lan ở Huế\n", "utf-8")
    convert(tmp_path / "notes.txt", "doccano", out := io.StringIO())
    assert json.loads(out.getvalue()) == {"text": "Lan ở Huế", "label": []}


def test_predictions_are_taken_on_request(tmp_path):
    (tmp_path / "both.conll").write_text("Huế B-LOC B-PER\n", "utf-8")
    for predicted, expected in [(False, "Huế\tB-LOC\n\n"), (True, "Huế\tB-PER\n\n")]:
        convert(tmp_path / "both.conll", "conll", out := io.StringIO(), predicted=predicted)
        assert out.getvalue() == expected


@pytest.mark.parametrize("whole_folder", [False, True])
def test_an_input_is_never_replaced(export, whole_folder):
    before = export.read_bytes()
    with pytest.raises(DataError, match="also an input"):
        convert(export.parent if whole_folder else export, "conll", export)
    assert export.read_bytes() == before


def test_a_late_fault_leaves_the_old_output(export, tmp_path):
    export.write_text(export.read_text() * 5000 + "{")
    (output := tmp_path / "out.conll").write_text("old")
    with pytest.raises(DataError, match=":5001: "):
        convert(export, output=output)
    assert output.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("arguments", [{}, {"to": "brat"}, {"to": "conll", "scheme": "XYZ"}])
def test_bad_choices_list_the_good_ones(export, arguments):
    with pytest.raises(UsageError, match=r"jsonl|BIOES"):
        convert(export, **arguments)


def test_a_dash_for_the_output_is_standard_output(export, tmp_path):
    command = [sys.executable, "-m", "vnner", "convert", export, "--to", "doccano", "-o", "-"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path)) == RECORD
