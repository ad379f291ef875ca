"""A trained model as a source of soft labels."""

import numpy as np

from vnner.model.keys import Rows
from vnner.model.trained import Model
from vnner.model.vocabulary import EncodedWords
from vnner.tagging.decoder import Counts, Decoder
from vnner.tagging.network import Network
from vnner.text.units import Offsets


class Teacher:
    def __init__(self, model: Model, words: EncodedWords) -> None:
        self._vocabulary, self._words = model.vocabulary, words
        self._network = Network(model)
        self._decoder = Decoder(self._network.transitions)

    def __call__(self, units: Rows, bounds: Offsets) -> Counts:
        """The mean counts of its paths, for sentences whose `units` index its words."""
        distinct, rows = np.unique(units, return_inverse=True)
        table = self._network.word_gates(self._words.take(distinct))
        phrases = self._vocabulary.segment(self._words.keys[units], bounds)
        emissions = self._network.emissions(table, rows.astype(np.int32), phrases, bounds)
        return self._decoder.forward_backward(emissions, bounds)[1]
