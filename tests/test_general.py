"""The bundled model."""

import json
from pathlib import Path

import pytest

import vnner
from vnner.model.folder import locate

ROOT = Path(__file__).parent.parent
WRITTEN = ROOT / "recipe" / "written"
KINDS = ["news", "papers", "listings", "comments"]


def real(split, kind):
    lines = (ROOT / "recipe/labels/real" / f"{split}-{kind}.jsonl").read_text("utf-8")
    return [json.loads(line) for line in lines.splitlines()]


def test_it_finds_people_organisations_and_places():
    text = "Ông Đinh Bá Khoa, Giám đốc Sở Du lịch Ninh Bình, vừa tới Đà Lạt."
    assert [(entity.text, entity.label) for entity in vnner.load()(text).entities] == [
        ("Đinh Bá Khoa", "PER"),
        ("Sở Du lịch Ninh Bình", "ORG"),
        ("Đà Lạt", "LOC"),
    ]


def test_it_still_tags_the_written_sentences():
    # The text behind the card's scores is not in the repository, so this only catches breakage.
    assert vnner.evaluate(sorted(WRITTEN.glob("dev-*.jsonl"))).micro.f1 > 0.955


@pytest.mark.parametrize("kind", KINDS)
def test_the_card_gives_the_sizes_of_the_real_sets(kind):
    sets = [real("dev", kind), real("test", kind)]
    names = [
        sum(label in ("PER", "ORG", "LOC") for record in records for *_, label in record["label"])
        for records in sets
    ]
    sizes = " | ".join(f"{size:,}" for size in [*map(len, sets), *names])
    assert f"| {kind} | {sizes} |" in (ROOT / "docs/general.md").read_text("utf-8")


@pytest.mark.parametrize("kind", KINDS)
def test_the_real_sets_are_flat_offsets_into_different_documents(kind):
    dev, test = real("dev", kind), real("test", kind)
    assert {record["id"] for record in dev}.isdisjoint(record["id"] for record in test)
    for record in dev + test:
        assert record.keys() == {"id", "start", "length", "crc32", "label"}
        edges = [0, *(edge for label in record["label"] for edge in label[:2]), record["length"]]
        assert edges == sorted(edges)


def test_it_is_small_and_names_its_licence():
    assert sum(file.stat().st_size for file in locate("general").iterdir()) < 15_000_000
    assert vnner.load().record["licence"] == "CC-BY-SA-4.0"
