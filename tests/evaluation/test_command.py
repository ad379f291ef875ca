"""`vnner evaluate` as a user runs it, and evaluating a real model."""

import json
import subprocess
import sys

import pytest
from seqeval.metrics import classification_report

import vnner

# Fails if the command has imported torch by the time it ends.
MAIN = """
import sys
from vnner.cli import main
try:
    main()
finally:
    assert "torch" not in sys.modules
"""


def run(*arguments, status=0, stdin=None):
    command = [sys.executable, "-c", MAIN, "evaluate", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def test_a_model_scores_as_seqeval_scores_its_predictions(data, model_folder, tmp_path):
    gold, pred, page = data / "test.conll", tmp_path / "pred.conll", tmp_path / "report.html"
    vnner.predict([gold], model_folder, pred)
    blocks = pred.read_text(encoding="utf-8").strip().split("\n\n")
    rows = [[line.split() for line in block.splitlines() if line[:2] != "# "] for block in blocks]
    tags = ([[row[column] for row in sentence] for sentence in rows] for column in (-2, -1))
    expected = classification_report(*tags, output_dict=True, zero_division=0)

    result = json.loads(run(gold, "-m", model_folder, "--json", "--report", page).stdout)
    assert result["micro"]["f1"] == pytest.approx(expected["micro avg"]["f1-score"])
    assert result["macro"]["f1"] == pytest.approx(expected["macro avg"]["f1-score"])
    assert 0 < result["micro"]["interval"][0] < result["micro"]["f1"] < 1
    assert result["types"] == vnner.evaluate(gold, pred=pred).to_dict()["types"]
    assert page.read_text(encoding="utf-8").count("<svg") == 3


def test_min_score_counts_what_predict_would_keep(data, tagger, tmp_path):
    gold, pred = data / "test.conll", tmp_path / "pred.jsonl"
    vnner.predict([gold], tagger, pred, to="jsonl", min_score=0.8)
    filtered = vnner.evaluate(gold, tagger, min_score=0.8)
    assert filtered.micro == vnner.evaluate(gold, pred=pred).micro
    assert 0 < filtered.micro.predicted < vnner.evaluate(gold, tagger).micro.predicted


def test_two_models_are_compared(data, tagger, model_folder):
    result = vnner.evaluate(data / "test.conll", [tagger, model_folder])
    assert result.comparison.second.micro == result.micro
    assert result.comparison.difference.verdict == "within chance"


def test_a_model_that_shares_no_type_with_the_gold_stops(jsonl, tagger):
    label = tagger.labels[0]
    gold = jsonl("gold", "trời mưa", f"ở [Huế|{label}_NAME]")
    with pytest.raises(vnner.DataError, match=f"--map {label}_NAME={label}"):
        vnner.evaluate(gold, tagger)
    result = vnner.evaluate(gold, tagger, label_map={f"{label}_NAME": label})
    assert result.types[label].support == 1


def test_the_table_names_its_mode_and_ends_with_the_mistakes(conll):
    gold = conll("gold", "Lan/B-PER ở/O Cà/B-LOCATION Mau/I-LOCATION")
    pred = conll("pred", "Lan/B-PER ở/O Cà/B-LOC Mau/O")
    lines = run(gold, "--pred", pred, "--strict", "--map", "LOCATION=LOC").stdout.splitlines()
    assert lines[0].endswith("1 record, strict counting")
    assert ["micro", "50.00", "50.00", "50.00", "2", "2"] in [line.split() for line in lines]
    assert lines[-1] == "Mistakes: 0 missed, 0 spurious, 1 wrong boundary, 0 wrong type"


def test_two_files_get_a_verdict_and_types_cannot_steer_the_terminal(jsonl):
    gold = jsonl("gold", *["[Huế|LOC]"] * 20)
    poor = jsonl("poor", *["[Huế|LOC]", "[Huế|X\x1b[2J\u202e]"] * 10)
    good = jsonl("good", *["[Huế|LOC]"] * 20)
    output = run(gold, "--pred", poor, "--pred", good).stdout
    assert "+50.00 F1" in output and "beyond chance" in output
    assert output.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "options", ["-m a --pred b", "--pred a --pred b --pred c", "--map LOC", "--map A=B,A=C"]
)
def test_contradictory_options_are_a_usage_error(conll, options):
    assert run(conll("gold", "Huế/B-LOC"), *options.split(), status=2).stdout == ""


def test_without_seqeval_the_error_names_what_to_install(conll, tmp_path):
    hidden = "import sys; sys.modules['seqeval'] = None\n"
    arguments = ["evaluate", conll("gold", "Huế/B-LOC"), "--report", tmp_path / "report.html"]
    command = [sys.executable, "-c", hidden + MAIN, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    [message] = done.stderr.splitlines()
    assert done.returncode == 1
    assert message.startswith("Error: evaluating needs seqeval") and "pip install" in message
    assert not (tmp_path / "report.html").exists()


def test_gold_and_predictions_may_come_through_one_pipe():
    columns = "Lan B-PER B-PER\nở O O\nHuế B-LOC I-LOC\n\n" * 4000
    done = run("-", "--pred", "-", "--strict", "--json", stdin=columns)
    micro = json.loads(done.stdout)["micro"]
    assert (micro["support"], micro["predicted"], micro["correct"]) == (8000, 4000, 4000)
    [warning] = done.stderr.splitlines()
    assert "not well-formed" in warning
    alone = run("-", "--pred", "-", stdin="Lan B-PER\nở O\n", status=1)
    assert "both the gold and the predictions" in alone.stderr
    named = run("-", "--pred", "-", "--tag-column", "2", "--json", stdin="Lan B-PER O\n")
    assert json.loads(named.stdout)["mistakes"]["missed"] == 1


def test_the_bundled_model_scores_a_pipe_as_it_does_a_file_and_warns_once(conll):
    gold = conll("gold", "Bà/O Trần/B-PER Hà/I-PER ở/O Cần/O Thơ/O", "Ông/O Minh/I-PER nói/O")
    of_file, of_pipe = run(gold), run("-", stdin=gold.read_text("utf-8"))
    assert of_file.stdout == of_pipe.stdout and "LOC" not in of_file.stdout
    assert of_file.stderr.count("not well-formed") == 1 == of_pipe.stderr.count("not well-formed")
