"""Records of tokens and tags, as Hugging Face's datasets have them."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from vnner.document import Document
from vnner.errors import DataError
from vnner.formats.findings import quoted
from vnner.formats.options import Role, WriteOptions
from vnner.formats.records.fields import (
    SPAN_KEYS,
    TAG_KEYS,
    TOKEN_KEYS,
    Fields,
    dumps,
    find_key,
    other_fields,
    put,
)
from vnner.formats.schemes import tagged
from vnner.formats.source import Source

_PREDICTED_KEYS = ("predictions", "predicted", "pred_tags", "preds", "pred")


def tokens_of(fields: Fields, source: Source) -> list[str] | None:
    named = source.options.token_column
    key = find_key(fields, TOKEN_KEYS if named is None else (str(named),), list)
    if key is None and named is not None:
        raise DataError(f"this record has no list {quoted(named)}. Check --token-column.")
    if key is None or (fields[key] and isinstance(fields[key][0], dict)):
        return None
    kinds = set(map(type, fields[key]))
    if not kinds <= {str, int, float}:
        raise DataError(f"{quoted(key)} must be a list of strings.")
    return fields[key] if kinds == {str} else [str(token) for token in fields[key]]


def tag_keys(source: Source) -> tuple[str, ...]:
    named = source.options.tag_column
    gold = TAG_KEYS if named is None else (str(named),)
    return (*_PREDICTED_KEYS, *TAG_KEYS, *gold) if source.role is Role.PREDICTED else gold


def tags_key(fields: Fields, source: Source) -> str | None:
    key = find_key(fields, tag_keys(source), list)
    # doccano's `label` is a list too, but of spans.
    if key in SPAN_KEYS and all(isinstance(value, list | dict) for value in fields[key]):
        return None
    return key


def values_of(fields: Fields, name: str, tokens: Sequence[str]) -> list[str]:
    """A value for each token, such as its tag or its POS."""
    key = find_key(fields, (name,), list)
    if key is None:
        raise DataError(f"this record has no list {quoted(name)}. Add it, a value for each token.")
    if len(fields[key]) != len(tokens):
        raise DataError(
            f"there are {len(tokens)} tokens but {len(fields[key])} values in {quoted(key)}. "
            "Give one for each token."
        )
    return ["" if value is None else str(value) for value in fields[key]]


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    for document, tokens, tags in tagged(documents, options.scheme):
        fields = other_fields(document)
        put(fields, "tokens", list(tokens))
        fields.update(document.columns or {})
        fields["ner_tags"] = tags
        out.write(dumps(fields) + "\n")
