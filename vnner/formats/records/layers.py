"""The fields of a record that hold labels, and who made each."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from vnner.document import Document, Record
from vnner.formats.headings import ORIGINAL, TOKEN_KEYS, is_predicted, matching
from vnner.formats.layers import Author, Layer
from vnner.formats.offsets import CODE_POINTS, UTF16
from vnner.formats.options import column_names
from vnner.formats.records import label_studio, spans
from vnner.formats.records.fields import Fields, as_strings, parse_list, text_of
from vnner.formats.tags import is_tag

_TAG_KEYS = ("ner_tags", "ner_labels", "bio_tags")
# Under these, a record may as well have its categories.
_KEYS = (*_TAG_KEYS, "tags", "ner", "labels", "label", "spans", "ents", "annotations", "entities")
_LABELS = re.compile(r"""^\[\{.*labels["']: ?\[""")
_UNKNOWN = Author.UNKNOWN


@lru_cache(256)
def _candidates(
    keys: tuple[str, ...], name: str | int | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The keys that may hold labels, and those that `name` stands for."""
    named = matching(keys, column_names(name))
    originals = [ORIGINAL + key for key in _KEYS]
    known = matching(keys, (*named, *originals, *_KEYS, *filter(is_predicted, keys)))
    return known, named


def layers_of(document: Document, record: Record, names: Sequence[str] = ()) -> list[Layer]:
    """`names` are what numbers for types stand for."""
    fields, found = record.fields, []
    keys, named = _candidates(tuple(fields), record.tag_key)
    if "annotation_id" in fields:  # Label Studio names the field after the project's control.
        keys += tuple(key for key in fields if key not in keys and _LABELS.search(str(fields[key])))
    if "data" in fields and label_studio.is_task(fields):
        claims = partial(spans.claims, names)
        for key, values, author in label_studio.answers(fields):
            found.append(Layer(key, values, author, key in named, claims, CODE_POINTS))
        keys = tuple(key for key in keys if key not in ("annotations", "predictions"))
    for key in keys:
        values = fields[key]
        if type(values) is not list and (values := _as_labels(key, values, record)) is None:
            continue
        if isinstance(values[0], (list, dict, tuple)) if values else not key.endswith(_TAG_KEYS):
            read, unit = _way_to_read(key, values, record)
            found.append(Layer(key, values, _UNKNOWN, key in named, partial(read, names), unit))
        elif _are_tags(key, tags := as_strings(values), document, named):
            found.append(Layer(key, tags, _UNKNOWN, key in named))
    if len(found) == 1 and not (found[0].values or named):  # The labels may be under another key.
        others = [Layer(k, v, claims=found[0].claims) for k, v in fields.items() if spans.fits(v)]
        if others:
            return [layer._replace(author=Author.DOUBTFUL) for layer in (*found, *others)]
    if len(found) == 1 and not (is_predicted(found[0].name) or _has(found[0].values, "score")):
        return found
    return _with_authors(found, fields)


def _way_to_read(key: str, values: list[Any], record: Record) -> tuple[Any, str]:
    """A function for the spans under `key`, and what their tool counts if that is not certain."""
    if "tokenized_text" in record.fields and key.endswith("ner"):
        return spans.token_claims, ""
    if key == "label" and record.fields.get("offset_unit") == "utf-16":
        return spans.utf16_claims, ""
    if record.text_key in TOKEN_KEYS and not text_of(record.fields, None):
        return spans.joined_claims, ""
    is_doccano = key.endswith(("label", "labels")) or _has(values, "start_offset")
    return spans.claims, UTF16 if is_doccano else CODE_POINTS


def _as_labels(key: str, value: Any, record: Record) -> list[Any] | None:
    """A table's cell as a list, or `{"PER": ["Lan"]}` as pairs of a name and a type."""
    if isinstance(value, str) and value.strip() and key != record.text_key:
        if not value.lstrip().startswith(("[", "{")):
            return value.replace(",", " ").split()
        value = (
            parse_list(value) if value.lstrip()[0] == "[" else (parse_list(f"[{value}]") or [0])[0]
        )
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if "entities" in value:  # spaCy's
        return parse_list(value["entities"])
    if key in column_names(record.tag_key) or key.endswith("entities"):
        # Elsewhere, strings are just remarks.
        value = {k: [v] if v and type(v) is str else v or [] for k, v in value.items()}
    if all(isinstance(names, list) for names in value.values()):
        return [[name, label] for label, names in value.items() for name in names]
    return None


def _are_tags(key: str, values: list[str], document: Document, named: Sequence[str]) -> bool:
    """`["E-commerce"]` and `[3]` are categories, unless there is one for each token."""
    if key in named or key.lower().endswith(_TAG_KEYS):
        return True
    if len(values) == len(document.tokens or ()):
        return any(map(is_tag, values)) or "".join(values).isdigit()
    return any(value == "O" or value[:2] in ("B-", "I-") for value in values)


def _has(values: Sequence[Any] | None, key: str) -> bool:
    return bool(values and isinstance(values[0], dict) and values[0].get(key) is not None)


def _with_authors(found: list[Layer], fields: Fields) -> list[Layer]:
    has_original = any(layer.name.startswith(ORIGINAL) for layer in found)
    reviewed = "annotation_id" in fields or fields.get("answer") == "accept"

    def author(layer: Layer) -> Author:
        name, values = layer.name, layer.values
        if name.startswith(ORIGINAL):
            return Author.PEOPLE
        if name == "entities":  # where `predict` writes
            added = len(found) > 1 and not values
            return Author.MODEL if added or has_original or _has(values, "score") else _UNKNOWN
        if has_original:  # People may have corrected these in their tool since.
            return Author.DOUBTFUL if name == "label" or reviewed else Author.MODEL
        is_scored = _has(values, "score") and not reviewed
        return Author.MODEL if is_scored or is_predicted(name) else _UNKNOWN

    found = [e._replace(author=author(e)) if e.author is _UNKNOWN else e for e in found]
    # Tags go before spans, and what `predict` wrote goes last.
    own = ("entities", Author.MODEL)
    found.sort(key=lambda e: ((e.name, e.author) == own, e.values == [], bool(e.claims)))
    rivals = [each for each in found if each.author is _UNKNOWN and each.values]
    if rivals:  # An empty list beside them may be for categories.
        empty = [each for each in found if each.author is _UNKNOWN and each.values == []]
        found = [e._replace(author=Author.NOBODY) if e in empty else e for e in found]
    if rivals and rivals[0].claims and any(each.values != rivals[0].values for each in rivals):
        found = [e._replace(author=Author.DOUBTFUL) if e in rivals else e for e in found]
    return found
