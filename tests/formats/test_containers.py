"""Folders, archives and binary files."""

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import openpyxl
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import vnner
from vnner import DataError, ReadOptions, UsageError
from vnner.formats import Reading, Role
from vnner.training.data import read_gold

COLUMNS = "Lan B-PER\nở O\nHuế B-LOC\n"
MEANT = [("Lan ở Huế", [("Lan", "PER"), ("Huế", "LOC")])]
TOKENS, TAGS = ["Lan", "ở", "Huế"], ["B-PER", "O", "B-LOC"]


def zipped(entries):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet(columns, metadata=None):
    pq.write_table(pa.table(columns, metadata=metadata), saved := io.BytesIO())
    return saved.getvalue()


NAMES = {"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-PER", "B-LOC"]}}}}}
PACKED = {
    "a.txt.gz": gzip.compress(COLUMNS.encode()),
    "a.xz": lzma.compress(COLUMNS.encode()),
    "a.bz2": bz2.compress(COLUMNS.encode(), 5),
    "a.csv.gz": gzip.compress("tokens,ner_tags\nLan ở Huế,B-PER O B-LOC\n".encode()),
    "a.zip": zipped({"x/a.conll": COLUMNS, "__MACOSX/x/._a.conll": b"\0\5"}),
    "brat.ZIP": zipped({"a.txt": "Lan ở Huế", "a.ann": "T1\tPER 0 3\tLan\nT2\tLOC 6 9\tHuế\n"}),
    "a.parquet": parquet({"tokens": [TOKENS], "ner_tags": [TAGS]}),
    "hf.parquet": parquet(
        {"tokens": [TOKENS], "ner_tags": [[1, 0, 2]]}, {"huggingface": json.dumps(NAMES)}
    ),
    "sentences.xlsx": workbook(
        Notes=[["Ghi chú"]],
        Data=[["Báo cáo"], [], [None, "Tokens", "NER tags"], [None, str(TOKENS), str(TAGS)]],
        Empty=[],
    ),
    "tokens.xlsx": workbook(Data=[["Word", "Tag"], *zip(TOKENS, TAGS, strict=True)]),
}


@pytest.mark.parametrize("name", PACKED)
def test_packed_files_read_as_plain_ones(files, name):
    assert files.labelled(PACKED[name], name) == MEANT


@pytest.mark.parametrize("name", PACKED)
def test_a_cut_off_one_is_named(files, name):
    with pytest.raises(DataError, match=f"{name}: this cannot be read"):
        files.read(PACKED[name][:-24], name)


def test_a_sheet_counts_rows_and_not_lines(files):
    content = workbook(Data=[["id", "text"], [1, "Lan\nở Huế"], [2, "Vinh"]])
    documents = files.read(content, "a.xlsx", Role.INPUT)
    assert [(d.place.line, d.text) for d in documents] == [(2, "Lan\nở Huế"), (3, "Vinh")]
    with pytest.raises(UsageError, match="--encoding"):
        files.read(content, "a.xlsx", Role.INPUT, encoding="cp1258")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.txt", b"%PDF-1.4\n1 0 obj\n", "PDF"),
        ("a.txt", b"{\\rtf1\\ansi Lan}", "RTF"),
        ("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(20), "PNG"),
        ("a.spacy", zlib.compress(b"Lan"), "binary .spacy"),
        ("a.pptx", zipped({"ppt/presentation.xml": ""}), ".pptx"),
        ("a.pdf.gz", gzip.compress(b"%PDF-1.4\n"), "PDF"),
    ],
)
def test_any_other_binary_file_is_named(files, name, content, kind):
    with pytest.raises(DataError, match=kind) as error:
        files.read(content, name, Role.INPUT)
    assert "--encoding" not in error.value.message


@pytest.mark.parametrize("name", ["a.gz", "a.zip"])
def test_a_bomb_is_refused_before_any_record(files, name):
    content = b"\n" * 40_000_000
    packed = gzip.compress(content) if name == "a.gz" else zipped({"a.txt": content})
    with pytest.raises(DataError, match="200 times"):
        next(vnner.read(files.save(packed, name), Role.INPUT))


@pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")
def test_linked_folders_are_read_once(files, tmp_path):
    (tmp_path / "link").symlink_to(files.save(COLUMNS, "linked/a.conll").parent)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(list(vnner.read(tmp_path))) == 1


def export(*texts, labelled=()):
    records = ({"text": t, "label": [[0, 3, "LOC"]] * (t in labelled)} for t in texts)
    return "".join(json.dumps(record) + "\n" for record in records)


def test_each_member_of_a_doccano_project_exports_every_text(files, caplog):
    texts = [f"Huế {number}" for number in range(60)]
    members = {"admin": (), "lan": texts[:30], "mai": texts[30:59]}
    content = zipped({f"{n}.jsonl": export(*texts, labelled=own) for n, own in members.items()})
    documents = files.read(content, "export.zip")
    assert sorted(d.text for d in documents) == sorted([*texts, texts[-1], texts[-1]])
    assert "(and 117 more): this is an empty copy" in caplog.text


def test_unreached_records_are_found_wherever_they_stand(files):
    texts = [f"Huế {number}" for number in range(461)]
    content = export(*texts, labelled=[*texts[:100], texts[-1]])
    with pytest.raises(DataError, match=r":101: the next 360 records .*--unlabelled drop"):
        files.read(content)
    assert len(files.read(content, unlabelled="drop")) == 101


def test_check_compares_the_files_of_a_folder(files):
    paths = [files.save(COLUMNS, f"split/{name}.conll") for name in ("test", "train")]
    checked = vnner.check(paths[0].parent)
    assert checked.to_dict() == vnner.check(paths).to_dict()
    assert len(checked.overlaps) == 1


