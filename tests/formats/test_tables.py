"""CSV, Excel and Parquet, as they are read, and Parquet as it is written."""

import csv
import datetime
import io
import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import DataError, ReadOptions
from vnner.formats import Role
from vnner.formats.tables.number_formats import formatter

CASES = Path(__file__).parent / "cases"


def fields(path, **options):
    return [dict(d.record.fields) for d in vnner.read(path, Role.INPUT, ReadOptions(**options))]


def gold(path, **options):
    [document] = vnner.read(path, options=ReadOptions(**options))
    return [(entity.text, entity.label) for entity in document.entities]


CELLS = st.text('ab ,;|\t"\n', max_size=8).map("x{}x".format)


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5),
    st.sampled_from(",;|"),
    st.sampled_from([[], [["Báo cáo"], []], [["Ngày", "1/2"], []]]),
)
def test_a_table_gives_back_its_cells_with_any_separator_and_title(files, rows, separator, title):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([*title, ("id", "text"), *rows])
    path = files.save(table.getvalue(), "a.csv")
    assert fields(path) == [{"id": first, "text": second} for first, second in rows]


def test_a_heading_may_be_longer_than_the_sample(files):
    headings = [f"Câu hỏi số {number} " + "dài " * 30 for number in range(400)]
    content = f"text,{','.join(headings)}\nChị Lan{',a' * 400}\n"
    assert len(fields(files.save(content, "a.csv"))[0]) == 401


def test_a_table_of_one_column_keeps_its_commas(files):
    path = files.save("text\nchào, em\nừ; vâng, ạ\n", "a.csv")
    assert fields(path) == [{"text": "chào, em"}, {"text": "ừ; vâng, ạ"}]


@pytest.mark.parametrize(
    ("code", "stored", "shown"),
    [
        ("0000000000", "900000123", "0900000123"),
        (r"0000\ 000\ 000", "900000123", "0900 000 123"),
        (r"0###\.###\.###", "900000123", "0900.000.123"),
        ('"0"#', "900000123", "0900000123"),
        ('"KH"0000', "42", "KH0042"),
        ("#,##0 [$₫-42A]", "15000000", "15,000,000 ₫"),
        (r'_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_)', "-1234.505", "-1,234.51"),
        ("0.0#%", "0.125", "12.5%"),
        ("General", "0.30000000000000004", "0.3"),
        ("General", "7.9123456789E10", "79123456789"),
        ("@", "12", "12"),
        ("0.00E+00", "900000123", "900000123"),
        (";;;", "900000123", "900000123"),
        ("#,##0,,", "900000123", "900000123"),
        ("[$-F800]dd/mm/yyyy;@", "45413", "01/05/2024"),
        ('"ngày" d "tháng" m', "45413", "ngày 1 tháng 5"),
        (r"yyyy\-mm\-dd hh:mm:ss.000", "45413.5625", "2024-05-01 13:30:00"),
        ("h:mm AM/PM", "0.5625", "1:30 PM"),
        ("[h]:mm", "1.5", "36:00"),
        ("[hh]:mm", "0.25", "06:00"),
        ("[mm]:ss", "1.5", "1.5"),
        ("dd/mm/yyyy", "84912345678", "84912345678"),
    ],
)
def test_a_number_is_read_as_the_sheet_shows_it(code, stored, shown):
    assert formatter(code, datetime.datetime(1899, 12, 30))(stored) == shown


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("leading-zero.xlsx", {"text": "Chị Lan ở Huế", "SĐT": "0900000123"}),
        ("lastrow.xlsx", {"text": "Chị Lan ở Huế"}),
        ("note-beside-table.xlsx", {"id": "2", "text": "Anh Tám ở Vinh", "column_3": "x"}),
        ("strict.xlsx", {"text": "Chị Nguyễn Thị Hồng Nhung ở Đà Nẵng, gọi 0912345678."}),
        ("surrogate.xlsx", {"text": "Chị Nguyễn Thị Hồng Nhung ở Đà Nẵng 😀, gọi 0912345678."}),
        ("binary-text.parquet", {"text": "Chị Trần Thu Hà ở Cần Thơ"}),
    ],
)
def test_cells(name, expected):
    assert fields(CASES / name) == [expected]


@pytest.mark.parametrize(
    "options", [{}, {"epoch": openpyxl.utils.datetime.CALENDAR_MAC_1904}, {"iso_dates": True}]
)
def test_dates_however_the_workbook_stores_them(tmp_path, options):
    book = openpyxl.Workbook()
    for name, value in options.items():
        setattr(book, name, value)
    book.active.append(["text", "day", "time", "done"])
    book.active.append(["a", datetime.date(2024, 5, 1), datetime.time(9, 30), True])
    book.save(tmp_path / "a.xlsx")
    expected = {"text": "a", "day": "2024-05-01", "time": "9:30:00", "done": "TRUE"}
    assert fields(tmp_path / "a.xlsx") == [expected]


def test_a_formula_without_a_value_is_counted(caplog):
    assert fields(CASES / "nocache.xlsx") == [{"ten": "Lê Văn Tám", "text": ""}]
    assert "nocache.xlsx:2: a formula in this row has no stored value" in caplog.text


@pytest.mark.parametrize("name", ["hf-two", "hf-tags", "hf-oldlist"])
def test_tag_numbers_have_the_names_that_the_file_stores(name):
    assert gold(CASES / f"{name}.parquet") == [("Lê Tám", "PER"), ("Hà Nội", "LOC")]


def test_each_column_has_its_own_tag_names_also_after_predict(tagger, tmp_path):
    vnner.predict(CASES / "hf-two.parquet", tagger, output := tmp_path / "out.parquet")
    for path in (CASES / "hf-two.parquet", output):
        assert gold(path, tag_column="fine_ner_tags") == [("Lê Tám", "ARTIST"), ("Hà Nội", "CITY")]
    assert pq.read_table(output)["fine_ner_tags"].to_pylist() == [[0, 3, 4, 0, 1, 2]]


@pytest.mark.parametrize("name", ["types.parquet", "ns.parquet"])
def test_columns_keep_their_types_and_values(tagger, tmp_path, name):
    vnner.predict(CASES / name, tagger, tmp_path / "out.parquet")
    before, after = pq.read_table(CASES / name), pq.read_table(tmp_path / "out.parquet")
    for column in before.column_names:
        assert after[column].type == before[column].type
        assert column == "f" or after[column].equals(before[column])  # NaN equals nothing.


def test_nanoseconds_are_read_without_pandas():
    code = (
        "import sys, vnner; sys.modules['pandas'] = None; print(*vnner.read(sys.argv[1], 'input'))"
    )
    command = [sys.executable, "-X", "utf8", "-c", code, CASES / "ns.parquet"]
    assert b"Document(" in subprocess.run(command, capture_output=True, check=True).stdout


def test_files_and_records_of_different_types_share_one_parquet_file(files, tagger, tmp_path):
    pq.write_table(pa.table({"text": ["a"], "n": pa.array([1], pa.int8())}), tmp_path / "a.parquet")
    records = [{"text": "b", "n": 300, "l": []}, {"text": "c", "l": "x"}]
    paths = [tmp_path / "a.parquet", files.save("\n".join(map(json.dumps, records)), "b.jsonl")]
    vnner.predict(paths, tagger, tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (table["n"], table["l"]) == ([1, 300, None], [None, "[]", '"x"'])


def test_one_large_value_repeated_is_refused_as_a_bomb():
    with pytest.raises(DataError, match="200 times"):
        fields(CASES / "large-cells.parquet")
