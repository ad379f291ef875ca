"""A trained model as a source of soft labels."""

from collections.abc import Sequence

import numpy as np

from vnner.model.keys import Rows
from vnner.model.trained import Model
from vnner.model.vocabulary import EncodedWords
from vnner.tagging.decoder import Counts
from vnner.tagging.nesting import Parents
from vnner.tagging.network import Network
from vnner.text.units import Offsets


class Teacher:
    """Gives the counts of tags that a model expects, for a student to match."""

    def __init__(self, model: Model, words: EncodedWords) -> None:
        self._vocabulary, self._words = model.vocabulary, words
        self._network = Network(model)

    def __call__(self, units: Rows, bounds: Offsets) -> Counts:
        """The mean counts of its outermost paths, for sentences whose `units` index its words."""
        return self.counts_by_level(units, bounds, ())[0]

    def counts_by_level(
        self, units: Rows, bounds: Offsets, parents: Sequence[Parents]
    ) -> list[Counts]:
        """Those, and the same for each inner level within its `parents`."""
        network = self._network
        distinct, rows = np.unique(units, return_inverse=True)
        table = network.word_gates(self._words.take(distinct))
        phrases = self._vocabulary.segment(self._words.keys[units], bounds)
        emissions = network.emissions(table, rows.astype(np.int32), phrases, bounds)
        counts = [network.decoder.forward_backward(network.outermost(emissions), bounds)[1]]
        for level, own in zip(network.inner_levels, parents, strict=False):
            scores = level.emissions(emissions, own)
            counts.append(level.decoder.forward_backward(scores, own.bounds)[1])
        return counts
