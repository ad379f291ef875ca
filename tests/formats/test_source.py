import pytest

from vnner.errors import DataError, UsageError
from vnner.formats import Role, read
from vnner.formats.source import MAX_RECORD


def texts(files, content, **options):
    return [document.text for document in files.read(content, role=Role.INPUT, **options)]


def test_only_line_ends_end_a_line(files):
    assert texts(files, " Huế\u2028\x0c\x85xa \r\n\n  \nVinh") == [
        " Huế\u2028\x0c\x85xa ",
        "",
        "  ",
        "Vinh",
    ]


def test_paragraphs(files):
    documents = files.read("\nLan ở Đà\nNẵng\n \n\nHuế", role=Role.INPUT, paragraphs=True)
    found = [(d.text, d.place.line, d.paragraphs) for d in documents]
    assert found == [("Lan ở Đà\nNẵng", 2, True), ("Huế", 6, True)]


@pytest.mark.parametrize("role", Role)
@pytest.mark.parametrize("name", ["a.txt", "a.conll", "a.csv", "a.json"])
def test_an_empty_file_has_no_records(files, role, name):
    assert files.read("", name, role) == []


def test_another_encoding_must_be_named(files):
    content = "Lan\nĐà Lat\n".encode("cp1258")
    with pytest.raises(DataError, match=r"data\.txt:2: .*--encoding"):
        texts(files, content)
    assert texts(files, content, encoding="cp1258") == ["Lan", "Đà Lat"]
    with pytest.raises(DataError, match="--encoding"):
        texts(files, "Lan o Hue".encode("utf-16-le"))
    with pytest.raises(UsageError, match="--encoding"):
        texts(files, content, encoding="vni")


@pytest.mark.parametrize("start", ["", '["'])
def test_a_record_past_the_limit_is_refused(files, start):
    with pytest.raises(DataError, match="longer than"):
        texts(files, start + "a" * (MAX_RECORD + 100_000), format="json" if start else None)


@pytest.mark.parametrize("name", ["absent", ""])
def test_a_missing_file_is_found_before_any_is_read(files, name):
    with pytest.raises(DataError, match="no such file"):
        read([files.save("Huế B-LOC"), name])


def test_plain_text_is_no_gold(files):
    with pytest.raises(DataError, match="no labels"):
        files.read("Lan ở Huế.\nMinh ở Vinh.\n")


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf_8", "UTF8", "utf-16", "utf_16_be", "cp1258"]
)
def test_an_encoding_may_have_the_name_that_python_gives_it(files, encoding):
    assert texts(files, "Đà Lat".encode(encoding), encoding=encoding) == ["Đà Lat"]
