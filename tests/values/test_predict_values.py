import errno
import json
import pickle
from datetime import datetime

import openpyxl
import pytest
from typer.testing import CliRunner

import vnner
from vnner.cli import app
from vnner.errors import Place
from vnner.formats import WriteOptions, entity_table, write

CONTRACT = """Ngày 12/6/2024, bà Trần Thu Hà trả 15 triệu đồng. Hai bên không có ý kiến khác.
Bà Hà trả thêm 3tr5 vào ngày 20/6.
Tiền phạt là 1.000.000 đồng (Một triệu đồng).
"""


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def values_of(label, output):
    entities = [entity for record in records(output) for entity in record["entities"]]
    return [entity.get("value") for entity in entities if entity["label"] == label]


def sheet(path, name):
    headings, *rows = openpyxl.load_workbook(path)[name].values
    return [dict(zip(headings, row, strict=True)) for row in rows]


@pytest.fixture
def contracts(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(CONTRACT, "utf-8")
    (tmp_path / "in/b.txt").write_text("Bà Hà nợ 3.500.000 đồng.\n", "utf-8")
    return tmp_path / "in"


def test_the_command_adds_fields_only_when_asked():
    def entity(*options):
        result = CliRunner().invoke(app, ["predict", "--text", "Tôi trả 3tr5.", *options])
        return json.loads(result.stdout)["entities"][0]

    added = {"value": "3500000 VND", "amount": 3500000, "currency": "VND"}
    assert entity("--values") == entity() | added != entity()


def test_names_are_grouped_over_the_lines_of_a_file_but_not_across_files(contracts, tmp_path):
    vnner.predict(contracts, output=tmp_path / "out.jsonl", values=True)
    assert values_of("PER", tmp_path / "out.jsonl") == ["Trần Thu Hà", "Trần Thu Hà", "Hà"]


def test_a_pause_in_the_input_releases_the_lines_so_far():
    read = []

    def lines():
        for text in ("Bà Trần Thu Hà đến.", "Bà Hà về.", "Hết."):
            read.append(text)
            yield vnner.Document(text, place=Place("-"))

    tagged = vnner.load(values=True).tag_documents(lines(), idle=lambda: len(read) >= 2)
    _, second = next(tagged), next(tagged)
    assert (len(read), *second.values.values()) == (2, {"value": "Trần Thu Hà"})


def test_each_row_of_a_table_is_its_own_document(tmp_path):
    (tmp_path / "in.csv").write_text("text\nBà Trần Thu Hà đến.\nBà Hà về.\n", "utf-8")
    vnner.predict(tmp_path / "in.csv", output=tmp_path / "out.jsonl", values=True)
    assert values_of("PER", tmp_path / "out.jsonl") == ["Trần Thu Hà", "Hà"]


def test_a_tagger_keeps_its_values_when_it_is_pickled_or_added_to():
    tagger = vnner.load(values=True)
    for each in (tagger, pickle.loads(pickle.dumps(tagger)), vnner.load(tagger, types="PHONE")):
        document = each("Gọi số 0900 000 123 nhé.")
        assert document.values[document.entities[0]] == {"value": "+84900000123"}


def test_a_rule_s_value_comes_first_and_its_type_is_read_otherwise(tmp_path):
    rules = tmp_path / "rules.csv"
    rules.write_text("phrase,type,value\nHuế,LOC,HUI\nba xị,MONEY,\nsáu củ,MONEY,\n", "utf-8")
    document = vnner.load(rules=rules, values=True)("Vé đi Huế hết sáu củ, phụ thu ba xị")
    assert [fields["value"] for fields in document.values.values()] == ["HUI", "6000000 VND"]


def test_a_workbook_has_real_numbers_and_dates_and_a_row_for_each_value(contracts, tmp_path):
    vnner.predict(contracts, output=tmp_path / "names.xlsx")
    mentions = sheet(tmp_path / "names.xlsx", "Mentions")
    assert sum(row["amount"] or 0 for row in mentions) == 23_000_000
    dates = [row["value"] for row in mentions if row["label"] == "DATE"]
    assert dates == [datetime(2024, 6, 12), "--06-20"]
    assert mentions[0]["sentence"] == "Ngày 12/6/2024, bà Trần Thu Hà trả 15 triệu đồng."
    rows = {row["value"]: row for row in sheet(tmp_path / "names.xlsx", "Values")}
    counts = {value: (row["mentions"], row["documents"]) for value, row in rows.items()}
    assert (counts["Trần Thu Hà"], counts["3500000 VND"]) == ((2, 1), (2, 2))
    assert rows["3500000 VND"]["spellings"] == "3tr5; 3.500.000 đồng"


@pytest.mark.parametrize("text", ["=1+1", "#N/A", "<r>x</r>", "0012", "a\x01b", "http://a.example"])
def test_text_in_a_workbook_stays_text(text, tmp_path):
    document = vnner.Document(text, [vnner.Entity(0, len(text), "ID", text)])
    write([document], tmp_path / "out.xlsx", options=WriteOptions())
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx")["Mentions"]["D2"]
    assert (cell.data_type, openpyxl.utils.escape.unescape(cell.value)) == ("s", text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_an_interrupted_workbook_leaves_no_file(error, tmp_path):
    def documents():
        yield vnner.Document("Huế", [vnner.Entity(0, 3, "LOC", "Huế")])
        raise error

    with pytest.raises((KeyboardInterrupt, vnner.DataError)):
        write(documents(), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_more_mentions_than_a_sheet_holds_are_refused(contracts, tmp_path, monkeypatch):
    monkeypatch.setattr(entity_table, "_MOST_ROWS", 3)
    with pytest.raises(vnner.UsageError, match=r"Write a \.csv file"):
        vnner.predict(contracts, output=tmp_path / "names.xlsx")
    assert not (tmp_path / "names.xlsx").exists()
