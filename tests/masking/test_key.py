"""The key, and the way back from placeholders to texts."""

import csv
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner.masking.key import PlaceholderKey

# Every later release must open this file. Never change it.
RELEASED = Path(__file__).parent / "released" / "key-1.csv"


@pytest.fixture(scope="module")
def general():
    return vnner.load()


@pytest.fixture
def key(tmp_path):
    return Path(shutil.copy(RELEASED, tmp_path / "key.csv"))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_released_key_is_restored_and_continued(general, key):
    masker = vnner.Masker(general, key=key)
    restored = masker.unmask("[PER_1], [PER_4], [PHONE_1], [DATE_1]")
    assert restored == 'Trần Thu Hà, Lê "Cu Tí", Văn An, +84 900 000 123, 22/9/1988'
    masked = masker.mask("Chị Hà gọi 0900000123 cho ông Phạm Văn Long.")
    assert masked == "Chị [PER_1] gọi [PHONE_1] cho ông [PER_5]."
    assert rows_of(key)[2:] == [
        ["[PER_1]", "PER", "Trần Thu Hà", "2"],
        ["[PER_1]", "PER", "Hà", "4"],
        ["[PER_4]", "PER", 'Lê "Cu Tí", Văn An', "1"],
        ["[PER_5]", "PER", "Phạm Văn Long", "1"],
        ["[PHONE_1]", "PHONE", "'+84 900 000 123", "1"],
        ["[PHONE_1]", "PHONE", "'0900000123", "1"],
    ]


def test_a_key_that_a_reviewer_saved_again_keeps_its_notes(listed, key):
    lines = [
        "Khoá;;",
        "Placeholder;Type;Text;Count;Ghi chú",
        ";;;;",
        "  ",
        "[NAME_2]; NAME; Lan; 1;đúng",
        "",
    ]
    key.write_text("\n".join(lines), "utf-8")
    assert vnner.Masker(listed, key=key).mask("Lan và Hoà") == "[NAME_2] và [NAME_3]"
    assert rows_of(key) == [
        ["placeholder", "type", "text", "count", "Ghi chú"],
        ["[NAME_2]", "NAME", "Lan", "2", "đúng"],
        ["[NAME_3]", "NAME", "Hoà", "1"],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name,phone\nLan,1\n", "key.csv: this is not a key"),
        (b"placeholder,type,text,count\n[PER_1],PER,Lan,1\nLan,PER\n", "key.csv:3: this row"),
        (b"placeholder,type,text,count\n[PER_1],PER,H\xe0,1\n", "CSV UTF-8"),
    ],
)
def test_a_bad_key_is_refused_and_left_alone(listed, key, content, message):
    key.write_bytes(content)
    with pytest.raises(vnner.DataError, match=message):
        vnner.mask(text="Lan", model=listed, key=key)
    assert key.read_bytes() == content


@given(st.lists(st.sampled_from(["=1+1", "'a", "007", " @x", "1/2"]) | st.text(min_size=1)))
def test_any_text_survives_the_file_and_is_no_formula(tmp_path_factory, texts):
    path, key = tmp_path_factory.mktemp("key") / "key.csv", PlaceholderKey()
    for text in texts:
        key.add("X", text)
    key.write(path)
    assert PlaceholderKey.read(path).texts == key.texts
    assert not any(row[2].lstrip().startswith(tuple("=+-@")) for row in rows_of(path))


@pytest.mark.skipif(os.name != "posix", reason="checks POSIX permissions")
def test_a_new_key_is_private(listed, tmp_path):
    vnner.Masker(listed, key=tmp_path / "key.csv").mask("Lan")
    assert (tmp_path / "key.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("key", ["out/key.csv", "out", "in/key.csv"])
def test_the_key_never_lies_in_the_output(listed, tmp_path, key):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("Lan")
    with pytest.raises(vnner.UsageError, match="--key another place"):
        vnner.mask(tmp_path / "in", listed, tmp_path / "out", key=tmp_path / key)
    assert not (tmp_path / "out").exists()


def test_maskers_that_share_a_key_never_give_a_number_twice(general, tmp_path):
    def mask(number):
        return vnner.Masker(general, key=tmp_path / "key.csv").mask(f"{number}@vidu.example")

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(mask, "abcdefgh"))) == 8


