"""Computes the learning curve, with every model scored on the same test records.

The test set grows, and scores on different test sets cannot be compared. So each model's
predictions for the coming test records are stored, and scored when their labels arrive.
"""

import json
from pathlib import Path
from typing import Any

from vnner.document import Document
from vnner.evaluation import score
from vnner.files import atomic_text
from vnner.labelling.items import Identity, spans_of, text_id, with_spans
from vnner.tagger import Tagger

_MIN_GROWTH = 1.15  # Each point of the curve but the last has this many times the labels before it.


def update_curve(
    path: Path, tagger: Tagger, label_count: int, test: list[Document], coming: list[Document]
) -> list[dict[str, Any]]:
    """Adds the predictions of a model that has learned `label_count` records, and scores all."""
    stored = json.loads(path.read_bytes()) if path.exists() else []
    models = [each for each in stored if each["labels"] < label_count]
    if len(models) > 1 and models[-1]["labels"] < _MIN_GROWTH * models[-2]["labels"]:
        models.pop()
    tagged = tagger.tag_documents([*test, *coming])
    spans = {text_id(document.text): spans_of(document.entities) for document in tagged}
    models.append({"labels": label_count, "spans": spans})
    with atomic_text(path) as out:
        json.dump(models, out)
    points = (_point(each["labels"], each["spans"], test) for each in models)
    return [point for point in points if point["types"]]


def _point(
    label_count: int, spans: dict[str, list[Identity]], test: list[Document]
) -> dict[str, Any]:
    gold = [document for document in test if text_id(document.text) in spans]
    result = score(gold, [with_spans(each, spans[text_id(each.text)]) for each in gold])
    return {
        "labels": label_count,
        "test": len(gold),
        "f1": result.micro.f1,
        "interval": result.interval,
        "types": {label: scores.f1 for label, scores in result.types.items() if scores.support},
    }
