"""A format is declared, so prose stays prose; and a folder is read past a bad file."""

import io
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vnner
from vnner import DataError, ReadOptions

CASES = Path(__file__).parent / "cases"
WORDS = ["Bà", "Lan", "ở", "Huế", "công nhân", "đến từ", "Ảnh:", "text", "tag", "nhãn", "câu"]
# Each of these is a sign of some format, and also occurs in real prose.
SIGNS = [
    *("O", "0", "-", "_", "*", "B-52", "E-Class", "B-LOC", "UBND", "A/O", "#", "1", "1-2", "😀"),
    *("[Điều 5](sửa đổi)", '[Huế]{"entity": "city"}', "## intent:a", "nlu:", "```", "|", ",", ";"),
    *('<ENAMEX TYPE="LOC">', "</ENAMEX>", "<s>", "-DOCSTART-", '{"text":', "}", '["Bố già"]', '"'),
]
PIECES = st.lists(st.sampled_from(WORDS + SIGNS) | st.text(st.characters(categories=["L", "P"])))
# A line of prose has some words in a row, wherever its other pieces lie.
LINES = st.tuples(PIECES, st.sampled_from(["nhà ở gần sông Hương", "trời hôm nay rất đẹp"]), PIECES)
PROSE = st.lists(LINES.map(lambda p: " ".join([*p[0], p[1], *p[2]])) | st.just(""), max_size=6)


def predicted(paths, tagger, **arguments):
    vnner.predict(paths, tagger, out := io.StringIO(), **arguments)
    return [json.loads(line) for line in out.getvalue().split("\n")[:-1]]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "-"])
@settings(max_examples=150)
@given(lines=PROSE)
def test_any_prose_comes_out_of_predict_with_every_character(files, tagger, name, lines):
    content = "".join(line + "\n" for line in lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        records = predicted(name if name == "-" else files.save(content, name), tagger)
    assert [record["text"] for record in records] == lines


@pytest.mark.parametrize(
    "name", ["prose-like-columns.txt", "prose-like-rasa.txt", "markdown-link.md"]
)
def test_prose_that_resembles_a_labelled_format_is_tagged_as_text(tagger, caplog, name):
    lines = (CASES / name).read_text("utf-8").splitlines()
    assert [record["text"] for record in predicted(CASES / name, tagger)] == lines
    assert not caplog.text


@pytest.mark.parametrize(
    ("content", "format"),
    [("id,text\n1,Lan ở Huế\n", "csv"), ('Ở <ENAMEX TYPE="LOC">Huế</ENAMEX>\n', "enamex")],
)
def test_a_guess_only_words_a_message(files, tagger, caplog, content, format):
    path = files.save(content)
    assert [record["text"] for record in predicted(path, tagger)] == content.splitlines()
    assert f"--from {format}" in caplog.text
    [record] = predicted(path, tagger, options=ReadOptions(format=format))
    assert record["text"] in ("Lan ở Huế", "Ở Huế")


def test_convert_tries_no_format_but_training_data_may_be_in_any(files):
    path = files.save("đi [Huế](city) nhé\n")
    with pytest.raises(DataError, match=r"plain text.*--from rasa"):
        vnner.convert(path, "jsonl", io.StringIO())
    assert [entity.text for entity in next(vnner.read(path)).entities] == ["Huế"]


@pytest.mark.parametrize("to", ["doccano", "text", "label-studio"])
def test_a_table_of_texts_converts_as_plain_text_does(files, to):
    path = files.save("id,text\n" + "1,Lan ở Huế\n" * 60, "a.csv")
    assert vnner.convert(path, to, out := io.StringIO()) == 60
    assert out.getvalue().count("Lan ở Huế") == 60


@pytest.fixture
def folder(tmp_path):
    contents = {"a.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", "c.txt": b"\xe1 \xff"}
    contents |= {name: "Huế B-LOC\nxa O\n".encode() for name in ("b.conll", "d.conll")}
    (folder := tmp_path / "in").mkdir()
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return folder


def test_predict_writes_the_rest_of_a_folder_and_then_names_every_bad_file(folder, tagger):
    with pytest.raises(DataError, match=r"(?s)2 files .*a\.png.*c\.txt"):
        vnner.predict(folder, tagger, output := folder.parent / "out.jsonl")
    records = map(json.loads, output.read_text("utf-8").splitlines())
    assert [Path(record["file"]).name for record in records] == ["b.conll", "d.conll"]


def test_an_output_is_not_replaced_if_no_file_can_be_read(folder, tagger):
    (output := folder.parent / "out.jsonl").write_text("old")
    with pytest.raises(DataError, match="2 files"):
        vnner.predict([folder / "a.png", folder / "c.txt"], tagger, output)
    assert output.read_text() == "old"


def test_commands_that_need_labels_name_every_bad_file_and_do_not_start(folder, tagger):
    for run in (
        lambda: vnner.train(folder, folder.parent / "out"),
        lambda: vnner.evaluate(folder, tagger),
        lambda: vnner.convert(folder, "jsonl", folder.parent / "out"),
    ):
        with pytest.raises(DataError, match=r"(?s)2 files .*a\.png.*c\.txt"):
            run()
    assert not (folder.parent / "out").exists()


@pytest.mark.parametrize("name", ["a.doc", "a.xls"])
def test_a_web_page_saved_as_an_old_office_file_is_refused_with_the_command(files, name):
    with pytest.raises(DataError, match="soffice"):
        files.read("<html><p>Lan ở Huế</p></html>", name, "input")


@pytest.mark.parametrize(
    "content", ["Ghi chú:\n# global.columns = ID FORM\n", "1" + "\tLan" * 9 + "\n"]
)
def test_text_with_a_sign_of_conllu_is_text(files, content):
    assert [d.text for d in files.read(content, role="input")] == content.splitlines()


def test_a_text_field_declares_a_table_in_a_pipe(tagger, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("id;body\n7;Huế\n".encode())))
    [record] = predicted("-", tagger, options=ReadOptions(text_field="body"))
    assert (record["id"], record["text"]) == ("7", "Huế")


def test_tokens_that_start_as_comments_count_as_rows(files, tagger):
    path = files.save("# sent_id = 1\n#SaPa B-LOC\n# O\n1 O\n")
    assert [record["text"] for record in predicted(path, tagger, to="jsonl")] == ["#SaPa # 1"]
