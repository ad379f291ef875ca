"""A fresh variant of the corpus for each epoch: mentions swapped, case and accents changed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vnner.model.keys import Rows
from vnner.text.normal import unaccented
from vnner.text.units import Offsets
from vnner.training.corpus import Corpus, WordTypes, ranges

# The ways in which people retype a sentence, and the share of the noise that each gets.
_RETYPINGS: dict[Callable[[str], str], float] = {
    str.lower: 0.35,
    unaccented: 0.3,
    lambda form: unaccented(form.lower()): 0.28,
    str.upper: 0.07,
}


class Noise:
    """Retypes `share` of the sentences. Making it adds the retyped forms to `word_types`."""

    def __init__(self, word_types: WordTypes, share: float) -> None:
        originals = list(word_types)
        retyped = [
            [word_types[retype(form) or form, *columns] for form, *columns in originals]
            for retype in _RETYPINGS
        ]
        # [1 + retypings, word types]: what each word type becomes
        self.variants = np.array([range(len(originals)), *retyped], np.int32)
        self._odds = [1 - share, *(share * part for part in _RETYPINGS.values())]

    def expected_counts(self, corpus: Corpus) -> NDArray[Any]:
        """How often each word type will occur in an epoch."""
        counts = np.bincount(corpus.units, minlength=self.variants.shape[1])
        return np.bincount(self.variants.ravel(), np.outer(self._odds, counts).ravel())

    def __call__(self, units: Rows, lengths: Offsets, random: np.random.Generator) -> Rows:
        """The word types of sentences of these `lengths`, with some sentences retyped."""
        choices = random.choice(len(self._odds), len(lengths), p=self._odds)
        return self.variants[np.repeat(choices, lengths), units]


def swap_mentions(corpus: Corpus, share: float, random: np.random.Generator) -> Corpus:
    """`share` of the entities give way to others of their type, so that context has to count.

    Only outermost ones do, and each donor brings along those that it holds.
    """
    first, stop, type_ = corpus.spans.T
    by_type, sizes = type_.argsort(kind="stable"), np.bincount(type_)
    donors = by_type[(sizes.cumsum() - sizes)[type_] + random.integers(sizes[type_])]
    donors = np.where(random.random(len(type_)) < share, donors, np.arange(len(type_)))

    # The new corpus is a gap, a mention, a gap and so on, each copied from the old one.
    starts, stops = np.empty((2, 2 * len(type_) + 1), np.int64)
    starts[0::2], stops[0::2] = [0, *stop], [*first, len(corpus.units)]
    starts[1::2], stops[1::2] = first[donors], stop[donors]
    edges = (stops - starts).cumsum()
    growth = np.concatenate([[0], edges[1::2] - stop])

    def carried(inner: Offsets) -> Offsets:
        offsets = inner[:, 0].searchsorted(first[donors])
        counts = inner[:, 0].searchsorted(stop[donors]) - offsets
        shifts = np.repeat(edges[:-1:2] - first[donors], counts)
        return inner[ranges(offsets, counts)] + np.outer(shifts, [1, 1, 0])

    return Corpus(
        corpus.units[ranges(starts, stops - starts)],
        corpus.bounds + growth[stop.searchsorted(corpus.bounds, "right")],
        np.stack([edges[:-1:2], edges[1::2], type_], axis=1),
        corpus.records,
        tuple(map(carried, corpus.inner)),
    )
