import io
import json
import os
import queue
import subprocess
import sys
import threading

import pytest

from vnner.api.predict import predict
from vnner.errors import UsageError
from vnner.formats import ReadOptions

QUESTION = "Học phí ngành Công nghệ thông tin là bao nhiêu?"
COMMAND = [sys.executable, "-c", "from vnner.cli import main; main()", "predict"]


@pytest.fixture
def run(tagger, tmp_path):
    def run(*contents, **arguments):
        paths = [tmp_path / f"{number}.txt" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode())
        predict(paths, tagger, out := io.StringIO(), **arguments)
        return out.getvalue()

    return run


def records(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


def test_a_record_for_each_line_with_exact_offsets(run, tagger):
    lines = [f"😀  {QUESTION}", "", "   ", QUESTION]
    found = records(run("\r\n".join(lines)))
    assert [record["text"] for record in found] == lines
    assert found[3]["entities"]
    for record in found:
        assert record["entities"] == [e._asdict() for e in tagger(record["text"]).entities]


def test_several_files_are_named(run):
    found = records(run("Huế\nVinh\n", '{"text": "Huế", "line": "A"}\n'))
    assert [(r["file"][-5:], r["line"]) for r in found] == [
        ("0.txt", 1),
        ("0.txt", 2),
        ("1.txt", 1),
    ]
    assert found[2]["original_line"] == "A"


def test_columns_come_back_with_one_more(run, tagger):
    tokens = QUESTION.split()
    [tags] = tagger.tag_tokens([tokens])
    content = "# id = 1\n" + "\n".join(f"{token}\tO" for token in tokens)
    rows = "".join(f"{token}\tO\t{tag}\n" for token, tag in zip(tokens, tags, strict=True))
    assert set(tags) != {"O"}
    assert run(content, content) == f"# id = 1\n{rows}\n# id = 1\n{rows}\n"


def test_min_score_filters(run):
    lines = QUESTION + "\nmôn xyz ở cơ sở abc ngày nào"
    scores = [e["score"] for record in records(run(lines)) for e in record["entities"]]
    kept = [e["score"] for r in records(run(lines, min_score=max(scores))) for e in r["entities"]]
    assert set(kept) == {max(scores)} != set(scores)


def test_paragraphs_let_an_entity_cross_a_line(run):
    wrapped = QUESTION.replace("nghệ ", "nghệ\n")
    [record] = records(run(wrapped, options=ReadOptions(paragraphs=True)))
    assert "Công nghệ\nthông tin" in [entity["text"] for entity in record["entities"]]


def test_text_or_files_but_not_both(run):
    assert records(run(text=QUESTION))[0]["entities"]
    assert run("") == ""
    with pytest.raises(UsageError):
        run(QUESTION, text=QUESTION)


def test_the_extension_gives_the_format(tagger, tmp_path):
    predict((), tagger, tmp_path / "out.html", text=QUESTION)
    assert "<mark" in (tmp_path / "out.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("request_", "answer_lines"),
    [("Nhóm máu O\n", 1), ('{"text": "Huế"}\n\n', 1), ("Huế B-LOC\nxa O\n\n", 3)],
)
def test_each_answer_comes_before_the_next_request(model_folder, run, request_, answer_lines):
    answers = queue.Queue()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = {**os.environ, "LC_ALL": "C"}
    with subprocess.Popen([*COMMAND, "-m", model_folder], env=environment, **pipes) as process:
        threading.Thread(target=lambda: list(map(answers.put, process.stdout))).start()
        try:
            for _ in range(2):
                process.stdin.write(request_.encode())
                process.stdin.flush()
                answer = b"".join(answers.get(timeout=120) for _ in range(answer_lines))
                assert answer.decode() == run(request_)
        finally:
            process.stdin.close()
            process.wait()
    assert process.returncode == 0


@pytest.mark.parametrize(("given", "advised"), [("xls", "csv"), ("docx", "html"), ("zip", "gz")])
def test_a_name_of_another_format_is_not_filled_with_json(tagger, tmp_path, given, advised):
    with pytest.raises(UsageError, match=rf"\.{advised}") as refusal:
        predict(model=tagger, output=tmp_path / f"out.{given}", text="Huế")
    assert (".csv" in str(refusal.value)) == (advised == "csv")


def test_records_without_a_row_in_csv_are_counted(tagger, tmp_path, caplog):
    with caplog.at_level("INFO", "vnner"):
        predict(model=tagger, output=tmp_path / "out.csv", text=".")
    assert "1 of 1 records have no entity" in caplog.text


@pytest.mark.parametrize(
    ("content", "to", "is_lost"),
    [
        ("Huế B-LOC\nxa O\n", None, False),
        ("Huế B-LOC\nxa O\n", "jsonl", True),
        ("Huế O\nxa O\n", "jsonl", False),
        ('{"text": "Huế", "label": [[0, 3, "LOC"]]}', None, False),
        ('{"text": "Huế", "label": [[0, 3, "LOC"]]}', "conll", True),
        ("đi/O Huế/B-LOC\n", None, True),
    ],
)
def test_gold_that_the_output_cannot_hold_is_counted(run, caplog, content, to, is_lost):
    run(content, to=to)
    assert ("cannot hold the labels" in caplog.text) == is_lost


def test_columns_with_per_cent_signs_come_back_whole(run):
    lines = ["5% O", "%s O", "%% O", "Huế B-LOC"]
    written = run("\n".join(lines) + "\n\n").splitlines()
    assert [line.rpartition(" ")[0] for line in written] == [*lines, ""]
