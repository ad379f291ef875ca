"""Tag schemes. Spans are the truth, and a scheme is one way of spelling them as tags."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from vnner.document import Document
from vnner.errors import UsageError
from vnner.text.spans import Adjustments, Span, flat_spans, piece_offsets

logger = logging.getLogger(__name__)

# The prefixes of an entity's only token, and of its first, middle and last ones.
SCHEMES = {
    "BIO": "BBII",
    "BIOES": "SBIE",
    "BILOU": "UBIL",
    "BMES": "SBME",
    "IOB1": "IIII",  # but B where an entity follows another of its type
    "IO": "IIII",
}
_OTHER_NAMES = {"IOB2": "BIO", "IOB": "BIO", "IOBES": "BIOES", "BILUO": "BILOU"}
_OPENING, _CLOSING = frozenset("BSU"), frozenset("ELSU")


class Chunk(NamedTuple):
    """A span as conlleval finds it, with the prefixes of its first and last tags."""

    span: Span
    opening: str
    closing: str

    def fits(self, scheme: str) -> bool:
        if scheme in ("BIOES", "BILOU", "BMES"):
            return self.opening in _OPENING and self.closing in _CLOSING
        return self.opening in _OPENING or scheme != "BIO"


def chunks(tags: Iterable[tuple[int, str, str]]) -> Iterator[Chunk]:
    """From the position, prefix and type of each tag other than O."""
    first = stop = -1
    label = opening = closing = ""
    for index, prefix, kind in tags:
        if index != stop or kind != label or prefix in _OPENING or closing in _CLOSING:
            if label:
                yield Chunk(Span(first, stop, label), opening, closing)
            first, label, opening = index, kind, prefix
        stop, closing = index + 1, prefix
    if label:
        yield Chunk(Span(first, stop, label), opening, closing)


def scheme_of(tags: Sequence[tuple[int, str, str]], evidence: int = 1) -> str:
    """BIO, unless the prefixes show another, or at least `evidence` spans lack their B."""
    prefixes = {prefix for _, prefix, _ in tags}
    found = list(chunks(tags))
    unopened = sum(chunk.opening not in _OPENING for chunk in found)
    if unopened >= evidence and unopened * 2 > len(found):
        return "IOE" if "E" in prefixes else "IOB1" if "B" in prefixes else "IO"
    if sum(chunk.closing in _CLOSING for chunk in found) * 3 > len(found):
        return "BMES" if "M" in prefixes else "BILOU" if prefixes & {"L", "U"} else "BIOES"
    return "BIO"


def scheme_named(name: str) -> str:
    scheme = _OTHER_NAMES.get(name.upper(), name.upper())
    if scheme not in SCHEMES:
        raise UsageError(f"--scheme {name!r} is unknown. Choose from {', '.join(SCHEMES)}.")
    return scheme


def encode(spans: Iterable[Span], length: int, scheme: str) -> list[str]:
    only, opening, middle, closing = tuple(SCHEMES[scheme])
    tags = ["O"] * length
    for first, stop, label in spans:
        if stop - first == 1:
            tags[first] = f"{only}-{label}"
        else:
            tags[first:stop] = [f"{middle}-{label}"] * (stop - first)
            tags[first], tags[stop - 1] = f"{opening}-{label}", f"{closing}-{label}"
        if scheme == "IOB1" and first and tags[first - 1][2:] == label:
            tags[first] = f"B-{label}"
    return tags


def tagged(
    documents: Iterable[Document], scheme: str
) -> Iterator[tuple[Document, Sequence[str], list[str]]]:
    """Each document with its tokens, or its units if it has none, and a tag for each."""
    tally, joined = Adjustments(), 0
    for document in documents:
        tokens, spans = document.tokens, _spans_by_counting(document)
        if tokens is None or spans is None:
            starts, ends = piece_offsets(document)
            spans = flat_spans(document.entities, starts, ends, tally)
            if tokens is None:
                tokens = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
        if scheme == "IO":
            joined += sum((a.stop, a.label) == (b.first, b.label) for a, b in pairwise(spans))
        yield document, tokens, encode(spans, len(tokens), scheme)
    if tally:
        logger.warning("%s", tally)
    if joined:
        logger.warning("IO tags join %d entities to the one before. BIO keeps them apart.", joined)


def _spans_by_counting(document: Document) -> list[Span] | None:
    """A quick way for the usual case: whole tokens that hold no spaces, and no nesting."""
    spans: list[Span] = []
    text = f" {document.text} "
    if document.tokens is None or (
        document.entities and text.count(" ") != len(document.tokens) + 1
    ):
        return None
    position = stop = 0
    for start, end, label, _, _ in document.entities:
        if start < position or text[start] != " " or text[end + 1] != " ":
            return None
        first = stop + text.count(" ", position, start)
        position, stop = end + 1, first + text.count(" ", start, end + 1)
        spans.append(Span(first, stop, label))
    return spans


def as_cell(token: str) -> str:
    """A token that cannot break a line or a row."""
    return token if token.isalnum() else " ".join(token.split()) or "_"
