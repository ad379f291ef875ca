"""The bundled model."""

from pathlib import Path

import vnner
from vnner.model.folder import locate

WRITTEN = Path(__file__).parent.parent / "recipe" / "written"


def test_it_finds_people_organisations_and_places():
    text = "Ông Đinh Bá Khoa, Giám đốc Sở Du lịch Ninh Bình, vừa tới Đà Lạt."
    assert [(entity.text, entity.label) for entity in vnner.load()(text).entities] == [
        ("Đinh Bá Khoa", "PER"),
        ("Sở Du lịch Ninh Bình", "ORG"),
        ("Đà Lạt", "LOC"),
    ]


def test_it_scores_as_its_card_says():
    assert vnner.evaluate(sorted(WRITTEN.glob("dev-*.jsonl"))).micro.f1 > 0.955


def test_it_is_small_and_names_its_licence():
    assert sum(file.stat().st_size for file in locate("general").iterdir()) < 15_000_000
    assert vnner.load().record["licence"] == "CC-BY-SA-4.0"
