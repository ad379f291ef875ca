"""Records as the keys of their words, by which they are compared."""

from collections.abc import Iterable, Iterator

import numpy as np

from vnner.document import Document
from vnner.model.features import word
from vnner.model.keys import Keys
from vnner.rules.keys import UnitKeys, prefix_keys, unit_keys
from vnner.text.layout import Layout, batches
from vnner.text.units import Offsets

_word_keys = UnitKeys(word)


def record_bounds(layout: Layout) -> Offsets:
    """Record i is the units from bounds[i] up to bounds[i + 1]."""
    return layout.starts.searchsorted(layout.document_starts)


def word_keys(layout: Layout) -> list[Keys]:
    """Of each record's units. Numbers of one length are one word, as they are to a model."""
    keys = _word_keys(layout.text, layout.starts, layout.ends)
    return np.split(keys, record_bounds(layout)[1:-1])


def syllable_layouts(documents: Iterable[Document]) -> Iterator[Layout]:
    return (Layout(batch, "syllable") for batch in batches(documents))


def fingerprints(layout: Layout) -> list[int]:
    """Of each record: the same however it is cased, spaced or tokenised, and 0 if it is blank."""
    bounds = record_bounds(layout)
    keys = prefix_keys(unit_keys(layout.text, layout.starts, layout.ends), bounds)
    return np.where(np.diff(bounds), np.insert(keys, 0, 0)[bounds[1:]], 0).tolist()
