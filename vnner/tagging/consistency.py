"""Gives each name one type within a document, by a majority vote of its mentions.

The network reads one sentence at a time, so it can take `Huế` for the city in a sentence even
though the rest of the article is about a woman of that name.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vnner.tagging.span_arrays import SpanArrays
from vnner.text.layout import Layout

_NAME_TYPES = ("PER", "ORG", "LOC")


def unify_name_types(spans: SpanArrays, layout: Layout, labels: Sequence[str]) -> None:
    """Changes the types of outermost names in place. In a tie, a mention keeps its own type."""
    if len(spans.starts) < 2:
        return
    types = [number for number, label in enumerate(labels) if label in _NAME_TYPES]
    is_name = np.array([label in _NAME_TYPES for label in labels])
    rows = (is_name[spans.types] & (spans.depths == 0)).nonzero()[0]
    documents = layout.document_starts.searchsorted(spans.starts[rows], "right").tolist()
    extents = zip(spans.starts[rows].tolist(), spans.ends[rows].tolist(), strict=True)
    names = [layout.text[start:end] for start, end in extents]
    mentions = list(zip(documents, names, spans.types[rows].tolist(), strict=True))
    votes = Counter(mentions)
    # A text often refers to a person by the last word alone: a given name, or a foreign surname.
    votes.update(
        (document, name.split()[-1], type_)
        for document, name, type_ in mentions
        if labels[type_] == "PER" and " " in name
    )
    for row, (document, name, own) in zip(rows.tolist(), mentions, strict=True):
        most = votes[document, name, own]
        for other in types:
            if (count := votes.get((document, name, other), 0)) > most:
                spans.types[row], most = other, count
