"""Label Studio's tasks. They are written as predictions, which it imports for correction."""

from collections.abc import Iterable
from typing import Any, TextIO

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.formats.offsets import entities_at
from vnner.formats.options import Role, WriteOptions
from vnner.formats.records.fields import (
    TEXT_KEYS,
    Fields,
    dumps,
    find_key,
    other_fields,
    put,
    text_of,
)
from vnner.formats.records.spans import claims_of
from vnner.formats.source import Source


def is_task(fields: Fields) -> bool:
    return isinstance(fields.get("data"), dict) and (
        "annotations" in fields
        or "predictions" in fields
        or fields.keys().isdisjoint(("text", "tokens"))
    )


def text_of_task(task: Fields, name: str | None) -> str:
    data = task["data"]
    strings = [key for key, value in data.items() if isinstance(value, str)]
    if name is None and len(strings) == 1:
        name = strings[0]
    elif name is None and not find_key(data, TEXT_KEYS, str):
        name = next(
            (key for result in _results(task) if (key := result.get("to_name")) in strings), None
        )
    return text_of(data, name and name.removeprefix("data."))


def entities(text: str, task: Fields, line: int, source: Source) -> list[Entity] | None:
    """None for a task that nobody finished, which is not the same as one without entities."""
    key = "annotations" if "annotations" in task or "completions" not in task else "completions"
    if source.role is Role.PREDICTED or (source.role is Role.AVAILABLE and key not in task):
        key = "predictions"
    answers = [
        a for a in _objects(task.get(key)) if not (a.get("was_cancelled") or a.get("skipped"))
    ]
    if not answers and source.role is Role.PREDICTED:
        raise DataError("this task has no predictions. Give a file that `vnner predict` wrote.")
    if not answers and key == "predictions":
        return []
    if not answers:
        source.note("this task has no finished annotation, and is left out.", line)
        return None
    if len(answers) > 1:
        source.note(f"of several {key}, the ground truth or else the last is taken.", line)
    answer = max(reversed(answers), key=lambda answer: bool(answer.get("ground_truth")))
    values = [
        {"score": result.get("score"), **result["value"]}
        for result in _objects(answer.get("result"))
        if isinstance(result.get("value"), dict) and "labels" in result["value"]
    ]
    claims = [claim for value in values for claim in claims_of(value, line, source)]
    return entities_at(text, claims, source)


def _objects(value: Any) -> list[Fields]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _results(task: Fields) -> Iterable[Fields]:
    answers = _objects(task.get("annotations")) + _objects(task.get("predictions"))
    results = (result for answer in answers for result in _objects(answer.get("result")))
    return (result for result in results if result.get("type") == "labels")


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    # The names in Label Studio's own template for named entities, until a task shows others.
    names = {"from_name": "label", "to_name": "text"}
    out.write("[")
    for index, document in enumerate(documents):
        task = other_fields(document, keep_labels=True)
        if is_task(task):
            task.pop("entities", None)
            known = next(iter(_results(task)), names)
            names = {key: known.get(key, name) for key, name in names.items()}
        else:
            task = {"data": other_fields(document)}
            put(task["data"], "text", document.text)
        results = [_result(entity, f"e{n}", names) for n, entity in enumerate(document.entities)]
        prediction: Fields = {"model_version": "vnner", "result": results}
        # The least sure entity, so that sorting by score brings up the tasks to correct first.
        if scores := [entity.score for entity in document.entities if entity.score is not None]:
            prediction["score"] = min(scores)
        task["predictions"] = [prediction]
        out.write(("," if index else "") + "\n" + dumps(task))
    out.write("\n]\n")


def _result(entity: Entity, name: str, names: dict[str, str]) -> Fields:
    start, end, label, text, score = entity
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    result = {"id": name, **names, "type": "labels", "value": value}
    return result if score is None else {**result, "score": score}
