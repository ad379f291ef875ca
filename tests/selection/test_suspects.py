"""`check --suspects` finds errors that are planted in the sample data."""

import json
from dataclasses import replace

import pytest

import vnner
from vnner.checking.summary import summary
from vnner.formats import write


def drop(entity):
    return []


def retype(entity):
    return [entity._replace(label="DATE" if entity.label != "DATE" else "CAMPUS")]


def shorten(entity):
    word = entity.text.split()[0]
    return [entity._replace(end=entity.start + len(word), text=word)]


def test_planted_errors_come_first_with_their_corrections(data, tmp_path):
    right = [replace(each, block=None) for each in vnner.read(data / "train.conll")]
    lines = [n for n, each in enumerate(right, 1) if each.entities and " " in each.entities[0].text]
    planted = dict(zip(lines[::10], [drop, retype, shorten] * 10, strict=False))
    documents = list(right)
    for line, spoil in planted.items():
        first, *others = right[line - 1].entities
        documents[line - 1] = right[line - 1].with_entities([*spoil(first), *others])
    write(documents, tmp_path / "labels.jsonl")

    result = vnner.check(tmp_path / "labels.jsonl", suspects=True, threads=1)
    suspects = json.loads(json.dumps(result.to_dict()))["suspects"]
    assert suspects[0].keys() == {"file", "line", "text", "gold", "suggested", "score"}
    scores = [each["score"] for each in suspects]
    assert scores == sorted(scores, reverse=True)
    found = [each for each in suspects[: len(planted)] if each["line"] in planted]
    assert len(found) >= len(planted) / 2  # A random ranking would find 2 of the 30.
    mended = [
        [(e["start"], e["end"], e["label"]) for e in each["suggested"]]
        == [entity.identity for entity in right[each["line"] - 1].entities]
        for each in found
    ]
    assert sum(mended) >= len(found) / 2
    assert f"labels.jsonl:{suspects[0]['line']}: " in summary(result)


def test_too_few_records_are_refused(tmp_path):
    (tmp_path / "few.conll").write_text("Huế B-LOC\n", "utf-8")
    assert "suspects" not in vnner.check(tmp_path / "few.conll").to_dict()
    with pytest.raises(vnner.DataError, match="20 records"):
        vnner.check(tmp_path / "few.conll", suspects=True)
