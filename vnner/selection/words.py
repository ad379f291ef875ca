"""Records as the keys of their words, by which they are compared."""

import numpy as np

from vnner.model.features import word
from vnner.model.keys import Keys
from vnner.rules.keys import UnitKeys
from vnner.text.layout import Layout

_word_keys = UnitKeys(word)


def word_keys(layout: Layout) -> list[Keys]:
    """Of each record's units. Numbers of one length are one word, as they are to a model."""
    keys = _word_keys(layout.text, layout.starts, layout.ends)
    return np.split(keys, layout.record_bounds[1:-1])
