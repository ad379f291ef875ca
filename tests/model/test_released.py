"""Models saved by released versions, which must open and predict the same for ever.

A new format adds a folder here. Those that exist are never made again.
"""

import json
from pathlib import Path

import pytest

import vnner
from vnner.model.folder import FORMAT_VERSION

RELEASED = sorted((Path(__file__).parent / "released").glob("format-*"))


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_released_model_predicts_as_it_did(folder):
    tagger = vnner.load(folder / "model")
    assert tagger.record["curve"]
    for line in (folder / "expected.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        found = [entity._asdict() for entity in tagger(record["text"]).entities]
        assert found == [pytest.approx(entity, abs=0.01) for entity in record["entities"]]


def test_the_current_format_has_a_released_model():
    assert RELEASED[-1].name == f"format-{FORMAT_VERSION}"
