"""Says which fields of a record hold labels, and which of those are gold or predictions."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from vnner.document import ORIGINAL, Record
from vnner.errors import DataError
from vnner.formats.headings import is_predicted, matching
from vnner.formats.records import label_studio
from vnner.formats.records.fields import Fields, as_strings, parse_list
from vnner.formats.tags import is_tag

_TAG_FIELDS = ("ner_tags", "ner_labels", "bio_tags")
# Some of these may hold a record's categories instead, which are then not labels.
_FIELDS = (
    *_TAG_FIELDS,
    "tags",
    "ner",
    "labels",
    "label",
    "spans",
    "ents",
    "annotations",
    "entities",
)
_LABEL_STUDIO_SPANS = re.compile(r"""^\[\{.*labels["']: ?\[""")

# A list of tags or of spans for each field. None is a Label Studio task that nobody finished.
Labels = Mapping[str, Sequence[Any] | None]


def find_labels(
    fields: Fields, text_key: str, tokens: Sequence[str] | None, named: tuple[str, ...]
) -> Labels:
    """Returns the fields that hold labels: the documented ones, and those that the user `named`."""
    keys, named = _candidates(tuple(fields), named)
    if "annotation_id" in fields:  # Label Studio names the field after the project's control.
        keys += tuple(key for key in fields if _LABEL_STUDIO_SPANS.search(str(fields[key])))
    found = label_studio.labels(fields) if label_studio.is_task(fields) else {}
    for key in keys:
        values = fields[key]
        if key == text_key or key in found:
            continue
        if type(values) is not list and (values := _as_list(values, key in named, key)) is None:
            continue
        if not values or isinstance(values[0], list | dict | tuple):
            found[key] = values
        elif key in named or key.lower().endswith(_TAG_FIELDS) or _are_tags(values, tokens):
            found[key] = as_strings(values)
    return found


def is_tag_list(key: str, values: Sequence[Any]) -> bool:
    return isinstance(values[0], str) if values else key.endswith(_TAG_FIELDS)


def find_predictions(labels: Labels, fields: Fields) -> tuple[str, ...]:
    """Returns the keys of those `labels` that a model made, in the record's order."""
    has_original = any(key.startswith(ORIGINAL) for key in labels)

    def is_prediction(key: str, values: Sequence[Any] | None) -> bool:
        is_scored = bool(values and type(values[0]) is dict and values[0].get("score") is not None)
        if key == "entities":  # This is where `predict` writes.
            return is_scored or has_original or (not values and len(labels) > 1)
        if key.startswith(ORIGINAL) or is_reviewed(fields):
            return False
        if label_studio.is_task(fields):
            return key == "predictions" and not label_studio.is_converted(fields)
        # People may have corrected `label` in doccano since `predict` wrote it.
        return is_scored or is_predicted(key) or (has_original and key != "label")

    return tuple(key for key in fields if key in labels and is_prediction(key, labels[key]))


def is_reviewed(fields: Fields) -> bool:
    """Says whether Label Studio or Prodigy shows that a person finished this record."""
    return bool(fields.get("annotation_id")) or fields.get("answer") == "accept"


def gold_key(record: Record) -> str | None:
    """Returns the field of the gold: the first with tags, or else the one with spans."""
    gold = {k: v for k, v in record.labels.items() if k not in record.predictions and v is not None}
    if len(gold) < 2:
        return next(iter(gold), None)
    filled = [key for key, values in gold.items() if values]
    tags = [key for key in filled if is_tag_list(key, gold[key])]
    is_corrected = len({key.startswith(ORIGINAL) for key in gold}) > 1
    if is_corrected or (not tags and any(gold[key] != gold[filled[0]] for key in filled)):
        raise DataError(f"the gold may be in {' or '.join(gold)}. Say which with --tag-column.")
    return [*tags, *filled, *gold][0]


def predicted_key(record: Record) -> str | None:
    """Returns the last field that a model made, or else the last that is not marked as gold."""
    unmarked = [k for k, v in record.labels.items() if not k.startswith(ORIGINAL) and v is not None]
    if label_studio.is_task(record.fields):
        unmarked = []
    return next(reversed(record.predictions or unmarked), None)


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
    """`["E-commerce"]` and `[3]` are categories, unless there is one for each token."""
    values = as_strings(values)
    if len(values) == len(tokens or ()):
        return any(map(is_tag, values)) or "".join(values).isdigit()
    return any(value == "O" or value[:2] in ("B-", "I-") for value in values)
