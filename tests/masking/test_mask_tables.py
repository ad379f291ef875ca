"""A table comes back as it was, except for what is hidden."""

import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner

HARMLESS = st.text('xy"\\,\n\x1f{é😀 ', max_size=6)
NAMED = st.builds("{} Lan {}".format, HARMLESS, HARMLESS)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_numbers_hold_across_the_rows_of_a_table(masked, separator):
    rows = 'Sổ của Lan||\r\n\r\ntên|số|ghi chú\r\nHòa|900333444|"Hòa\nvà Lan"\r\nLan|7|\r\n'
    wanted = (
        "Sổ của [NAME_1]||\r\n\r\ntên|số|ghi chú\r\n"
        '[NAME_2]|[NUMBER_1]|"[NAME_2]\nvà [NAME_1]"\r\n[NAME_1]|7|\r\n'
    )
    assert masked("a.csv", rows.replace("|", separator)) == wanted.replace("|", separator)


def test_a_first_row_of_data_is_masked_and_lends_no_names(masked):
    assert masked("a.csv", "Lan,Huế\nHòa,Huế\n") == "[NAME_1],[PLACE_1]\n[NAME_2],[PLACE_1]\n"


@pytest.mark.parametrize("names", [["Ghi Chu", "ten"], ["3", "1"]])
def test_named_columns_alone_are_masked(masked, names):
    result = masked("a.csv", "tên,quê,ghi chú\nLan,Huế,ở Huế\n", text_fields=names)
    assert result == "tên,quê,ghi chú\n[NAME_1],Huế,ở [PLACE_1]\n"


@given(
    st.lists(st.tuples(HARMLESS, NAMED, HARMLESS), max_size=4),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(",;\t"),
)
def test_a_table_is_the_same_but_for_the_names(listed, tmp_path_factory, rows, quoting, separator):
    table = io.StringIO()
    csv.writer(table, quoting=quoting, delimiter=separator).writerows([("a", "b", "c"), *rows])
    (file := tmp_path_factory.mktemp("csv") / "a.csv").write_bytes(table.getvalue().encode())
    vnner.mask(file, listed, out := io.StringIO())
    assert out.getvalue() == table.getvalue().replace("Lan", "[NAME_1]")


def test_a_pattern_sees_a_cell_without_its_heading(tmp_path):
    (rules := tmp_path / "rules.csv").write_text("pattern,type\n^KH\\d+$,CODE\nmã,CODE\n", "utf-8")
    (file := tmp_path / "a.csv").write_text("mã,b\nKH1,x\n", "utf-8")
    vnner.mask(file, output=(out := io.StringIO()), rules=rules, types="CODE")
    assert out.getvalue() == "[CODE_1],b\n[CODE_2],x\n"


def test_a_recoded_table_is_marked_as_utf_8(masked):
    options = vnner.ReadOptions(encoding="windows-1258")
    result = masked("a.csv", "a,b\nHuê\u0301,1".encode("cp1258"), options=options)
    assert result == "\ufeffa,b\n[PLACE_1],1"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(path)
    return path


def test_a_sheet_without_the_named_column_is_masked_throughout(listed, tmp_path, caplog):
    file = workbook(tmp_path / "a.xlsx", a=[["tên", "quê"], ["Lan", "Huế"]], b=[["x"], ["Huế"]])
    vnner.mask(file, listed, output := tmp_path / "b.xlsx", text_fields="tên")
    rows = [list(sheet.values)[1:] for sheet in openpyxl.load_workbook(output)]
    assert rows == [[], [("[NAME_1]", "Huế")], [("[PLACE_1]",)]]
    assert "sheet 3 lacks" in caplog.text
    with pytest.raises(vnner.DataError, match="no column 'nmae'"):
        vnner.mask(file, listed, output, text_fields="nmae")


def test_a_sheet_as_csv_has_no_formula_and_no_error_has_its_title(listed, tmp_path):
    file = workbook(tmp_path / "a.xlsx", Lan=[["a;b"], ["=cmd Lan"], [-5]])
    vnner.mask(file, listed, out := io.StringIO())
    assert out.getvalue() == "\ufeffa;b\r\n'=cmd [NAME_1]\r\n-5\r\n"
    with pytest.raises(vnner.DataError) as error:
        vnner.mask(file, listed, out, text_fields="nmae")
    assert "Lan" not in str(error.value)


def test_a_workbook_comes_back_with_its_values_alone(listed, tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 5, 1)
    book.properties.creator = "Lan"
    book.active.append(["tên", "số", "ngày", "ghi chú"])
    book.active.append(["Lan", 900333444, day, "x"])
    book.active["D2"].value, book.active["D2"].data_type = "=1+1", "s"
    book.active["A2"].comment = openpyxl.comments.Comment("Lan", "Lan")
    book.create_sheet("Của Lan").append([7, "Huế"])
    book.save(tmp_path / "a.xlsx")
    vnner.mask(tmp_path / "a.xlsx", listed, output := tmp_path / "b.xlsx")
    first, second = openpyxl.load_workbook(output)
    assert list(first.values)[1] == ("[NAME_1]", "[NUMBER_1]", day, "=1+1")
    assert first["D2"].data_type == "s"
    assert list(second.values) == [(7, "[PLACE_1]")]
    with zipfile.ZipFile(output) as parts:
        assert not any(b"Lan" in parts.read(name) for name in parts.namelist())
