"""Text files, folders, file names, and where the output goes."""

import gzip
import io
import json
import zipfile
from pathlib import PureWindowsPath

import pytest

import vnner
from vnner.masking.file_names import relative_parts, rewrite_names


def test_a_text_file_is_one_document_and_keeps_its_lines(masked):
    text = "\ufeffLan ở Huế.\r\n\r\n  Gọi 0900 111 222\rNguyễn Văn An và LAN"
    assert masked("a.txt", text) == (
        "\ufeff[NAME_1] ở [PLACE_1].\r\n\r\n  Gọi [NUMBER_1]\r[NAME_2] và [NAME_1]"
    )


def test_numbers_hold_across_a_long_file(masked):
    filler = "một dòng không có gì cả\n" * 9000
    result = masked("a.txt", f"Lan\n{filler}Hòa gặp Lan\n", threads=2)
    assert result == f"[NAME_1]\n{filler}[NAME_2] gặp [NAME_1]\n"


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


def test_a_programs_own_keys_and_headings_are_not_taken_for_names(tmp_path):
    keys = ["participants", "messages", "sender_name", "timestamp_ms", "msgId", "lan"]
    (tmp_path / "a.json").write_text(record := json.dumps(dict.fromkeys(keys)), "utf-8")
    (tmp_path / "b.csv").write_text(heading := ",".join(keys), "utf-8")
    vnner.mask(tmp_path, output=(out := io.StringIO()))
    assert out.getvalue() == f"{record}\n{heading}"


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


def test_a_zip_gives_a_folder_of_its_shape_with_masked_names(listed, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("deep/Lan.txt", "Lan")
    vnner.mask(tmp_path / "a.zip", listed, out := tmp_path / "out")
    assert (out / "deep/[NAME_1].txt").read_text("utf-8") == "[NAME_1]"


def test_a_folder_gives_a_folder(listed, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/a.txt").write_text("Lan", "utf-8")
    (tmp_path / "in/deep/b.jsonl.gz").write_bytes(gzip.compress('{"a": "Hòa"}'.encode()))
    vnner.mask(tmp_path / "in", listed, out := tmp_path / "out")
    assert (out / "a.txt").read_text("utf-8") == "[NAME_1]"
    assert gzip.decompress((out / "deep/b.jsonl.gz").read_bytes()) == b'{"a": "[NAME_2]"}'
    with pytest.raises(vnner.DataError, match="new folder"):
        vnner.mask(tmp_path / "in", listed, tmp_path / "in")


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.jsonl", '{"a": "Huế"}\n{"a": Lan}', {}, r"a\.jsonl:2: this is not valid JSON"),
        ("a.json", '[{"a": "Lan\\q"}]', {}, "not valid JSON"),
        ("a.json", '[{"a": "Lan"}', {}, "no closing"),
        ("a.json", '{"Lan": ' * 20_000, {}, "nests too deeply"),
        ("a.jsonl", '{"Lan": "Lan"}', {"text_fields": "nmae"}, "no key 'nmae'"),
        ("a.jsonl", '{"a": "Lan"}', {"hide_fields": "nmae"}, "no key 'nmae'"),
        ("a.html", "<table><tr><td>Lan", {"hide_fields": "nmae"}, "no column 'nmae'"),
        ("a.csv", "Lan,Huế\n", {"text_fields": "3"}, "no column '3'"),
        ("a.txt", "Lan ở nhà\n", {"text_fields": "a"}, "no use here"),
        ("a.conll", "Lan B-PER\nở O\n", {}, "a tag after each word"),
    ],
)
def test_no_error_quotes_the_file_or_leaves_an_output(
    masked, tmp_path, name, content, options, cause
):
    with pytest.raises(vnner.VnnerError, match=cause) as error:
        masked(name, content, **options)
    assert "Lan" not in str(error.value)
    assert [file.name for file in tmp_path.iterdir()] == [name]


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


def test_a_folder_goes_on_past_files_that_cannot_be_read(listed, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.json").write_text('{"a": "Lan"}\n{"a": Lan}', "utf-8")
    (folder / "b.txt").write_text("ở Huế", "utf-8")
    (folder / "c.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(vnner.DataError, match=r"(?s)2 files.*a\.json:2.*c\.png"):
        vnner.mask(folder, listed, out := tmp_path / "out")
    assert [(file.name, file.read_text("utf-8")) for file in out.iterdir()] == [
        ("b.txt", "ở [PLACE_1]")
    ]
    with pytest.raises(vnner.DataError, match="2 files"):
        vnner.mask([folder / "a.json", folder / "c.png"], listed, tmp_path / "none")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_names_in_a_zip_become_distinct_names_that_windows_allows(listed, tmp_path):
    names = {
        "con.txt": "_con.txt",
        "Hỏi: ai?.txt": "Hỏi_ ai_.txt",
        "aux/cuối./x.txt": "_aux/cuối_/x.txt",
        "Của Lan/LAN.txt": "Của [NAME_1]/[NAME_1].txt",
        "Của Lan/Lan.txt": "Của [NAME_1]/[NAME_1] (2).txt",
    }
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for number, name in enumerate(names):
            archive.writestr(name, str(number))
    vnner.mask(tmp_path / "a.zip", listed, out := tmp_path / "out")
    assert [(out / name).read_text("utf-8") for name in names.values()] == list("01234")


def test_an_entry_of_a_zip_cannot_lead_out_of_the_output(listed, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../../x.txt", "x")
    vnner.mask(tmp_path / "a.zip", listed, out := tmp_path / "out")
    assert [path.name for path in out.rglob("*")] == ["x.txt"]


def test_files_on_two_drives_get_a_folder_for_each(listed):
    files = [PureWindowsPath("C:/a/x.txt"), PureWindowsPath("D:/x.txt")]
    names = rewrite_names(relative_parts(files, []), vnner.Masker(listed))
    assert [name.parts for name in names] == [("C__", "a", "x.txt"), ("D__", "x.txt")]


def test_the_parts_of_a_file_name_get_their_own_placeholders(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "Thuê nhà_LuongDucThinh_0900000123.txt").write_text("Ông Lương Đức Thịnh.", "utf-8")
    vnner.mask(folder, output=tmp_path / "out")
    assert [each.name for each in (tmp_path / "out").iterdir()] == [
        "Thuê nhà_[PER_1]_[PHONE_1].txt"
    ]
