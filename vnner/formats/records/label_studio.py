"""Label Studio's tasks, in its JSON export and in the flat rows of JSON-MIN and CSV."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vnner.document import Document, Record
from vnner.errors import DataError, Place, listed, quoted
from vnner.formats.layers import Author
from vnner.formats.options import ReadOptions
from vnner.formats.records.fields import Fields, no_text, text_of
from vnner.formats.source import Source

# The model that is named where `convert` hands Label Studio the labels of people.
CONVERTED = "converted labels"
SEVERAL = "of several annotations, the ground truth or else the last is taken."
_PATH = re.compile(r"(/data/|s3://|gs://|azure-blob://)\S+|\S+/\S+\.txt(\?\S*)?")


def is_task(fields: Fields) -> bool:
    return isinstance(fields.get("data"), dict) and (
        "annotations" in fields or "predictions" in fields or not fields.keys() & {"text", "tokens"}
    )


def read(fields: Fields, options: ReadOptions, place: Place) -> Document | None:
    if not is_task(fields):
        return None
    data, name = fields["data"], options.text_field and options.text_field.removeprefix("data.")
    strings = [key for key, value in data.items() if isinstance(value, str)]
    shown = strings if len(strings) == 1 else [result.get("to_name") for result in results(fields)]
    found = text_of(data, name)
    if not (
        found := found or next(((k, data[k]) for k in strings if k in shown and not name), None)
    ):
        raise no_text(data, name)
    record = Record(fields, f"data.{found[0]}", options.tag_column)
    return Document(checked(found[1]), (), None, None, options.paragraphs, place, None, record)


def checked(text: str) -> str:
    if _PATH.fullmatch(text):
        raise DataError(
            f"this task has the path {quoted(text)} for a text. Put the file's text in."
        )
    return text


def answers(task: Fields) -> Iterator[tuple[str, Sequence[Any] | None, Author]]:
    """Of several annotations, the ground truth or else the last. None if nobody finished one."""
    key = "completions" if "completions" in task and "annotations" not in task else "annotations"
    for name, author in ((key, Author.PEOPLE), ("predictions", Author.MODEL)):
        if done := finished(task.get(name)):
            answer = max(reversed(done), key=lambda answer: bool(answer.get("ground_truth")))
            converted = answer.get("model_version") == CONVERTED and key not in task
            yield name, _spans(answer), Author.PEOPLE if converted else author
        elif name == key and (key in task or not task.get("predictions")):
            yield name, None, author


def finished(answers: Any) -> list[Fields]:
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


def results(task: Fields) -> Iterable[Fields]:
    given = _objects(task.get("annotations")) + _objects(task.get("predictions"))
    found = (result for answer in given for result in _objects(answer.get("result")))
    return (result for result in found if result.get("type") == "labels")


def one_for_each_task(rows: Iterable[tuple[int, Any]], source: Source) -> Iterator[tuple[int, Any]]:
    """JSON-MIN and CSV have a row for each annotation. The last is taken, as in the JSON export."""
    held = None
    for line, row in rows:
        task = row.get("id") if isinstance(row, dict) and row.get("annotation_id") else None
        if held and (task is None or task != held[1]["id"]):
            yield held
        elif held:
            source.note(SEVERAL, line)
        held = None if task is None else (line, row)
        if task is None:
            yield line, row
    yield from filter(None, [held])
