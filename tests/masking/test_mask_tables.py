"""A table comes back as it was, except for what is hidden."""

import csv
import datetime
import io
import json
import re
from itertools import zip_longest

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner

HARMLESS = st.text('xy"\\,\n\x1f{é😀 ', max_size=6)
NAMED = st.builds("{} gặp Lan {}".format, HARMLESS, HARMLESS)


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
    (file := tmp_path / "a.csv").write_bytes("mã,b\nKH1,x\n".encode())
    vnner.mask(file, output=(out := io.StringIO()), rules=rules, types="CODE")
    assert out.getvalue() == "[CODE_1],b\n[CODE_2],x\n"


def test_a_recoded_table_is_marked_as_utf_8(masked):
    options = vnner.ReadOptions(encoding="windows-1258")
    result = masked("a.csv", "a,b\nHuê\u0301,1".encode("cp1258"), options=options)
    assert result == "\ufeffa,b\n[PLACE_1],1"


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("a.tsv", 'a\tb\n"ok" nhé\tLan 5"', ()),
        ("a.csv", 'a, "b"\n , "x, Lan"\r\n', ()),
        ("a.csv", "text\nchào, em là Lan\nừ, vâng\n", "text"),
        ("a.csv", "chào, em là Lan\nừ, vâng\nừ\n", "1"),
        ("a.csv", "số,ghi chú,quê\n1,chào, Lan,x\n2,ừ,Vinh\n", "ghi chú"),
        ("a.csv", "Khách,\nsố,Khách\n1,Lan\n", "Khách"),
    ],
)
def test_a_stray_separator_or_a_title_does_not_spare_a_name(masked, name, content, names):
    assert masked(name, content, text_fields=names) == content.replace("Lan", "[NAME_1]")


@pytest.fixture(scope="module")
def general():
    return vnner.load(threads=1)


@pytest.fixture
def columns(general, tmp_path):
    """Masks a CSV text with the bundled model, and returns the columns of the result."""

    def run(content, **options):
        (file := tmp_path / "a.csv").write_text(content, "utf-8")
        vnner.mask(file, general, out := io.StringIO(), **options)
        return [list(each) for each in zip_longest(*csv.reader(io.StringIO(out.getvalue())))]

    return run


def hidden(column):
    return [bool(re.fullmatch(r"\[[A-Z]+_\d+\]", cell)) for cell in column]


STAFF = """STT,Họ và Tên,Tên,Giới Tính,Tuổi,Lương,Thành Tiền,SĐT Mẹ,CCCD,Trạng Thái
1,Lê Thị Mận,Được,Nữ,35,15000000,12345678,912000123,001190000001,Đang học
2,Trần Văn Sinh,Sinh,Nam,52,9500000,7654321,912000124,001190000002,Đang học
3,Đỗ Hải Nam,Nam,Nam,47,112000000,990011,912000125,001190000003,Đang học
4,Lê Thị Mận,Vui,Nữ,28,8000000,1200300,912000126,001190000004,Đang học
"""


def test_each_column_gets_one_verdict_and_keeps_its_heading(columns):
    before, after = list(zip(*csv.reader(io.StringIO(STAFF)), strict=True)), columns(STAFF)
    for old, new in zip(before, after, strict=True):
        if old[0] in ("Họ và Tên", "Tên", "SĐT Mẹ", "CCCD"):
            assert (new[0], hidden(new[1:])) == (old[0], [True] * 4)
        else:
            assert new == list(old)
    assert after[1][1] == after[1][4]
    assert len(set(after[1][1:])) == 3
    assert {cell[:4] for cell in after[8][1:]} == {"[ID_"}


def test_fields_overrule_the_verdicts(columns):
    after = columns(STAFF, keep_fields="ho va ten", hide_fields=["Tuổi", "10"])
    assert after[1][1] == "Lê Thị Mận"
    assert hidden(after[4]) == hidden(after[9]) == [False, True, True, True, True]
    with pytest.raises(vnner.DataError, match="no column 'Tuoii'"):
        columns(STAFF, hide_fields="Tuoii")


def test_a_category_stays_though_it_is_also_a_name(columns):
    after = columns("Tên,Dân tộc,DT (m2)\nThái,Thái,45\nMai,Kinh,120\n")
    assert after == [
        ["Tên", "[PER_1]", "[PER_2]"],
        ["Dân tộc", "Thái", "Kinh"],
        ["DT (m2)", "45", "120"],
    ]


def test_names_that_look_like_headings_do_not_start_a_table(columns):
    after = columns("Họ,Tên\nHồ,Phương\nDuong,Huyen\nLương,Quân\nLê,Được\n")
    assert [hidden(column[1:]) for column in after] == [[True] * 4] * 2


def test_totals_stay_and_signatures_are_read_as_prose(columns):
    content = (
        "STT,Họ tên,Chức vụ,Lương,Ghi chú\n1,Lê Văn Tám,Bảo Vệ,9000000,\n"
        "2,Vũ Thị Hoa,Thu Hà,8000000,\n"
        ",Tổng cộng,,1234567890,\n,,,,\n,Người lập biểu,Giám đốc,,\n,Đinh Thị Vui,Tuấn,,\n"
    )
    _, names, posts, salaries, _ = columns(content)
    assert hidden(names) == [False, True, True, False, False, False, True]
    assert hidden(posts) == [False, False, True, False, False, False, True]
    assert not any(hidden(salaries))