def test_whole_makes_each_file_one_record(files):
    texts = ["Tin mới\r\n\r\nNhóm máu O\r\n", "Huế B-LOC\n"]
    paths = [files.save(text, f"articles/{number}.txt") for number, text in enumerate(texts)]
    documents = vnner.read(paths[0].parent, Role.INPUT, ReadOptions(whole=True))
    assert [document.text for document in documents] == texts


def test_parquet_keeps_fields_of_any_type(files, tmp_path):
    records = [{"id": 1, "meta": {"a": 1}, "x": 1}, {"id": 2, "late": ["a"], "x": "b"}]
    lines = (json.dumps({"text": "Huế", "label": [[0, 3, "LOC"]], **each}) for each in records)
    vnner.convert(files.save("\n".join(lines)), output=tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (table["id"], table["late"], table["x"]) == ([1, 2], [None, ["a"]], ["1", '"b"'])
    assert json.loads(table["meta"][0]) == {"a": 1}
    assert table["entities"][1][0]["text"] == "Huế"


def test_training_never_sees_an_empty_copy_of_a_labelled_text(files):
    path = files.save(export("Huế xa", "Mưa to") + export("Huế xa", labelled=["Huế xa"]))
    documents, _ = read_gold(path, ReadOptions())
    assert [(d.text, len(d.entities)) for d in documents] == [("Mưa to", 0), ("Huế xa", 1)]


@pytest.mark.parametrize("name", ["a.txt.gz", "tokens.xlsx"])
def test_a_packed_file_may_come_through_a_pipe(name):
    command = [sys.executable, "-m", "vnner", "convert", "-", "--to", "hf"]
    done = subprocess.run(command, input=PACKED[name], capture_output=True, check=True)
    assert json.loads(done.stdout) == {"tokens": TOKENS, "ner_tags": TAGS}


@pytest.mark.parametrize(
    ("start", "kind"), [("\n%PDF-1.4", "PDF"), ("\ufeff{\\rtf1", "RTF"), ("%!PS-Adobe", "PS")]
)
def test_markup_that_decodes_is_named(files, start, kind):
    with pytest.raises(DataError, match=kind):
        files.read(f"{start}\nLan\n", role=Role.INPUT)


def test_what_windows_hides_in_a_folder_is_left_out(files, caplog):
    entries = {
        "a/Thumbs.db": b"\xd0\xcf\x11\xe0",
        "a/desktop.ini": "[x]",
        "a/my thumbs.db": COLUMNS,
    }
    for name, content in entries.items():
        files.save(content, name)
    for path in (files.folder / "a", files.save(zipped(entries), "a.zip")):
        caplog.clear()
        assert [document.text for document in vnner.read(path)] == ["Lan ở Huế"]
        assert "(and 1 more): this is hidden" in caplog.text


@pytest.mark.parametrize(("pack", "padding"), [(lzma, bytes(8)), (bz2, b""), (gzip, bytes(8))])
def test_every_stream_of_a_packed_file_is_read_or_the_damage_is_named(files, pack, padding):
    first, second = pack.compress(b"Lan\n") + padding, pack.compress(b"Mai\n") + padding
    assert [d.text for d in files.read(first + second, role=Role.INPUT)] == ["Lan", "Mai"]
    with pytest.raises(DataError, match="cannot be read"):
        files.read(first + b"?" + second[1:], role=Role.INPUT)


def test_text_may_start_as_bzip2_does(files):
    assert [d.text for d in files.read("BZh9 là mã\n", role=Role.INPUT)] == ["BZh9 là mã"]


@pytest.mark.parametrize(
    ("name", "entries"), [("infozip.zip", ["Trần Hà.txt"]), ("dup.zip", ["a (2).txt", "a.txt"])]
)
def test_each_file_of_a_zip_is_read_under_its_true_name(name, entries):
    documents = list(vnner.read(Path(__file__).parent / "cases" / name, Role.INPUT))
    assert sorted(document.place.file.rpartition("/")[2] for document in documents) == entries
    assert len({document.text for document in documents}) == len(entries)


def test_a_zip_is_not_left_open(files):
    path = files.save(zipped({"a.txt": "Lan\n", "b.txt": "Mai\n"}), "open.zip")
    assert [document.text for document in vnner.read(path, Role.INPUT)] == ["Lan", "Mai"]
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


@pytest.mark.parametrize("name", ["tokens.xlsx", "a.parquet", "a.xz"])
def test_a_zip_may_hold_binary_files(files, name):
    assert (
        files.labelled(zipped({"first.conll": COLUMNS, name: PACKED[name]}), "a.zip") == MEANT * 2
    )


def test_a_damaged_zip_does_not_hide_the_rest_of_its_folder(files):
    files.save(b"PK", "mixed/a.zip")
    reading = Reading(files.save("Lan\n", "mixed/b.txt").parent, Role.INPUT, keep_going=True)
    assert [document.text for document in reading] == ["Lan"]
    with pytest.raises(DataError, match=r"a\.zip: this cannot be read"):
        reading.findings.raise_unreadable()


@pytest.mark.parametrize(
    ("name", "content", "target"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "docx"),
        ("a.XLS", b"\xd0\xcf\x11\xe0" + bytes(600), "xlsx"),
        ("a.rtf", b"{\\rtf1\\ansi Lan}", "docx"),
        ("a.ods", zipped({"content.xml": ""}), "xlsx"),
        ("a.xlsb", zipped({"xl/workbook.bin": ""}), "xlsx"),
    ],
)
def test_other_office_files_are_refused_with_the_command_to_convert(files, name, content, target):
    with pytest.raises(DataError, match=f"soffice --headless --convert-to {target} .*{name}"):
        files.read(content, name, Role.INPUT)
