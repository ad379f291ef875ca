"""The bundled model."""

import json
import re
from pathlib import Path

import pytest

import vnner
from vnner.model.folder import locate

ROOT = Path(__file__).parent.parent
MARK = re.compile(r"\[([^]]+) ([A-Z]+)\]")
WRITTEN = ROOT / "recipe" / "written"
GENRES = sorted(file.stem.removeprefix("dev-") for file in ROOT.glob("recipe/labels/real/dev-*"))


def real(split, genre):
    lines = (ROOT / "recipe/labels/real" / f"{split}-{genre}.jsonl").read_text("utf-8")
    return [json.loads(line) for line in lines.splitlines()]


@pytest.fixture(scope="module")
def general():
    return vnner.load()


@pytest.mark.parametrize(
    "marked",
    [
        "Ông [Đinh Bá Khoa PER], Giám đốc [Sở Du lịch Ninh Bình ORG], vừa tới [Đà Lạt LOC].",
        "hẹn [8h30 TIME] sáng [12/6 DATE] nha, ck [500k MONEY] hoặc [3tr5 MONEY]",
        "CCCD số [001088000123 ID], xe [51F-000.12 ID], theo Quyết định số [12/QĐ-UBND DOC]",
        "Mail [lan.nguyen92@vidu.example EMAIL] hoặc xem [https://vidu.example/a?b=1 URL] nhé",
        "ship cho chị [hằng PER] [0900000123 PHONE], [45 HOUSE] [le loi LOC] [q1 LOC]",
        "Độc lập - Tự do - Hạnh phúc",
        "[SỞ XÂY DỰNG ORG] [CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM LOC]",
        "K gọi được bạn ơi",
        "Tử cung ngả trước có sao không?",
        "Như đã biết, giá vàng tăng mạnh.",
        "Bán nhà MT [Bà Hạt LOC] [Q10 LOC], DT 5x20",
        "Giao [UBND TP Cần Thơ ORG] chủ trì, phối hợp thực hiện.",
        "BTV [Đức Khoa PER] cho biết",
        "Ông [Khoa PER] sống ở [TP.HCM LOC]. Anh [Minh PER] thì không.",
        "Giá vàng tăng mạnh.\n\n[Minh Anh PER]",
        "Giao [Sở Tài nguyên và\nMôi trường ORG] chủ trì, báo cáo ông [Nguyễn Văn\nBình PER].",
        "[UBND TỈNH NGHỆ AN ORG]\n[SỞ XÂY DỰNG ORG]\nSố: [12/SXD-QH DOC]",
        "Sau khi ông [K PER] qua đời, bà [H PER] và anh [Đ PER] quản lý căn nhà.",
        "[LE THI BINH PER] ck tien hoc [FT25010000000007 ID] [0500000002*** ID]",
        "tien dien-[120624 DATE]-[14:05:33 TIME] [300400 ID]",
        "Chi tiet LH [177 PHONE] ([0d MONEY]).",
        "Giờ vào [07:15:09 TIME] - [21/08/2024 DATE]",
        "[tan hung LOC] - [quan 7 LOC]",
        "Máy lọc nước Tân Á 9 lõi",
        "Thắt lưng nam Minh Phát da cá sấu",
        "Thu ngân: [Lê Hoa PER]\nTrà Đào Cam Sả\nTổng cộng [45.000 MONEY]",
    ],
)
def test_it_tags_each_type_and_common_confusions(general, marked):
    found = general(MARK.sub(r"\1", marked)).entities
    assert [(entity.text, entity.label) for entity in found] == MARK.findall(marked)


def test_a_name_has_one_type_within_a_document(general):
    text = "Ông Peter Kendal tới sáng nay. Ông Kendal nói rất ít. Nhiều người đã rời Kendal."
    assert general(text.split(". ")[-1]).entities[0].label != "PER"
    assert [entity.label for entity in general(text).entities] == ["PER"] * 3


def test_it_still_tags_the_written_sentences():
    # The real test sets are not in the repository, so this only catches a broken model.
    assert vnner.evaluate(sorted(WRITTEN.glob("dev-*.jsonl"))).micro.f1 > 0.94


@pytest.mark.parametrize("genre", GENRES)
def test_the_card_gives_the_sizes_of_the_real_sets(genre):
    sizes = " | ".join(f"{len(real(split, genre)):,}" for split in ("dev", "test"))
    assert f"| {genre} | {sizes} |" in (ROOT / "docs/general.md").read_text("utf-8")


@pytest.mark.parametrize("genre", GENRES)
def test_the_real_sets_are_flat_offsets_into_different_documents(genre):
    dev, test = real("dev", genre), real("test", genre)
    assert {record["id"] for record in dev}.isdisjoint(record["id"] for record in test)
    for record in dev + test:
        assert record.keys() == {"id", "start", "length", "crc32", "label"}
        edges = [0, *(edge for label in record["label"] for edge in label[:2]), record["length"]]
        assert edges == sorted(edges)


def test_it_is_small_and_names_its_licence():
    assert sum(file.stat().st_size for file in locate("general").iterdir()) < 20_000_000
    assert vnner.load().record["licence"] == "CC-BY-SA-4.0"
