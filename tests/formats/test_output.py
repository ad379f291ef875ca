import csv
import io
import json

import pytest

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.formats import Role, write


class Terminal(io.StringIO):
    def isatty(self):
        return True


HOSTILE = Document("\x1b[2J\x9b Huế", [Entity(6, 9, "LOC", "Huế", 0.5)])


def test_a_terminal_gets_colour_and_no_control_characters_of_the_user(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    write([HOSTILE], coloured := Terminal())
    monkeypatch.setenv("NO_COLOR", "1")
    write([HOSTILE], plain := Terminal())
    assert plain.getvalue() == "\\u001b[2J\\u009b [Huế LOC]\n"
    assert coloured.getvalue().count("\x1b") == 2


@pytest.mark.parametrize("to", ["jsonl", "csv", "text", "html"])
def test_any_format_is_harmless_on_a_terminal(to):
    write([HOSTILE.with_entities([Entity(0, 9, "X", HOSTILE.text)])], out := Terminal(), to)
    assert "Huế" in out.getvalue()
    assert not {"\x1b", "\x9b"} & set(out.getvalue())


def test_a_spreadsheet_gets_no_formulas(files):
    [document] = files.read(json.dumps({"text": "=1+1", "@id": " -2"}), role=Role.INPUT)
    output = files.written([document.with_entities([Entity(0, 4, "+X", "=1+1", 0.5)])], "csv")
    [row] = csv.DictReader(io.StringIO(output.removeprefix("\ufeff")))
    assert (row["text"], row["label"], row["'@id"], row["score"]) == ("'=1+1", "'+X", "' -2", "0.5")


def test_doccano_gets_utf16_offsets(files):
    output = files.written([Document("😀 Huế", [Entity(2, 5, "LOC", "Huế")])], "doccano")
    assert json.loads(output)["label"] == [[3, 6, "LOC"]]


def test_spans_that_do_not_fit_tags_are_counted_once(files, caplog):
    entities = [Entity(0, 8, "ORG", "Báo Huế "), Entity(4, 7, "LOC", "Huế")]
    output = files.written([Document("Báo Huế đăng", entities)] * 2, "conll")
    assert output == "Báo\tB-ORG\nHuế\tI-ORG\nđăng\tO\n\n" * 2
    [message] = caplog.messages
    assert "2 trimmed" in message
    assert "2 left out" in message


def test_half_a_character_is_a_clear_error(tmp_path):
    with pytest.raises(DataError, match="half a character"):
        write([Document("\ud83d")], tmp_path / "out.conll")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("count", [0, 25_000])
def test_a_very_long_record_is_written_like_any_other(files, count):
    line = 'Huế "\\😀\n' * 80_000
    [document] = files.read(json.dumps({"id": 7, "text": line}), role=Role.INPUT)
    document = document.with_predictions(
        [Entity(8 * n, 8 * n + 3, "LOC", "Huế", 0.5) for n in range(count)]
    )
    [written] = files.written([document], "jsonl").splitlines()
    assert json.loads(written) == document.to_dict()
