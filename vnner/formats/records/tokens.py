"""Records of tokens and tags, as Hugging Face's datasets have them."""

from contextlib import suppress
from dataclasses import replace

from vnner.document import Document, Record, find_tokens
from vnner.errors import DataError, Place, quoted
from vnner.formats.headings import TEXT_KEYS, TOKEN_KEYS
from vnner.formats.options import ReadOptions
from vnner.formats.records.fields import (
    Fields,
    as_strings,
    is_list,
    keys_named,
    parse_list,
    text_of,
)
from vnner.formats.records.layers import layers_of

_PLAIN = {str, int, float}


def read(fields: Fields, options: ReadOptions, place: Place) -> Document | None:
    """None unless the record has tokens that its labels go by."""
    named = options.token_column
    keys = keys_named(fields, *(TOKEN_KEYS if named is None else [str(named)]))
    if named is None and (options.text_field or not keys):  # The text may itself be a list.
        texts = keys_named(fields, *([options.text_field] if options.text_field else TEXT_KEYS))
        keys = tuple(key for key in texts[:1] if is_list(fields[key]))
    tokens = parse_list(fields[keys[0]]) if keys else None
    if tokens is None and named is not None:
        raise DataError(f"this record has no list {quoted(named)}. Check --token-column.")
    if tokens is None or (tokens and isinstance(tokens[0], dict)):
        return None
    if (strings := as_strings(tokens)) is not tokens and not set(map(type, tokens)) <= _PLAIN:
        raise DataError(f"{quoted(keys[0])} must be a list of strings.")
    own = text_of(fields, options.text_field)
    columns = {name: _column(fields, name) for name in options.columns} or None
    record = Record(fields, keys[0], options.tag_column)
    document = Document(" ".join(strings), (), strings, columns, False, place, None, record)
    if own is None or own[1] == document.text:
        return document
    if find_tokens(own[1], strings) is not None:
        return replace(document, text=own[1])
    # Offsets count from a record's own text, so tokens that do not make it up are for tags alone.
    with suppress(DataError):
        if keys[0] == "tokenized_text" or not all(e.claims for e in layers_of(document, record)):
            return document
    return None


def _column(fields: Fields, name: str) -> list[str]:
    for key in keys_named(fields, name):
        return as_strings(parse_list(fields[key]) or [])
    raise DataError(f"this record has no list {quoted(name)}. Add it, a value for each token.")