def test_sums_are_hidden_when_asked_for_by_name(columns):
    after = columns(STAFF, types="PER,MONEY")
    assert (after[0][1], after[4][1], after[5][1], after[6][1]) == (
        "1",
        "35",
        "[MONEY_1]",
        "[MONEY_2]",
    )


def test_a_rule_overrules_a_column_that_would_stay(columns, tmp_path):
    (rules := tmp_path / "rules.csv").write_text("phrase,type\n4217,CODE\nKinh,GROUP\n", "utf-8")
    after = columns("Phòng,Dân tộc\n4217,Kinh\n12,Tày\n13,Thái\n", rules=rules)
    assert [column[1:] for column in after] == [
        ["[CODE_1]", "12", "13"],
        ["[GROUP_1]", "Tày", "Thái"],
    ]


HEADINGS = st.sampled_from(["Họ tên", "Tuổi", "Chức vụ", "SĐT", "word", "Lan", "", "Giới tính"])
VALUES = st.sampled_from(["Lê Văn Tám", "Vui", "Nữ", "35", "0900000123", "", "x", 'ở "Huế", đó'])


@given(
    st.lists(HEADINGS, min_size=2, max_size=4), st.lists(st.lists(VALUES, max_size=4), max_size=5)
)
def test_unmask_gives_any_table_back(general, tmp_path_factory, headings, rows):
    folder, table = tmp_path_factory.mktemp("back"), io.StringIO()
    csv.writer(table).writerows([headings, *rows])
    (folder / "a.csv").write_bytes(table.getvalue().encode())
    vnner.mask(folder / "a.csv", general, folder / "b.csv", key=folder / "key.csv")
    assert not re.search("Tám|0900", (folder / "b.csv").read_text("utf-8"))
    vnner.unmask(folder / "b.csv", out := io.StringIO(), key=folder / "key.csv")
    assert out.getvalue() == table.getvalue()


def test_a_programs_headings_stay_and_values_that_are_headings_start_no_table(columns):
    after = columns("Time_post,addr_city,cap,loai,ten\nx,x,x,x,Mai\n,,quận,phường,Được\n")
    assert [column[0] for column in after] == ["Time_post", "addr_city", "cap", "loai", "ten"]
    assert hidden(after[4]) == [False, True, True]


def test_a_verdict_respects_the_types(columns):
    after = columns(STAFF, types="PER")
    assert (after[7][1], after[8][1], after[1][1][:5]) == ("912000123", "001190000001", "[PER_")


def test_a_cell_that_does_not_fit_its_column_is_read_as_prose(columns):
    [ages, names] = columns(
        "Tuổi,Họ tên\n35,Lê Văn Tám\n52,Tổng cộng\n41,Lê Văn Tám (đã nghỉ)\n0912000123,Vũ Thị Hoa\n"
    )
    assert ages == ["Tuổi", "35", "52", "41", "[PHONE_1]"]
    assert names == ["Họ tên", "[PER_1]", "Tổng cộng", "[PER_1] (đã nghỉ)", "[PER_2]"]


@pytest.mark.parametrize(
    "content",
    [
        "Ngày,Lan,Điểm của Hùng\n1,x,7\n",
        "nguyen_van_an,tran_thi_binh\nx,y\n",
        "Lan,35\nHùng,52\n",
        "word,tag\nChị,O\nTrần,B-PER\nThu,I-PER\nLan,I-PER\ngọi,O\n0900,O\n000,O\n123,O\n",
        "Họ tên,Được\nĐiện thoại,0900000123\nTuổi,35\n",
        "Họ tên,Được,Năm sinh,2000\nQuê quán,Huế,Điện thoại,912345123\n",
        "Được,Kế toán\nThơm,Kho\nVui,Kho\n",
        "Họ và tên,,Tuổi\nLê Văn,Được,35\nTrần Thị,Vui,40\n",
        "Tên,Điểm TB\nLương,9\nĐược,8\n",
        "hoTen,namSinh,matKhau\nĐược,2000,binhminh\n",
        "Họ tên,lat,lng\nLê Văn Tám,21.000511,105.81230\n",
        "Họ tên,Ngày sinh,,\n,Ngày,Tháng,Năm\nLê Văn Tám,1,2,2000\n",
    ],
)
def test_no_name_is_left_in_a_heading_a_form_or_a_column_of_words(columns, content):
    assert not re.search("Lan|Hùng|nguyen|binh|Trần|Thu|Được|000|123", str(columns(content)))


