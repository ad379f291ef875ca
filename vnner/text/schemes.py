"""Defines the tag schemes, such as BIO, which encode spans as one tag for each token."""

from collections.abc import Iterable
from functools import lru_cache

from vnner.errors import UsageError

# The four prefixes are for a one-token entity, and for a first, a middle and a last token.
SCHEMES = {
    "BIO": "BBII",
    "BIOES": "SBIE",
    "BILOU": "UBIL",
    "BMES": "SBME",
    "IOB1": "IIII",  # but B where an entity follows another of its type
    "IO": "IIII",
}
_ALIASES = {"IOB2": "BIO", "IOB": "BIO", "IOBES": "BIOES", "BILUO": "BILOU"}


def scheme_named(name: str) -> str:
    scheme = _ALIASES.get(name.upper(), name.upper())
    if scheme not in SCHEMES:
        raise UsageError(f"--scheme {name!r} is unknown. Choose from {', '.join(SCHEMES)}.")
    return scheme


@lru_cache(1024)
def _tags_of(label: str, scheme: str) -> tuple[str, ...]:
    return tuple(f"{prefix}-{label}" for prefix in SCHEMES[scheme])


def encode(spans: Iterable[tuple[int, int, str]], length: int, scheme: str) -> list[str]:
    """Returns the tags of `length` tokens, given spans of (first token, stop token, type)."""
    tags = ["O"] * length
    for first, stop, label in spans:
        only, opening, middle, closing = _tags_of(label, scheme)
        if stop - first == 1:
            tags[first] = only
        else:
            tags[first:stop] = [middle] * (stop - first)
            tags[first], tags[stop - 1] = opening, closing
        if scheme == "IOB1" and first and tags[first - 1][2:] == label:
            tags[first] = f"B-{label}"
    return tags
