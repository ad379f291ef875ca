import openpyxl
import pytest

import vnner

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
        ("b,,x", "Spell them alike"),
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
