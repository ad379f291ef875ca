"""Augments the data anew for each epoch, by mention replacement and case and accent noise."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vnner.model.keys import Rows
from vnner.text.normal import unaccented
from vnner.text.units import Offsets
from vnner.training.corpus import Corpus, WordIndex, concatenate, ranges

# The ways in which people type a sentence, and the share of the noise that each gets.
_VARIANTS: dict[Callable[[str], str], float] = {
    str.lower: 0.35,
    unaccented: 0.3,
    lambda form: unaccented(form.lower()): 0.28,
    str.upper: 0.07,
}


class Noise:
    """Changes the case or accents of `share` of the sentences. It adds the new forms to `index`."""

    def __init__(self, index: WordIndex, share: float) -> None:
        originals = list(index)
        changed = [
            [index[change(form) or form, *columns] for form, *columns in originals]
            for change in _VARIANTS
        ]
        self.variants = np.array([range(len(originals)), *changed], np.int32)  # [variants, words]
        self._probabilities = [1 - share, *(share * part for part in _VARIANTS.values())]

    def expected_counts(self, corpus: Corpus) -> NDArray[Any]:
        """Returns how often each word will occur in an epoch."""
        counts = np.bincount(corpus.units, minlength=self.variants.shape[1])
        return np.bincount(self.variants.ravel(), np.outer(self._probabilities, counts).ravel())

    def __call__(self, units: Rows, lengths: Offsets, random: np.random.Generator) -> Rows:
        choices = random.choice(len(self.variants), len(lengths), p=self._probabilities)
        return self.variants[np.repeat(choices, lengths), units]


def swap_mentions(
    corpus: Corpus, share: float, random: np.random.Generator, *more_donors: Corpus
) -> Corpus:
    """Replaces `share` of the entities by others of their type, so the model must use context.

    The donors are the outermost entities of all the corpora. Each brings its inner entities.
    """
    pool = concatenate(corpus, *more_donors)
    first, stop, type_ = corpus.levels[0].T
    pool_types = pool.levels[0][:, 2]
    by_type, sizes = pool_types.argsort(kind="stable"), np.bincount(pool_types)
    donors = by_type[(sizes.cumsum() - sizes)[type_] + random.integers(sizes[type_])]
    donors = np.where(random.random(len(type_)) < share, donors, np.arange(len(type_)))
    donor_first, donor_stop, _ = pool.levels[0][donors].T

    # The new corpus is a gap, a mention, a gap and so on, each copied from the pool.
    starts, stops = np.empty((2, 2 * len(type_) + 1), np.int64)
    starts[0::2], stops[0::2] = np.append(0, stop), np.append(first, len(corpus.units))
    starts[1::2], stops[1::2] = donor_first, donor_stop
    edges = (stops - starts).cumsum()
    growth = np.concatenate([[0], edges[1::2] - stop])

    def moved(spans: Offsets) -> Offsets:
        offsets = spans[:, 0].searchsorted(donor_first)
        counts = spans[:, 0].searchsorted(donor_stop) - offsets
        shifts = np.repeat(edges[:-1:2] - donor_first, counts)
        return spans[ranges(offsets, counts)] + np.outer(shifts, [1, 1, 0])

    return Corpus(
        pool.units[ranges(starts, stops - starts)],
        corpus.bounds + growth[stop.searchsorted(corpus.bounds, "right")],
        corpus.records,
        tuple(map(moved, pool.levels)),
    )
