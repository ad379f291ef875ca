"""A workbook keeps its look, and no part of it keeps a name."""

import datetime
import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, NamedStyle, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table, TableStyleInfo

import vnner

CASES = Path(__file__).parents[1] / "formats" / "cases"
DAY = datetime.datetime(2024, 5, 1)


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


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A workbook with the name Lan in every place that can hold one."""
    book = openpyxl.Workbook()
    sheet, red = book.active, PatternFill("solid", "FF0000", "FF0000")
    sheet.title = "Danh sách"
    sheet.append(["tên", "số", "ngày", "ghi chú", "mật"])
    sheet.append(["Lan", 900333444, DAY, "<a & b>_x000D_", "Lan"])
    sheet.append([CellRichText("La", TextBlock(InlineFont(b=True), "n")), 7, '="Lan"', "x", "y"])
    sheet["A1"].font, sheet["A1"].fill, sheet.freeze_panes = Font(bold=True), red, "A2"
    sheet.column_dimensions["A"].width, sheet.column_dimensions["E"].hidden = 30, True
    sheet.row_dimensions[3].hidden, sheet.print_area = True, "A1:E3"
    sheet.merge_cells("A5:C5")
    sheet["A2"].comment, sheet["D2"].hyperlink = Comment("Lan", "Lan"), "mailto:Lan@vidu.example"
    sheet["B3"].style, sheet["B3"].number_format = NamedStyle("Lan"), '"Lan "0'
    sheet.oddHeader.center.text = sheet.sheet_properties.codeName = "Lan"
    sheet.add_data_validation(DataValidation("list", '"Lan"', sqref="A2"))
    sheet.conditional_formatting.add("A2:A3", CellIsRule("equal", ['"Lan"'], fill=red))
    sheet.conditional_formatting.add("B2:B3", CellIsRule("lessThan", ["10"], fill=red))
    style = TableStyleInfo("TableStyleMedium2", showRowStripes=True)
    sheet.add_table(Table(displayName="Lan", ref="A1:E3", comment="Lan", tableStyleInfo=style))
    hidden = book.create_sheet("Của Lan")
    hidden.append(["Lan", "Huế"])
    hidden.append([1, 2])
    hidden.sheet_state, hidden.print_area = "veryHidden", "A1:B1"
    hidden.add_table(Table(displayName="Other", ref="A1:B2"))
    filtered = book.create_sheet("Lọc")
    filtered.auto_filter.ref = "A1:A2"
    filtered.auto_filter.add_filter_column(0, ["Lan"])
    for place in (sheet, book.create_chartsheet()):
        (chart := BarChart()).title = "Lan"
        chart.add_data(Reference(sheet, 2, 1, 2, 3))
        place.add_chart(chart)
    book.defined_names["Lan"] = DefinedName("Lan", attr_text='"Lan"')
    book.properties.creator = "Lan"
    book.save(path := tmp_path_factory.mktemp("planted") / "a.xlsx")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/pivotCache/pivotCacheRecords1.xml", "<r>Lan</r>")
        archive.comment = b"Lan"
    return path


@pytest.fixture(scope="module")
def masked_book(planted, listed):
    vnner.mask(planted, listed, output := planted.with_name("b.xlsx"))
    return output


def test_no_byte_of_a_name_is_left(masked_book):
    with zipfile.ZipFile(masked_book) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
        assert not archive.comment
    for planted in (b"Lan", b">La<", b"900333444", "Huế".encode(), b"Hu&#"):
        assert [name for name, data in parts.items() if planted in data] == []


def test_the_look_and_the_other_values_stay(masked_book):
    book = openpyxl.load_workbook(masked_book)
    sheet, hidden = book.worksheets[:2]
    assert list(sheet.values)[1][:3] == ("[NAME_1]", "[NUMBER_1]", DAY)
    assert sheet["D2"].value == "<a & b>_x000D_"
    assert (sheet["A1"].font.bold, sheet["A1"].fill.fgColor.rgb) == (True, "00FF0000")
    assert (sheet.column_dimensions["A"].width, sheet.freeze_panes) == (30, "A2")
    assert str(sheet.merged_cells) == "A5:C5"
    assert [str(each.sqref) for each in sheet.conditional_formatting] == ["B2:B3"]
    assert [each.tableStyleInfo.name for each in sheet.tables.values()] == ["TableStyleMedium2"]
    assert sheet.column_dimensions["E"].hidden and sheet.row_dimensions[3].hidden
    assert (hidden.title, hidden.sheet_state) == ("Của NAME_1", "veryHidden")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_it(masked_book, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", masked_book]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").worksheets[0]["A2"].value == "[NAME_1]"


def test_as_csv_nothing_hidden_comes_out(planted, listed, caplog):
    vnner.mask(planted, listed, out := io.StringIO())
    assert [line.split(",")[0] for line in out.getvalue().split("\r\n")] == [
        "\ufefftên",
        "[NAME_1]",
        "",
    ]
    assert "mật" not in out.getvalue()
    assert "hidden cells" in caplog.text


@pytest.mark.parametrize("name", ["strict.xlsx", "surrogate.xlsx"])
def test_an_unusual_workbook_comes_back_whole(tmp_path, name):
    vnner.mask(CASES / name, output=tmp_path / name)
    [before], [after] = (vnner.read(folder / name, "input") for folder in (CASES, tmp_path))
    expected = before.text.replace("Nguyễn Thị Hồng Nhung", "[PER_1]").replace("Đà Nẵng", "[LOC_1]")
    assert after.text == expected.replace("0912345678", "[PHONE_1]")


def test_a_cell_that_grows_too_long_is_never_cut(listed, tmp_path):
    file = workbook(tmp_path / "a.xlsx", a=[["x", "y"], [text := "Lan đi. " * 4000]])
    with pytest.raises(vnner.DataError, match=r"a\.xlsx:2: .*too long for Excel.*NAME\.csv"):
        vnner.mask(file, listed, tmp_path / "b.xlsx")
    vnner.mask(file, listed, output := tmp_path / "b.csv")
    assert text.replace("Lan", "[NAME_1]") in output.read_text("utf-8")


def test_unmask_restores_each_title_that_no_formula_needs(listed, tmp_path):
    file = workbook(tmp_path / "a.xlsx", **{"Của Lan": [["Lan ơi!"]], "Ở Huế": [["x"]]})
    vnner.mask(file, listed, masked := tmp_path / "b.xlsx", key=(key := tmp_path / "key.csv"))
    book = openpyxl.load_workbook(masked)
    book["Sheet"]["A1"] = "='Ở PLACE_1'!A1"
    book.save(masked)
    vnner.unmask(masked, key=key, output=(restored := tmp_path / "c.xlsx"))
    assert openpyxl.load_workbook(restored).sheetnames == ["Sheet", "Của Lan", "Ở PLACE_1"]


def test_a_name_under_a_merged_heading_is_one_person_and_comes_back_in_its_cells(tmp_path):
    rows = [("Họ và tên", None, "Tuổi"), ("Lê Văn", "An", 35), ("Trần Thị", "An", 28)]
    file, key = workbook(tmp_path / "a.xlsx", a=rows), tmp_path / "key.csv"
    vnner.mask(file, output=(masked := tmp_path / "b.xlsx"), key=key)
    book = openpyxl.load_workbook(masked)
    assert list(book["a"].values)[1:] == [("[PER_1]", "[PER_1]", 35), ("[PER_2]", "[PER_2]", 28)]
    book.save(masked)  # Both cells of a name now refer to one shared string.
    vnner.unmask(masked, key=key, output=(restored := tmp_path / "c.xlsx"))
    assert list(openpyxl.load_workbook(restored)["a"].values) == rows


def test_unmask_restores_the_text_and_keeps_a_new_formula(listed, tmp_path):
    file, key = workbook(tmp_path / "a.xlsx", a=[["tên"], ["Lan & Hoà"]]), tmp_path / "key.csv"
    vnner.mask(file, listed, masked := tmp_path / "b.xlsx", key=key)
    book = openpyxl.load_workbook(masked)
    book["a"]["A3"] = "=1+1"
    book.save(masked)
    vnner.unmask(masked, key=key, output=(restored := tmp_path / "c.xlsx"))
    assert list(openpyxl.load_workbook(restored)["a"].values) == [
        ("tên",),
        ("Lan & Hoà",),
        ("=1+1",),
    ]


def test_a_sheet_without_the_named_column_is_masked_throughout(listed, tmp_path, caplog):
    file = workbook(tmp_path / "a.xlsx", a=[["tên", "quê"], ["Lan", "Huế"]], b=[["x"], ["Huế"]])
    vnner.mask(file, listed, output := tmp_path / "b.xlsx", text_fields="tên")
    rows = [list(sheet.values)[1:] for sheet in openpyxl.load_workbook(output)]
    assert rows == [[], [("[NAME_1]", "Huế")], [("[PLACE_1]",)]]
    assert "lacks a column of --text-field" in caplog.text
    with pytest.raises(vnner.DataError, match="no column 'nmae'"):
        vnner.mask(file, listed, output, text_fields="nmae")


def test_a_sheet_as_csv_has_no_formula_and_no_error_has_its_title(listed, tmp_path):
    file = workbook(tmp_path / "a.xlsx", Lan=[["a;b"], ["=cmd Lan"], [-5]])
    vnner.mask(file, listed, out := io.StringIO())
    assert out.getvalue() == "\ufeffa;b\r\n'=cmd [NAME_1]\r\n-5\r\n"
    with pytest.raises(vnner.DataError) as error:
        vnner.mask(file, listed, out, text_fields="nmae")
    assert "Lan" not in str(error.value)
