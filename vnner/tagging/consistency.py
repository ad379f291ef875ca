"""Gives each name one type within a document, by a majority vote of its mentions.

The network reads one sentence at a time, so it can take `Huế` for the city in a sentence even
though the rest of the article is about a woman of that name.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from vnner.model.keys import span_keys
from vnner.tagging.span_arrays import SpanArrays
from vnner.text.layout import Layout

_NAME_TYPES = ("PER", "ORG", "LOC")


def unify_name_types(spans: SpanArrays, layout: Layout, labels: Sequence[str]) -> None:
    """Changes the types of outermost names in place. In a tie, a mention keeps its own type."""
    is_name = np.array([label in _NAME_TYPES for label in labels])
    rows = (is_name[spans.types] & (spans.depths == 0)).nonzero()[0]
    if len(rows) < 2:
        return
    # A text often refers to a person by the last word alone: a given name, or a foreign surname.
    # So a person's name also votes for that word.
    people = rows[np.array([label == "PER" for label in labels])[spans.types[rows]]]
    extents = spans.starts[people].tolist(), spans.ends[people].tolist()
    spaces = np.fromiter(map(partial(layout.text.rfind, " "), *extents), np.int64)
    voters = np.concatenate([rows, people[spaces >= 0]])
    starts = np.concatenate([spans.starts[rows], spaces[spaces >= 0] + 1])

    documents = layout.document_starts.searchsorted(starts, "right").astype(np.uint64)
    keys = span_keys(layout.text, starts, spans.ends[voters]) + documents
    names = np.unique(keys, return_inverse=True)[1]
    votes = np.zeros((len(voters), len(labels)))
    np.add.at(votes, (names, spans.types[voters]), 1)
    votes = votes[names[: len(rows)]]
    votes[np.arange(len(rows)), spans.types[rows]] += 0.5
    spans.types[rows] = votes.argmax(axis=1)
