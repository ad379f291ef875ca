"""Each kind of file comes back as it was, but for what is hidden."""

import csv
import datetime
import gzip
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner


@pytest.fixture
def masked(listed, tmp_path):
    def run(name, content, **options):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        vnner.mask(file, listed, output := tmp_path / f"out-{name}", **options)
        return output.read_bytes().decode()

    return run


def test_a_text_file_is_one_document_and_keeps_its_lines(masked):
    text = "\ufeffLan ở Huế.\r\n\r\n  Gọi 0900 111 222\rNguyễn Văn An và LAN"
    assert masked("a.txt", text) == (
        "\ufeff[NAME_1] ở [PLACE_1].\r\n\r\n  Gọi [NUMBER_1]\r[NAME_2] và [NAME_1]"
    )


def test_numbers_hold_across_a_long_file(masked):
    filler = "một dòng không có gì cả\n" * 9000
    result = masked("a.txt", f"Lan\n{filler}Hòa gặp Lan\n", threads=2)
    assert result == f"[NAME_1]\n{filler}[NAME_2] gặp [NAME_1]\n"


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_each_row_of_a_table_is_a_document(masked, separator):
    rows = 'Sổ của Lan||\r\n\r\ntên|số|ghi chú\r\nHòa|900333444|"Hòa\nvà Lan"\r\nLan|7|\r\n'
    wanted = (
        "Sổ của [NAME_1]||\r\n\r\ntên|số|ghi chú\r\n"
        '[NAME_1]|[NUMBER_1]|"[NAME_1]\nvà [NAME_2]"\r\n[NAME_1]|7|\r\n'
    )
    assert masked("a.csv", rows.replace("|", separator)) == wanted.replace("|", separator)


def test_a_first_row_of_data_is_masked_and_lends_no_names(masked):
    assert masked("a.csv", "Lan,Huế\nHòa,Huế\n") == "[NAME_1],[PLACE_1]\n" * 2


@pytest.mark.parametrize("names", [["Ghi Chu", "ten"], ["3", "1"]])
def test_named_columns_alone_are_masked(masked, names):
    result = masked("a.csv", "tên,quê,ghi chú\nLan,Huế,ở Huế\n", text_fields=names)
    assert result == "tên,quê,ghi chú\n[NAME_1],Huế,ở [PLACE_1]\n"


def test_json_keeps_its_layout_and_hides_keys_and_numbers(masked):
    content = (
        '[\n {"a" : "L\\u0061n ở Hu\\u1ebf", "n": [1.50, 900333444, null], "Lan": true},\n "Hòa"]'
    )
    assert masked("a.json", content) == (
        '[\n {"a" : "[NAME_1] ở [PLACE_1]", "n": [1.50, "[NUMBER_1]", null], '
        '"[NAME_1]": true},\n "[NAME_1]"]'
    )


def test_a_sentence_in_tokens_is_read_as_one(masked):
    result = masked("a.jsonl", '{"tokens": ["gặp", "Nguyễn", "Văn", "An"], "x": ["Văn"]}\n')
    assert json.loads(result) == {"tokens": ["gặp", *["[NAME_1]"] * 3], "x": ["Văn"]}


def test_named_keys_alone_are_masked(masked):
    record = {"id": "Lan", "user": {"name": "Lan", "town": "Huế"}, "notes": [{"x": "Hòa"}]}
    result = masked("a.jsonl", json.dumps(record), text_fields=["user.name", "notes"])
    user = {"name": "[NAME_1]", "town": "Huế"}
    assert json.loads(result) == {"id": "Lan", "user": user, "notes": [{"x": "[NAME_2]"}]}


def test_a_string_may_span_the_chunks_of_a_file(masked):
    text = 'nói "vậy" \\ ' * 30_000
    result = masked("a.json", json.dumps({"a": text + "Lan", "b": "Huế"}, ensure_ascii=False))
    assert json.loads(result) == {"a": text + "[NAME_1]", "b": "[PLACE_1]"}


