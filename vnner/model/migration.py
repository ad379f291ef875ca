"""Converts model format 1, which stored words as text and had no lexicon or checksums."""

from collections.abc import Mapping, Sequence

import numpy as np

from vnner.model.config import Architecture
from vnner.model.keys import UNKNOWN, Keys, keys_of
from vnner.model.trained import Weights
from vnner.model.vocabulary import CHARACTERS, embedding_name, table_names
from vnner.text.units import code_points

VOCABULARY = "vocabulary.json"


def keyed_tables(values: Mapping[str, Sequence[str]], config: Architecture) -> dict[str, Keys]:
    """Returns the keys of each table, still in the order of its rows."""
    alphabet = code_points("".join(values[CHARACTERS])).astype(np.uint64)
    return {n: alphabet if n == CHARACTERS else keys_of(values[n]) for n in table_names(config)}


def migrated_weights(weights: Weights, tables: Mapping[str, Keys]) -> Weights:
    """Renames the weights, and puts the rows of each table in the order of its sorted keys."""
    orders = {embedding_name(n): np.r_[UNKNOWN, keys.argsort() + 1] for n, keys in tables.items()}
    migrated = {}
    for name, values in weights.items():
        member, _, part = name.partition(".")
        # Without checksums, many zeros are the sign of a broken copy. Only transitions have any.
        if part != "transitions" and 4 * np.count_nonzero(values) < 3 * values.size:
            raise ValueError(f"much of {part} is zeros")
        if part in orders:
            if len(values) != len(orders[part]):
                raise ValueError(f"it does not fit {VOCABULARY}")
            values = values[orders[part]]
        part = part.replace("lstm.ahead", "forward_lstm").replace("lstm.behind", "backward_lstm")
        migrated[f"{member}.{part}"] = values
    return migrated
