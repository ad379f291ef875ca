"""Implements knowledge distillation: a teacher gives pseudo-labels and soft labels to a student."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vnner.model.keys import Rows
from vnner.model.trained import Model
from vnner.model.vocabulary import EncodedWords
from vnner.tagging.decoder import Counts, Floats
from vnner.tagging.nesting import Parents
from vnner.tagging.predictor import Predictor
from vnner.text.units import Offsets
from vnner.training.corpus import Corpus

_CHUNK = 1000  # This many sentences are labelled at a time, which bounds memory.


class Teacher:
    """Labels sentences, whose units index `words`, with a trained model.

    Its soft labels are `weight` of a student's target, and the sentence's own tags are the rest.
    """

    def __init__(self, model: Model, words: EncodedWords, weight: float = 1.0) -> None:
        self._vocabulary, self._words, self.weight = model.vocabulary, words, weight
        self._predictor = Predictor(model)

    def soft_labels(
        self, units: Rows, bounds: Offsets, parents: Sequence[Parents] = ()
    ) -> list[Counts]:
        """Returns the expected counts of the outermost level, and of those inside `parents`."""
        predictor, emissions = self._predictor, self._emissions(units, bounds)
        counts = [predictor.decoder.forward_backward(predictor.outermost(emissions), bounds)[1]]
        for level, own in zip(predictor.inner_levels, parents, strict=False):
            scores = level.emissions(emissions, own)
            counts.append(level.decoder.forward_backward(scores, own.bounds)[1])
        return counts

    def mixed_with(
        self, gold: list[Counts], units: Rows, bounds: Offsets, parents: Sequence[Parents]
    ) -> list[Counts]:
        """Returns, for each level, the weighted mean of the gold counts and the soft labels."""
        mixed, soft_labels = [], self.soft_labels(units, bounds, parents)
        for (tags, transitions), soft in zip(gold, soft_labels, strict=True):
            tags = tags + self.weight * (soft.marginals - tags)
            transitions = transitions + self.weight * (soft.transition_counts - transitions)
            mixed.append(Counts(tags, transitions))
        return mixed

    def pseudo_labelled(
        self, corpus: Corpus, second_opinion: Callable[[range], Floats] | None = None
    ) -> Corpus:
        """Returns the corpus with the entities that the model predicts.

        `second_opinion` gives another model's scores [units, tags] for a range of sentences.
        They are added to this one's emissions, which makes a product of experts.
        """
        predictor, chunks = self._predictor, []
        for start, stop in pairwise([*range(0, len(corpus), _CHUNK), len(corpus)]):
            first = corpus.bounds[start]
            bounds = corpus.bounds[start : stop + 1] - first
            emissions = self._emissions(corpus.units[first : first + bounds[-1]], bounds)
            scores = predictor.outermost(emissions)
            if second_opinion:
                scores = scores + second_opinion(range(start, stop))
            tokens = np.arange(len(scores) + 2)  # An entity may start or end at any unit.
            levels = [predictor.decoder.decode(scores, bounds, tokens, False).spans]
            for level in predictor.inner_levels:
                levels.append(level.decode(emissions, levels[-1], tokens, False).spans)
            chunks.append([spans + np.array([first, first, 0]) for spans in levels])
        return replace(corpus, levels=tuple(map(np.concatenate, zip(*chunks, strict=True))))

    def _emissions(self, units: Rows, bounds: Offsets) -> Floats:
        distinct, rows = np.unique(units, return_inverse=True)
        gates = self._predictor.word_gates(self._words.take(distinct))
        phrases = self._vocabulary.segment(self._words.keys[units], bounds)
        return self._predictor.emissions(gates, rows.astype(np.int32), phrases, bounds)