@pytest.mark.parametrize(
    "content",
    [
        "Họ đệm,Tên\nLê Văn,An\nTrần Thị,An\n",
        "Họ,Tên đệm,Tên\nLê,Văn,An\nTrần,Thị Thu,An\n",
        "Họ đệm (*),Tên HS\nLê Văn,Được\nTrần Thị,Vui\n",
        "Họ và tên đệm,TÊN\nLê Văn,An\nLê Văn,Bình\n",
        "Last name,First name\nLê Văn,An\nTrần Thị,An\n",
        "first_name,middle_name,last_name\nAn,Văn,Lê\nAn,Thị Thu,Trần\n",
    ],
)
def test_a_name_over_several_columns_is_one_person_and_comes_back(columns, tmp_path, content):
    after = columns(content, key=(key := tmp_path / "key.csv"))
    assert {tuple(column[1:]) for column in after} == {("[PER_1]", "[PER_2]")}
    (file := tmp_path / "b.csv").write_text(
        "".join(",".join(r) + "\n" for r in zip(*after, strict=True)), "utf-8"
    )
    vnner.unmask(file, out := io.StringIO(), key=key)
    assert out.getvalue().splitlines() == content.splitlines()


def test_a_name_that_is_cut_elsewhere_comes_back_in_its_own_cells(general, tmp_path):
    (file := tmp_path / "a.csv").write_bytes(content := b"First name,Last name\nMary Jane,Smith\n")
    vnner.mask(file, general, masked := tmp_path / "b.csv", key=(key := tmp_path / "key.csv"))
    assert not re.search("Mary|Jane|Smith", masked.read_text("utf-8"))
    vnner.unmask(masked, key=key, output=(restored := tmp_path / "c.csv"))
    assert restored.read_bytes() == content


def test_a_given_name_beside_a_full_name_is_not_part_of_it(columns, tmp_path):
    columns("Họ và tên,Tên\nLê Văn An,An\n", key=tmp_path / "key.csv")
    assert "An An" not in (tmp_path / "key.csv").read_text("utf-8")


@pytest.mark.parametrize("types", [None, "personal"])
def test_a_year_of_birth_is_hidden_under_a_heading_of_two_rows(columns, types):
    content = "Họ tên,Năm sinh,,Tuổi\n,Nam,Nữ,\nLê Văn Tám,90,,35\nVũ Thị Vui,,1985,40\n"
    assert columns(content, types=types)[1:] == [
        ["Năm sinh", "Nam", "[DATE_1]", ""],
        ["", "Nữ", "", "[DATE_2]"],
        ["Tuổi", "", "35", "40"],
    ]


def test_each_token_of_a_name_in_a_list_is_hidden(columns):
    tokens, tags = ["Chị", "Trần", "Hà", "gọi", "0900", "000", "123"], ["O", "B-PER", "I-PER"]
    after = columns(f'tokens,ner_tags\n"{tokens}","{tags}"\n')
    assert after[0][1] == str(["Chị", *["[PER_1]"] * 2, "gọi", *["[PHONE_1]"] * 3])
    assert after[1][1] == str(tags)


def test_a_heading_of_two_rows_and_a_second_table_keep_their_headings(columns):
    content = (
        "STT,Họ và tên,Điểm,\n,,Văn,Lý\n1,Lê Văn Tám,8,9\n,,,\n"
        "Số điện thoại,Tuổi,Ghi Chú,\n912000123,35,,\n"
    )
    expected = content.replace("Lê Văn Tám", "[PER_1]").replace("912000123", "[PHONE_1]")
    assert "".join(",".join(row) + "\n" for row in zip(*columns(content), strict=True)) == expected


def test_a_parquet_file_keeps_its_types_and_no_name(listed, tmp_path, caplog):
    columns = {
        "day": [datetime.date(2024, 5, 1), None],
        "number": [900333444, 7],
        "kind": pa.DictionaryArray.from_arrays([0, 0], ["x", "Lan"]),
        "user": [{"name": "Lan", "age": 35, "notes": ["ở Huế"]}, None],
        "pairs": pa.array([[("Lan", 1)], None], pa.map_(pa.string(), pa.int8())),
        "bytes": [b"Lan", b"\xffLan"],
        "Lan": [1.5, None],
    }
    pq.write_table(pa.table(columns, metadata={"by": "Lan"}), file := tmp_path / "a.parquet")
    vnner.mask(file, listed, output := tmp_path / "b.parquet")
    table = pq.read_table(output)
    assert table.to_pydict() == {
        "day": columns["day"],
        "number": ["[NUMBER_1]", "7"],
        "kind": ["x", "x"],
        "user": [{"name": "[NAME_1]", "age": 35, "notes": ["ở [PLACE_1]"]}, None],
        "pairs": ['[["[NAME_1]",1]]', None],
        "bytes": ["[NAME_1]", None],
        "[NAME_1]": [1.5, None],
    }
    assert "Lan" not in f"{table.schema.metadata}{table['kind']}"
    assert "that are not text" in caplog.text
    vnner.mask(file, listed, out := io.StringIO(), keep_fields="user.name")
    assert json.loads(out.getvalue().splitlines()[0])["user"]["name"] == "Lan"


def test_an_empty_path_is_not_the_current_folder(listed, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("Họ tên\nLan\n", "utf-8")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(vnner.DataError, match="no such file"):
        vnner.mask([""], listed, io.StringIO())