def test_two_judgments_give_each_person_one_number(general, tmp_path):
    texts = [
        "Bị cáo Phan Văn Hùng và bị cáo Lê Mạnh Hùng đến nhà chị Trần Thị Tình.",
        "Chị Tình và bị cáo Lê Mạnh Hùng kháng cáo. Bị cáo PHAN VAN HUNG không kháng cáo.",
    ]
    masked = [vnner.Masker(general, key=tmp_path / "key.csv").mask(text) for text in texts]
    assert masked == [
        "Bị cáo [PER_1] và bị cáo [PER_2] đến nhà chị [PER_3].",
        "Chị [PER_3] và bị cáo [PER_2] kháng cáo. Bị cáo [PER_1] không kháng cáo.",
    ]


def test_a_chat_goes_there_and_back(general):
    masker = vnner.Masker(general)
    first = masker.mask("Tôi là Trần Thu Hà, số 0900 000 123.")
    assert first == "Tôi là [PER_1], số [PHONE_1]."
    assert masker.mask(f"{first} Gửi cho ông Lê Văn An nhé.") == f"{first} Gửi cho ông [PER_2] nhé."
    answer = r"Chào **PER_1**, [per 2] sẽ gọi \[PHONE\_1\]. SUPER_1, PER_12 và [PER_3] không rõ."
    assert masker.unmask(answer) == (
        "Chào **Trần Thu Hà**, Lê Văn An sẽ gọi 0900 000 123. SUPER_1, PER_12 và [PER_3] không rõ."
    )


@pytest.mark.parametrize(
    "turns",
    [
        ["CAO VAN TIEN CHUYEN TIEN"],
        ["Bà Từ Thị Sáng đã ký.", "Sáng mai gặp nhé"],
    ],
)
def test_an_ordinary_word_is_not_restored_as_a_person(general, turns):
    masker = vnner.Masker(general)
    assert [masker.unmask(masker.mask(turn)) for turn in turns] == turns


def test_an_unaccented_name_that_fits_two_people_is_neither(general):
    masker = vnner.Masker(general)
    names = ["Lê Thị Hoa", "Lê Thị Hòa", "Le Thi Hoa"] * 2
    masked = [masker.mask(f"Bà {name} đã ký.") for name in names]
    assert masked == [f"Bà [PER_{number}] đã ký." for number in (1, 2, 3)] * 2


def test_the_best_spelling_of_a_name_is_restored(general):
    masker = vnner.Masker(general)
    turns = ["Xem TranThiDuyen.pdf", "TRAN THI DUYEN chuyen tien", "Chào chị Trần Thị Duyên nhé"]
    for turn in turns:
        assert "[PER_1]" in masker.mask(turn)
        assert masker.unmask("[PER_1]") in turn


def run(*arguments):
    command = [sys.executable, "-m", "vnner", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_the_commands(tmp_path):
    text = "Ngày 12/6/2024, bà Trần Thu Hà trả 15 triệu đồng.\n"
    (original := tmp_path / "a.txt").write_text(text, "utf-8")
    key, masked = tmp_path / "key.csv", tmp_path / "masked.txt"
    assert run("mask", original, "--types=personal", "--key", key, "-o", masked).returncode == 0
    assert masked.read_text("utf-8") == text.replace("Trần Thu Hà", "[PER_1]")
    assert run("unmask", masked, "--key", key).stdout == text
    done = run("unmask", "--text", "[PER_1] và [PER_7]", "--key", key)
    assert done.stdout == "Trần Thu Hà và [PER_7]\n"
    assert "[PER_7]" in done.stderr
    assert "cannot be read" in run("unmask", masked, "--key", tmp_path / "none.csv").stderr
