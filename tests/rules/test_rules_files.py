from pathlib import Path

import openpyxl
import pytest

import vnner
from vnner.rules.reading import read_phrases

TEXT = "uống thuốc ho 5 mg"
EXPECTED = [("thuốc ho", "DRUG"), ("5 mg", "DOSE")]


def found(general, path):
    return [(e.text, e.label) for e in vnner.load(general, rules=path)(TEXT).entities]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("phrase,pattern,type\nthuốc ho,,DRUG\n,\\d+ mg,DOSE\n", "utf-8"),
        (
            "Danh mục;;\r\n;;\r\n TYPE ;Phrase;Note\r\nDRUG ;thuốc ho;\r\n;;\r\nDOSE;5 mg",
            "utf-8-sig",
        ),
        ("Cụm từ\tLoại\nthuốc ho\tDRUG\nThuốc Ho\tＤＲＵＧ\n5 mg\tDOSE\n", "utf-16"),
        ('pattern,type\nthuốc \\w+,DRUG\n"\\d{1,3} mg",DOSE\n', "utf-8"),
    ],
)
def test_tables_as_spreadsheets_save_them(general, tmp_path, content, encoding):
    (tmp_path / "rules.csv").write_bytes(content.encode(encoding))
    assert found(general, tmp_path / "rules.csv") == EXPECTED


def test_each_sheet_of_a_workbook(general, tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for rule in EXPECTED:
        sheet = book.create_sheet()
        sheet.append(["Phrase", "Type"])
        sheet.append(rule)
    book.save(tmp_path / "rules.xlsx")
    assert found(general, tmp_path / "rules.xlsx") == EXPECTED
    assert "this sheet has no table of rules" in caplog.text


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,,", "has no type"),
        (" _ ,,X", "no phrase and no pattern"),
        ("b,c,X", "a phrase and a pattern"),
        (",(b,X", "cannot be used"),
        (",a)(b,X", "cannot be used"),
        (",((b{999}){999}){999},X", "multiply"),
        (r",\d{1,2},X", "quotation marks"),
        ("A,,Y", r"has the type 'X' at .*rules.csv:2"),
        ("b,,x", "Use one spelling"),
        ("b,,B-X", "is a tag"),
    ],
)
def test_a_bad_row_is_an_error_with_its_line(general, tmp_path, row, cause):
    (tmp_path / "rules.csv").write_text(f"phrase,pattern,type\na,,X\n\n{row}\nz,,X\n")
    with pytest.raises(vnner.DataError, match=f"rules.csv:4: .*{cause}"):
        vnner.load(general, rules=tmp_path / "rules.csv")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "headings `phrase` and `type`"),
        (b"aspirin,DRUG\n", "headings `phrase` and `type`"),
        (b"phrase,type\n", "no rules"),
        (b"phrase,type,phrase\na,X,b\n", "mean the same"),
        (b"phrase,type\nc\xe0 ph\xea,X\n", r"save it as UTF-8\.$"),
    ],
)
def test_a_bad_file(general, tmp_path, content, cause):
    (tmp_path / "rules.csv").write_bytes(content)
    with pytest.raises(vnner.DataError, match=cause):
        vnner.load(general, rules=tmp_path / "rules.csv")


def test_a_type_spelled_unlike_the_models_is_refused(general, rules_file):
    with pytest.raises(vnner.UsageError, match="'per' is 'PER' in the model"):
        vnner.load(general, rules=rules_file(("Lan", "per")))


def test_no_output_replaces_the_rules(general, rules_file):
    file = rules_file(("a", "X"))
    with pytest.raises(vnner.DataError, match="also an input"):
        vnner.predict(model=general, output=file, text="a", rules=file)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "\ufeffthuốc ho\r\n\r\nsi rô, loại 2\r\n"),
        ("list.csv", 'thuốc ho\n"si rô, loại 2"\n'),
        ("table.csv", 'phrase,note\nthuốc ho,x\n"si rô, loại 2",\n'),
    ],
)
def test_a_list_of_phrases_is_given_its_type(general, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    assert read_phrases([f"DRUG={path}"]) == [("thuốc ho", "DRUG"), ("si rô, loại 2", "DRUG")]
    assert found(general, f"DRUG={path}") == EXPECTED[:1]
    with pytest.raises(vnner.DataError, match="also an input"):
        vnner.predict(model=general, output=path, text="a", rules=f"DRUG={path}")
    with pytest.raises(vnner.DataError, match="TYPE=FILE"):
        vnner.load(general, rules=path)


def test_no_line_of_a_list_is_taken_for_a_heading(tmp_path):
    (path := tmp_path / "terms.txt").write_text("mảng\nregex\ncụm từ\n", "utf-8")
    assert [phrase for phrase, _ in read_phrases([f"TERM={path}"])] == ["mảng", "regex", "cụm từ"]
    path.write_text("phrase\ttype\nmảng\tTERM\n", "utf-8")
    with pytest.raises(vnner.DataError, match=":1: this row has several cells"):
        read_phrases([f"TERM={path}"])


@pytest.mark.parametrize("name", ["letter.docx", "binary-text.parquet"])
def test_a_binary_file_is_not_a_list(name):
    path = Path(__file__).parents[1] / "formats" / "cases" / name
    with pytest.raises(vnner.DataError, match="not a table of rules"):
        read_phrases([f"TERM={path}"])


def test_a_file_name_may_hold_an_equals_sign(general, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("v=2.csv").write_text("phrase,type\nthuốc ho,DRUG\n", "utf-8")
    assert found(general, "v=2.csv") == EXPECTED[:1]


def test_a_code_keeps_the_zeros_that_its_sheet_shows():
    assert read_phrases([Path(__file__).with_name("rules-with-zeros.xlsx")]) == [("004217", "CODE")]


VALUES = r"""phrase,pattern,type,value
thuốc ho,,DRUG,T01
thuốc bổ,,DRUG,T02
thuốc bó,,DRUG,T03
si rô,,DRUG,T04
Si rô,,DRUG,T05
,(?<=liều )\d+,DOSE,D
"""


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Thuốc ho, thuốc bổ, liều 5", ["T01", "T02", "D"]),
        ("thuoc ho va thuoc bo", ["T01"]),
        ("uống si rô", []),
    ],
)
def test_a_match_has_the_value_of_its_rule_unless_that_is_unclear(general, tmp_path, text, values):
    (tmp_path / "rules.csv").write_text(VALUES, "utf-8")
    tagger = vnner.load(general, rules=tmp_path / "rules.csv")
    assert list(tagger.matcher.values([tagger("trước"), tagger(text)])[1].values()) == values


def test_a_later_file_takes_a_value_away(general, tmp_path, rules_file):
    (tmp_path / "rules.csv").write_text(VALUES, "utf-8")
    tagger = vnner.load(general, rules=[tmp_path / "rules.csv", rules_file(("thuốc ho", "DRUG"))])
    assert list(tagger.matcher.values([tagger("thuốc ho và thuốc bổ")])[0].values()) == ["T02"]