HARMLESS = st.text('xy"\\,\n\x1f{é😀 ', max_size=6)
NAMED = st.builds("{} Lan {}".format, HARMLESS, HARMLESS)
VALUES = st.recursive(
    HARMLESS | st.none() | st.booleans() | st.integers(-99, 99) | NAMED,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(HARMLESS, inner, max_size=3),
)


@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_json_is_the_same_but_for_the_names(listed, tmp_path_factory, value, indent, ascii):
    content = json.dumps(value, indent=indent, ensure_ascii=ascii)
    (file := tmp_path_factory.mktemp("json") / "a.json").write_text(content, "utf-8")
    vnner.mask(file, listed, out := io.StringIO())
    assert out.getvalue() == content.replace("Lan", "[NAME_1]")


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


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("a.tsv", 'a\tb\n"ok" nhé\tLan 5"', ()),
        ("a.csv", 'a, "b"\n , "x, Lan"\r\n', ()),
        ("a.csv", "text\nchào, em là Lan\nừ, vâng\n", "text"),
        ("a.csv", "chào, em là Lan\nừ, vâng\nừ\n", "1"),
        ("a.csv", "số,ghi chú,quê\n1,chào, Lan,x\n2,ừ,Huế\n", "ghi chú"),
        ("a.csv", "Danh sách, tháng 5\nsố;tên\n1;Lan\n", "2"),
        ("a.csv", "Khách,\nsố,Khách\n1,Lan\n", "Khách"),
        ("a.csv", "số,tên\n1,Lan\n", ""),
        ("a.json", '{"users": {"Lan": 1}, "Huế": 2}', "users"),
        ("a.json", '{"a": "\\/ \\u003c ở\\nLan \\ud83d"}', ()),
        ("a.json", "", ()),
        ("a.csv", "\n", "a"),
    ],
)
def test_odd_files_change_in_their_names_alone(masked, name, content, names):
    assert masked(name, content, text_fields=names) == content.replace("Lan", "[NAME_1]")


def test_an_export_of_facebook_is_read_through_its_wrong_encoding(masked):
    def exported(text):
        return json.dumps({"messages": [{"content": text.encode().decode("latin-1")}]})

    result = masked("a.json", exported("😀 Nguyễn Văn An ở Huế nhé"))
    assert result == exported("😀 [NAME_1] ở [PLACE_1] nhé")


def test_a_programs_own_keys_and_headings_are_not_taken_for_names(tmp_path):
    keys = ["participants", "messages", "sender_name", "timestamp_ms", "msgId", "lan"]
    (tmp_path / "a.json").write_text(record := json.dumps(dict.fromkeys(keys)), "utf-8")
    (tmp_path / "b.csv").write_text(heading := ",".join(keys), "utf-8")
    vnner.mask(tmp_path, output=(out := io.StringIO()))
    assert out.getvalue() == f"{record}\n{heading}"


def test_a_pattern_sees_a_cell_without_its_heading(tmp_path):
    (rules := tmp_path / "rules.csv").write_text("pattern,type\n^KH\\d+$,CODE\nmã,CODE\n", "utf-8")
    (file := tmp_path / "a.csv").write_text("mã,b\nKH1,x\n", "utf-8")
    vnner.mask(file, output=(out := io.StringIO()), rules=rules, types="CODE")
    assert out.getvalue() == "[CODE_1],b\n[CODE_1],x\n"


@pytest.mark.parametrize(("name", "row"), [("a.csv", "{},1\n"), ("a.jsonl", '{{"a": "{}"}}\n')])
def test_whole_makes_all_records_one_document(masked, name, row):
    def rows(*names):
        return "".join(map(row.format, names))

    content, whole = rows("Lan", "Hòa", "Lan"), vnner.ReadOptions(whole=True)
    assert masked(name, content) == rows(*["[NAME_1]"] * 3)
    assert masked(name, content, options=whole) == rows("[NAME_1]", "[NAME_2]", "[NAME_1]")


def test_a_recoded_table_is_marked_as_utf_8(masked):
    options = vnner.ReadOptions(encoding="windows-1258")
    result = masked("a.csv", "a,b\nHuê\u0301,1".encode("cp1258"), options=options)
    assert result == "\ufeffa,b\n[PLACE_1],1"


