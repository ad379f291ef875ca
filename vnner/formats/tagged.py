"""Documents as tokens and tags, for the writers that need those."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from vnner.document import Document
from vnner.text.schemes import encode
from vnner.text.spans import Adjustments, flat_spans, piece_offsets, whole_token_spans

logger = logging.getLogger(__name__)


def tagged(
    documents: Iterable[Document], scheme: str
) -> Iterator[tuple[Document, Sequence[str], list[str]]]:
    """Each document with its tokens, or its units if it has none, and a tag for each."""
    adjustments, joined = Adjustments(), 0
    for document in documents:
        tokens, spans = document.tokens, whole_token_spans(document)
        if spans is None:
            starts, ends = piece_offsets(document)
            spans = flat_spans(document.entities, starts, ends, adjustments)
        if tokens is None:
            tokens = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
        if scheme == "IO":
            joined += sum((a.stop, a.label) == (b.first, b.label) for a, b in pairwise(spans))
        yield document, tokens, encode(spans, len(tokens), scheme)
    if adjustments:
        remedy = " Tags hold the outermost; jsonl, csv and enamex hold nested ones too."
        logger.warning("%s%s", adjustments, remedy * bool(adjustments.nested))
    if joined:
        logger.warning("IO tags join %d entities to the one before. BIO keeps them apart.", joined)


def as_cells(values: Sequence[str]) -> Sequence[str]:
    """Tokens or other values that cannot break a line or a row."""
    joined = " ".join(values)
    if joined.isprintable() and "  " not in f" {joined} ":
        return values
    return [" ".join(value.split()) or "_" for value in values]
