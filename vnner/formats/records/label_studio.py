"""Reads Label Studio's tasks, in its JSON export and in the flat rows of JSON-MIN and CSV."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vnner.errors import DataError, listed, quoted
from vnner.formats.records.fields import Fields, find_text
from vnner.formats.source import Source

# `convert` gives this as the model's name when it hands gold labels to Label Studio.
CONVERTED = "converted labels"
_SEVERAL = "of several annotations, the ground truth or else the last is taken."
_PATH = re.compile(r"(/data/|s3://|gs://|azure-blob://)\S+|\S+/\S+\.txt(\?\S*)?")


def is_task(fields: Fields) -> bool:
    return type(fields.get("data")) is dict and (
        "annotations" in fields or "predictions" in fields or not fields.keys() & {"text", "tokens"}
    )


def is_converted(task: Fields) -> bool:
    models = [answer.get("model_version") for answer in _objects(task.get("predictions"))]
    return models == [CONVERTED] and "annotations" not in task


def task_text(task: Fields, names: tuple[str, ...]) -> tuple[str, Any]:
    """Returns the key and the text: the named one, the only one, or the one that is labelled."""
    keys = [key for key, value in task["data"].items() if isinstance(value, str)]
    shown = keys if len(keys) == 1 else [result.get("to_name") for result in results(task)]
    fallbacks = [key for key in keys if key in shown] if len(names) > 1 else []
    key, text = find_text(task["data"], (names[0].removeprefix("data."), *names[1:], *fallbacks))
    return f"data.{key}", text


def check_text(text: str) -> None:
    if _PATH.fullmatch(text):
        raise DataError(f"this task has the path {quoted(text)} for a text. Put the text in.")


def labels(task: Fields) -> dict[str, Sequence[Any] | None]:
    """Returns the spans of a task's annotation and prediction. They are None if unfinished."""
    found: dict[str, Sequence[Any] | None] = {}
    for key in task.keys() & {"annotations", "completions", "predictions"}:
        answers = reversed(_finished(task[key]))
        answer = max(answers, key=lambda answer: bool(answer.get("ground_truth")), default=None)
        found[key] = None if answer is None else _spans(answer)
    return found


def results(task: Fields) -> Iterable[Fields]:
    answers = _objects(task.get("annotations")) + _objects(task.get("predictions"))
    found = (result for answer in answers for result in _objects(answer.get("result")))
    return (result for result in found if result.get("type") == "labels")


def last_annotations(rows: Iterable[tuple[int, Any]], source: Source) -> Iterator[tuple[int, Any]]:
    """Keeps each task's last annotation, since JSON-MIN and CSV have a row for each."""
    held = None
    for line, row in rows:
        fields = row if isinstance(row, dict) else {}
        task_id = fields.get("id") if fields.get("annotation_id") else None
        is_repeat = held is not None and task_id == held[1]["id"]
        if is_repeat or ("data" in fields and len(_finished(fields.get("annotations"))) > 1):
            source.note(_SEVERAL, line)
        if held and not is_repeat:
            yield held
        held = None if task_id is None else (line, row)
        if task_id is None:
            yield line, row
    yield from filter(None, [held])


def _finished(answers: Any) -> list[Fields]:
    return [a for a in _objects(answers) if not (a.get("was_cancelled") or a.get("skipped"))]


def _spans(answer: Fields) -> list[Fields]:
    found = [r for r in _objects(answer.get("result")) if isinstance(r.get("value"), dict)]
    keys = {key for result in found for key in result["value"]}
    # Choices and notes may be on a span too, beside its labels.
    others = keys - {"start", "end", "text"} if "start" in keys and "labels" not in keys else set()
    if others := others or {key for key in keys if key.endswith("labels")} - {"labels"}:
        raise DataError(f"this task has {listed(sorted(others))}. Only Labels on a Text are read.")
    return [{"score": r.get("score"), **r["value"]} for r in found if "labels" in r["value"]]


def _objects(value: Any) -> list[Fields]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
