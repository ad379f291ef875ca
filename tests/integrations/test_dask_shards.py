"""Cutting, joining and rerunning, which need no cluster."""

import io
import json
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vnner
from vnner import DataError, ReadOptions, UsageError
from vnner.formats import Findings, Reading, Role
from vnner.integrations.shards import plan

QUESTION = "Học phí ngành Công nghệ thông tin là bao nhiêu?"
WORDS = QUESTION.split()


def rows(pattern):
    return "".join(pattern.format(number, word) + "\n" for number, word in enumerate(WORDS, 1))


def record(**fields):
    return json.dumps({"text": QUESTION, **fields}, ensure_ascii=False)


# By file name: a heading, and the blocks of which any number may follow it.
KINDS = {
    "a.txt": (
        "",
        [f"{QUESTION}\n", "\n", " \t\n", "\ufeffngành Luật\n", "ngành\rLuật\n", "\xa0\n"],
    ),
    "a.jsonl": (record(id=0) + "\n", [record(id=1) + "\n", record(other="x") + "\n", "\n"]),
    "a.json": ("", [json.dumps([{"text": QUESTION}] * 2, indent=1) + "\n"]),
    "a.csv": ("id,text\n", [f"1,{QUESTION}\n", f'2,"Xin hỏi:\n\n{QUESTION}"\n']),
    "a.conll": ("", [rows("{1} O") + "\n", rows("{1} O"), "-DOCSTART- O\n", "# id = 1\n", "\n"]),
    "b.conll": ("token\ttag\n", [rows("{1}\tO") + "\n", "\t\n"]),
    "a.conllu": ("", [rows("{}\t{}" + "\t_" * 8) + "\n", "# sent_id = 1\n", "\n"]),
    "a.conllup": ("\n# global.columns = ID FORM\n", [rows("{}\t{}") + "\n", "\n"]),
}


@st.composite
def contents(draw, names):
    name = draw(st.sampled_from(names))
    heading, blocks = KINDS[name]
    text = heading + "".join(draw(st.lists(st.sampled_from(blocks), max_size=8)))
    text = text.rstrip("\n") if draw(st.booleans()) else text
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r\r\n"])))
    return name, text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))


def tag_in_shards(tagger, files, folder, size, to=None, options=None, min_score=0):
    """What a cluster does, last shard first."""
    job, shards = plan(Reading(files, Role.INPUT, options), tagger, folder, to, min_score, size)
    missing = job.folder.missing()
    job.folder.claim()
    return [job.tag(number, shards[number], tagger) for number in reversed(missing)]


def joined(folder):
    return b"".join(part.read_bytes() for part in sorted(folder.glob("part-*")))


def alone(tagger, files, **arguments):
    count = vnner.predict(files, tagger, out := io.StringIO(), **arguments)
    return out.getvalue().encode(), count


def check_join(tagger, inputs, size, to, options):
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name, f"{number}{file}") for number, (file, _) in enumerate(inputs)]
        for file, (_, content) in zip(files, inputs, strict=True):
            file.write_bytes(content)
        folder = Path(name, "out")
        count = sum(count for count, _ in tag_in_shards(tagger, files, folder, size, to, options))
        assert (joined(folder), count) == alone(tagger, files, to=to, options=options)


@settings(max_examples=120)
@given(
    st.lists(contents(list(KINDS)), min_size=1, max_size=3),
    st.integers(1, 600),
    st.sampled_from(["jsonl", "conll", "csv", "doccano", "hf", "highlight", "text"]),
    st.booleans(),
)
def test_shards_of_any_size_join_to_the_output_of_one_process(tagger, inputs, size, to, paragraphs):
    has_text = any(name == "a.txt" for name, _ in inputs)
    check_join(tagger, inputs, size, to, ReadOptions(paragraphs=paragraphs and has_text))


@pytest.mark.parametrize("names", [["a.conll", "b.conll"], ["a.conllu"], ["a.conllup"]])
@settings(max_examples=30)
@given(data=st.data(), size=st.integers(1, 600))
def test_columns_come_back_as_from_one_process(tagger, names, data, size):
    inputs = data.draw(st.lists(contents(names), min_size=1, max_size=3))
    options = ReadOptions(format="conll" if len(names) > 1 else "conllu")
    check_join(tagger, inputs, size, None, options)


@pytest.fixture
def questions(tmp_path):
    path = tmp_path / "questions.txt"
    path.write_text("".join(f"{number}. {QUESTION}\n" for number in range(40)), "utf-8")
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("name", KINDS)
def test_only_files_of_lines_are_cut(tagger, tmp_path, out, name):
    heading, blocks = KINDS[name]
    (path := tmp_path / name).write_text(heading + blocks[0] * 5, "utf-8")
    _, shards = plan(Reading(path, Role.INPUT), tagger, out, None, 0, 1)
    assert len(shards) == 1 if name not in ("a.txt", "a.jsonl") else len(shards) >= 5


def test_small_files_share_a_part(tagger, tmp_path, out):
    (folder := tmp_path / "in").mkdir()
    for number in range(50):
        (folder / f"{number}.txt").write_text(QUESTION, "utf-8")
    assert len(tag_in_shards(tagger, folder, out, 0)) == 1
    assert joined(out) == alone(tagger, folder)[0]


