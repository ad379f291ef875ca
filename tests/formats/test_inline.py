"""brat and ENAMEX, which are read but not written."""

import pytest

from vnner.errors import DataError
from vnner.formats import read

TEXT = "Lan ở Đà\nNẵng và Huế.\n"
STANDOFF = (
    "T1\tPER 0 3\tLan\nR1\tLives Arg1:T1 Arg2:T2\nT2\tLOC 6 8;9 13\tĐà Nẵng\n"
    "#1\tAnnotatorNotes T1\tghi chú\nT3\tLOC 17 20\tHuế\n"
)


def found(documents):
    return [[" ".join(entity.text.split()) for entity in d.entities] for d in documents]


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT])
@pytest.mark.parametrize("names", [[""], ["a.ann"], ["a.txt"], ["a.ann", "a.txt"]])
def test_brat(files, text, names):
    folder = files.save(text, "brat/a.txt").parent
    files.save(STANDOFF, "brat/a.ann")
    files.save("[entities]\nPER\n", "brat/annotation.conf")
    files.save("Chưa ai gán nhãn.", "brat/b.txt")
    assert found(read([folder / name for name in names])) == [["Lan", "Đà Nẵng", "Huế"]]


def test_brat_offsets_may_count_the_byte_order_mark(files):
    files.save("\ufeffHuế đẹp", "marked/a.txt")
    assert found(read(files.save("T1\tLOC 1 4\tHuế\n", "marked/a.ann"))) == [["Huế"]]


@pytest.mark.parametrize("line", ["T2\tLOC 5 8\tHuế", "T2\tLOC năm tám"])
def test_brat_faults_name_the_annotation(files, line):
    files.save(TEXT, "broken/a.txt")
    with pytest.raises(DataError, match=r"a\.ann:2: "):
        list(read(files.save(f"T1\tPER 0 3\tLan\n{line}\n", "broken/a.ann").parent))


def test_enamex_may_nest(files):
    line = 'Ở <ENAMEX TYPE="ORG">Sở <enamex type=LOC>Huế</enamex></ENAMEX>, 1 < 2'
    expected = [("Tin", []), ("Ở Sở Huế, 1 < 2", [("Sở Huế", "ORG"), ("Huế", "LOC")])]
    assert files.labelled(f"Tin\n\n{line}\n") == expected


@pytest.mark.parametrize("line", ['<ENAMEX TYPE="LOC">Huế', "Huế</ENAMEX>", "<ENAMEX>H</ENAMEX>"])
def test_broken_enamex_is_refused(files, line):
    with pytest.raises(DataError, match=r":2: .*ENAMEX"):
        files.read(f"Tin\n{line}\n")