@pytest.mark.parametrize(
    ("name", "start", "line", "end"),
    [("a.txt", "", "x y z\n", ""), ("a.json", '{"a": [', '"x y z",', '"x"]}')],
)
def test_progress_is_told_through_one_long_document(tmp_path, name, start, line, end):
    (file := tmp_path / name).write_text(start + line * 50_000 + end, "utf-8")
    shares = []
    vnner.mask(file, output=io.StringIO(), progress=shares.append)
    assert shares == sorted(shares)
    assert any(0.3 < share < 0.7 for share in shares)
    assert shares[-1] == 1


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


def test_a_zip_gives_a_folder_of_its_shape_and_a_warning_of_names(listed, tmp_path, caplog):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("deep/Lan.txt", "Lan")
    vnner.mask(tmp_path / "a.zip", listed, out := tmp_path / "out")
    assert (out / "deep/Lan.txt").read_text("utf-8") == "[NAME_1]"
    assert "1 may hold an entity" in caplog.text
    assert "Lan" not in caplog.text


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


def test_a_folder_gives_a_folder(listed, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/a.txt").write_text("Lan", "utf-8")
    (tmp_path / "in/deep/b.jsonl.gz").write_bytes(gzip.compress('{"a": "Hòa"}'.encode()))
    vnner.mask(tmp_path / "in", listed, out := tmp_path / "out")
    assert (out / "a.txt").read_text("utf-8") == "[NAME_1]"
    assert gzip.decompress((out / "deep/b.jsonl.gz").read_bytes()) == b'{"a": "[NAME_1]"}'
    with pytest.raises(vnner.DataError, match="new folder"):
        vnner.mask(tmp_path / "in", listed, tmp_path / "in")


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.jsonl", '{"a": "Huế"}\n{"a": Lan}', {}, r"a\.jsonl:2: this is not valid JSON"),
        ("a.json", '[{"a": "Lan\\q"}]', {}, "not valid JSON"),
        ("a.json", '[{"a": "Lan"}', {}, "cut short"),
        ("a.json", '{"Lan": ' * 201, {}, "nests too deeply"),
        ("a.jsonl", '{"Lan": "Lan"}', {"text_fields": "nmae"}, "no key 'nmae'"),
        ("a.csv", "Lan,Huế\n", {"text_fields": "3"}, "no column '3'"),
        ("a.csv", 'a,b\n"Lan"x,1\n', {}, r"a\.csv:2: a quotation mark"),
        ("a.txt", "Lan ở nhà\n", {"text_fields": "a"}, "no use here"),
        ("a.conll", "Lan B-PER\nở O\n", {}, "a word on each line"),
    ],
)
def test_no_error_quotes_the_file_or_leaves_an_output(
    masked, tmp_path, name, content, options, cause
):
    with pytest.raises(vnner.VnnerError, match=cause) as error:
        masked(name, content, **options)
    assert "Lan" not in str(error.value)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_misspelt_key_lets_nothing_out(listed, tmp_path):
    (file := tmp_path / "a.jsonl").write_text('{"name": "Lan"}\n' * 20_000, "utf-8")
    with pytest.raises(vnner.DataError):
        vnner.mask(file, listed, out := io.StringIO(), text_fields="nmae")
    assert out.getvalue() == ""


def test_the_output_is_neither_the_input_nor_of_another_format(listed, tmp_path):
    (file := tmp_path / "a.csv").write_text("a,b\nLan,1\n", "utf-8")
    with pytest.raises(vnner.DataError, match="also an input"):
        vnner.mask(file, listed, file)
    with pytest.raises(vnner.UsageError, match=r"Name the output \.csv"):
        vnner.mask(file, listed, tmp_path / "b.json")


def test_files_may_be_what_glob_gives(listed, tmp_path):
    (tmp_path / "a.txt").write_text("ở Huế\n", "utf-8")
    vnner.mask(tmp_path.glob("*.txt"), listed, tmp_path / "masked.out")
    assert (tmp_path / "masked.out").read_text("utf-8") == "ở [PLACE_1]\n"
