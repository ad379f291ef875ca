"""Says which fields of a record hold labels, and which of those are gold or predictions."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from vnner.document import ORIGINAL, Record
from vnner.errors import DataError
from vnner.formats.headings import TOKEN_KEYS, is_predicted, matching
from vnner.formats.options import ReadOptions, Role
from vnner.formats.records import label_studio
from vnner.formats.records.fields import Fields, as_strings, parse_list
from vnner.formats.records.spans import is_span
from vnner.formats.tags import is_tag

_TAG_FIELDS = ("ner_tags", "ner_labels", "bio_tags")
# These may hold tags or spans, or else a record's categories, which are not labels.
_OTHER_FIELDS = ("tags", "ner", "labels", "label", "spans", "ents", "annotations", "entities")
_FIELDS = _TAG_FIELDS + _OTHER_FIELDS
_SPAN_TYPES = (list, dict, tuple)
_ONLY_PREDICTIONS = (
    "this record has only a model's predictions, in {}. To take them as gold, name them with "
    "--tag-column; `convert` takes them with --predicted."
)
_NO_LABELS = (
    "this record has no list of labels such as `label`, `entities` or `ner_tags`. Name the key or "
    "column with --tag-column, or give `--unlabelled drop` to leave such records out or "
    "`--unlabelled keep` if they hold no entities."
)
_LABEL_STUDIO_SPANS = re.compile(r"""^\[\{.*labels["']: ?\[""")

# A list of tags or of spans for each field. None is a Label Studio task that nobody finished.
Labels = Mapping[str, Sequence[Any] | None]


def as_record(
    fields: Fields, text_key: str, tokens: Sequence[str] | None, named: tuple[str, ...]
) -> Record:
    """Finds the labels in the documented fields, and in those that the user has `named`."""
    keys, named = _candidates(tuple(fields), named)
    if "annotation_id" in fields:  # Label Studio names the field after the project's control.
        keys += tuple(key for key in fields if _LABEL_STUDIO_SPANS.search(str(fields[key])))
    labels = label_studio.labels(fields) if label_studio.is_task(fields) else {}
    for key in keys:
        values = fields[key]
        if key == text_key or key in labels:
            continue
        if type(values) is not list and (values := _as_list(values, key in named, key)) is None:
            continue
        if not values or isinstance(values[0], _SPAN_TYPES):
            labels[key] = values
        elif key in named or key.lower().endswith(_TAG_FIELDS) or _are_tags(values, tokens):
            labels[key] = as_strings(values)
    if not labels:
        return Record(fields)
    predictions = [key for key in fields if key in labels and _is_prediction(key, labels, fields)]
    return Record(fields, labels, tuple(predictions))


def is_tag_list(key: str, values: Sequence[Any] | None) -> bool:
    return isinstance(values[0], str) if values else key.endswith(_TAG_FIELDS)


def choose(
    record: Record, named: tuple[str, ...], role: Role, options: ReadOptions
) -> tuple[str, ...] | None:
    """Returns the fields that the caller wants, or None for a record that nobody has finished."""
    if role is Role.INPUT:
        return ()
    fields, labels, predictions = record
    present = tuple([key for key, values in labels.items() if values is not None])
    if role is Role.PREDICTED and not named:
        unmarked = [key for key in present if not key.startswith((ORIGINAL, "annotations"))]
        for key in reversed(predictions or unmarked):
            return (key,)
        raise DataError("this record has no predictions. Give a file that `vnner predict` wrote.")
    is_dropped = fields.get("answer") in ("reject", "ignore") or not fields.get("annotation_id", 1)
    if is_dropped and "labelling" not in fields:  # That field marks an answer in `vnner label`.
        return None
    unmarked = [key for key in present if key not in predictions]
    chosen = matching(present, named) if named else _gold(unmarked, labels)
    if len(chosen) == (len(named) or 1):
        return chosen
    if _is_reviewed(fields) and not any(map(labels.get, unmarked)):
        return ()  # These tools leave out an empty list.
    is_task = label_studio.is_task(fields) and ("annotations" in fields or not predictions)
    if is_task or options.unlabelled == "drop":
        return None
    if options.unlabelled == "keep" and not any(labels.values()):
        return ()
    raise DataError(_ONLY_PREDICTIONS.format(predictions[0]) if predictions else _NO_LABELS)


def check_no_other_labels(record: Record, empty: str, text: str) -> None:
    """Refuses to read an empty list as "no entities" if an undocumented field holds labels."""
    for key, value in record.fields.items():
        if key in record.labels or key in TOKEN_KEYS or not isinstance(value, str | list):
            continue
        with suppress(DataError):  # A text may start as a list does.
            value = parse_list(value) if value[:1] == "[" else value
        first = value[:1] if isinstance(value, list) else []
        if first and (is_span(first[0], text) or _are_tags([*map(str, value)], None)):
            raise DataError(f"the gold may be in {empty} or {key}. Say which with --tag-column.")


def _gold(keys: list[str], labels: Labels) -> tuple[str, ...]:
    """Chooses the gold field: the first with tags, or else the only one with spans."""
    if len(keys) < 2:
        return tuple(keys)
    filled = [key for key in keys if labels[key]]
    tags = [key for key in filled if is_tag_list(key, labels[key])]
    is_corrected = len({key.startswith(ORIGINAL) for key in keys}) > 1
    if is_corrected or (not tags and any(labels[key] != labels[filled[0]] for key in filled)):
        raise DataError(f"the gold may be in {' or '.join(keys)}. Say which with --tag-column.")
    return (*tags, *filled, *keys)[:1]


def _is_prediction(key: str, labels: Labels, fields: Fields) -> bool:
    values = labels[key]
    has_original = len(labels) > 1 and any(other.startswith(ORIGINAL) for other in labels)
    is_scored = bool(values and type(values[0]) is dict and values[0].get("score") is not None)
    if key == "entities":  # This is where `predict` writes.
        return is_scored or has_original or (not values and len(labels) > 1)
    if key in ("annotations", "predictions") and label_studio.is_task(fields):
        return key == "predictions" and not label_studio.is_converted(fields)
    # People may have corrected `label` in doccano since `predict` wrote it.
    is_marked = is_scored or is_predicted(key) or (has_original and key != "label")
    return is_marked and not key.startswith(ORIGINAL) and not _is_reviewed(fields)


def _is_reviewed(fields: Fields) -> bool:
    """Says whether Label Studio or Prodigy shows that a person has finished this record."""
    return bool(fields.get("annotation_id")) or fields.get("answer") == "accept"


@lru_cache(256)
def _candidates(
    keys: tuple[str, ...], named: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns the keys that may hold labels, and those that `named` stands for."""
    originals = [ORIGINAL + key for key in _FIELDS]
    known = matching(keys, (*named, *originals, *_FIELDS, *filter(is_predicted, keys)))
    return known, matching(keys, named)


def _as_list(value: Any, is_named: bool, key: str) -> list[Any] | None:
    """Reads a table's cell as a list, and `{"PER": ["Lan"]}` as pairs of a name and a type."""
    if isinstance(value, str) and (cell := value.strip()):
        if not cell.startswith(("[", "{")):
            return cell.replace(",", " ").split()
        value = parse_list(cell) if cell[0] == "[" else (parse_list(f"[{cell}]") or [None])[0]
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if "entities" in value:  # spaCy wraps its spans in an object.
        return parse_list(value["entities"])
    if is_named or key.endswith("entities"):  # Under other keys, single strings are remarks.
        value = {k: [v] if v and type(v) is str else v or [] for k, v in value.items()}
    if all(isinstance(names, list) for names in value.values()):
        return [[name, label] for label, names in value.items() for name in names]
    return None


def _are_tags(values: list[Any], tokens: Sequence[str] | None) -> bool:
    """Says whether a list holds tags. `["E-commerce"]` and `[3]` may be categories instead."""
    values = as_strings(values)
    if len(values) == len(tokens or ()):
        return any(map(is_tag, values)) or "".join(values).isdigit()
    return any(value == "O" or value[:2] in ("B-", "I-") for value in values)
