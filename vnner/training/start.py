"""What a training run starts from."""

from typing import NamedTuple

import numpy as np

from vnner.model.config import Architecture
from vnner.model.trained import Model
from vnner.model.vocabulary import Vocabulary, table_names
from vnner.training.vectors import Vectors


class Start(NamedTuple):
    """The weights and words that a new model takes over."""

    model: Model | None = None  # `base`, or that of --init; without one, weights are random
    vectors: Vectors | None = None

    def vocabulary(self, architecture: Architecture) -> Vocabulary:
        """The values that are known before the data is seen."""
        tables = dict.fromkeys(table_names(architecture), np.empty(0, np.uint64))
        if self.model:
            tables |= self.model.vocabulary.tables
        if self.vectors:
            tables["word"] = np.union1d(tables["word"], self.vectors.keys[: self.vectors.listed])
        return Vocabulary(
            architecture, tables, self.model.vocabulary.lexicon if self.model else None
        )