def test_values_are_those_of_one_process(tmp_path, out):
    tagger = vnner.load(threads=1, values=True)
    (path := tmp_path / "a.txt").write_text(
        "Bà Trần Thu Hà trả 500k.\n" + "Chị Hà về.\n" * 9, "utf-8"
    )
    tag_in_shards(tagger, [path] * 2, out, 30, "csv")
    assert joined(out) == alone(tagger, [path] * 2, to="csv")[0]
    assert b"500000" in joined(out)


def test_a_file_given_twice_has_one_heading(tagger, questions, out):
    tag_in_shards(tagger, [questions] * 2, out, 500, "csv")
    assert joined(out) == alone(tagger, [questions] * 2, to="csv")[0]


def test_a_byte_order_mark_outranks_the_encoding_in_every_piece(tagger, questions, out):
    questions.write_text(questions.read_text("utf-8"), "utf-8-sig")
    tag_in_shards(tagger, questions, out, 500, options=ReadOptions(encoding="windows-1258"))
    assert joined(out) == alone(tagger, questions)[0]


@pytest.mark.parametrize("broken", [b'{"text": oops}', b'{"text": "\xff"}'])
def test_an_error_names_the_line_of_the_file(tagger, tmp_path, out, broken):
    good = (record() + "\r\n").encode()
    (path := tmp_path / "a.jsonl").write_bytes(good * 2000 + broken + b"\r\n" + good)
    results = tag_in_shards(tagger, path, out, 20_000)
    assert [error.place for _, found in results for error in found.unreadable] == [
        (str(path), 2001)
    ]
    [(_, again)] = tag_in_shards(tagger, path, out, 20_000)
    assert again.unreadable


@pytest.mark.parametrize(("ending", "to"), [("\tO\n\n", None), ("Huế\tB-LOC\n\n", "jsonl")])
def test_notes_of_all_shards_are_given_as_one(tagger, tmp_path, out, caplog, ending, to):
    """On a line with no token, and on gold that the output has no room for."""
    (path := tmp_path / "a.conll").write_text((rows("{1}\tO") + ending) * 4, "utf-8")
    alone(tagger, path, to=to)
    expected, findings = list(caplog.messages), Findings()
    caplog.clear()
    for _, notes in reversed(tag_in_shards(tagger, path, out, 10, to)):
        findings.add(notes)
    findings.summarise()
    assert caplog.messages == expected != []


def test_a_missing_text_field_is_an_error_as_in_one_process(tagger, tmp_path, out):
    (path := tmp_path / "a.jsonl").write_text(record(), "utf-8")
    [(_, found)] = tag_in_shards(tagger, path, out, 0, options=ReadOptions(text_field="body"))
    assert "no text under 'body'" in found.unreadable[0].message


def test_a_rerun_does_only_the_missing_shards(tagger, questions, out):
    assert len(tag_in_shards(tagger, questions, out, 500, "csv")) > 3
    (out / "part-00002.csv").unlink()
    assert len(tag_in_shards(tagger, questions, out, 500, "csv")) == 1
    assert joined(out) == alone(tagger, questions, to="csv")[0]


def test_a_rerun_refuses_any_change(tagger, questions, out):
    tag_in_shards(tagger, questions, out, 500)
    before = joined(out)
    weights = {name: values * 2 for name, values in tagger.model.weights.items()}
    with pytest.raises(DataError, match="model changed"):
        tag_in_shards(vnner.Tagger(replace(tagger.model, weights=weights)), questions, out, 500)
    for change in ({"min_score": 0.5}, {"to": "hf"}, {"options": ReadOptions(paragraphs=True)}):
        with pytest.raises(DataError, match="options changed"):
            tag_in_shards(tagger, questions, out, 500, **change)
    os.utime(questions, (0, 0))
    with pytest.raises(DataError, match="input changed"):
        tag_in_shards(tagger, questions, out, 500)
    assert joined(out) == before


@pytest.mark.parametrize("name", ["notes.txt", "part-00000.jsonl"])
def test_a_folder_with_files_of_the_users_is_refused(tagger, questions, out, name):
    out.mkdir()
    (out / name).write_text("mine")
    with pytest.raises(DataError, match=f"holds {name}"):
        tag_in_shards(tagger, questions, out, 500)
    assert [entry.read_text() for entry in out.iterdir()] == ["mine"]


def test_a_worker_without_the_shared_storage_says_so(tagger, questions, out):
    job, shards = plan(Reading(questions, Role.INPUT), tagger, out, None, 0)
    with pytest.raises(DataError, match="cannot see this folder"):
        job.tag(0, shards[0], tagger)
    job.folder.claim()
    questions.unlink()
    with pytest.raises(DataError, match="must find the same file"):
        job.tag(0, shards[0], tagger)


@pytest.mark.parametrize("to", ["html", "label-studio", "conllu"])
def test_formats_whose_parts_would_not_join_are_refused(tagger, questions, out, to):
    with pytest.raises(UsageError, match="--to"):
        tag_in_shards(tagger, questions, out, 500, to)
    assert not out.exists()


def test_the_output_may_not_be_in_an_input_folder(tagger, questions, out):
    with pytest.raises(UsageError, match="input folder"):
        vnner.predict(questions.parent, tagger, out, workers=1)
