"""Learns a list of words and phrases, by segmenting the text with a unigram language model."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.model.keys import Rows, keys_of
from vnner.model.lexicon import PhraseList, Segmentation
from vnner.text.normal import unaccented
from vnner.text.units import Offsets

MIN_COUNT = 10
_MAX_PHRASES = 135_000
# These are subtracted from a phrase's log probability, by its length in units.
# Lower ones glue function words to names, which then have rare vectors in place of their own.
_PENALTIES = np.array([0, 0, 2.5, 10.0, 16.0])
UNACCENTED_SHARE = 0.05  # the prior probability that text is typed without accents
_ROUNDS = 3

Counts = NDArray[np.float64]


class Phrases(NamedTuple):
    """Lists the phrases. Row 0 is for unknown units, then come single units, then the rest."""

    spellings: list[str]
    counts: Counts


def phrase_list(phrases: Phrases, *, aliases: bool) -> PhraseList:
    """Builds the list. With `aliases`, an unaccented phrase maps to its commonest full form."""
    spellings, counts = phrases.spellings[1:], phrases.counts[1:].tolist()
    rows = {spelling: row for row, spelling in enumerate(spellings, 1)}
    weights = defaultdict(float, zip(spellings, counts, strict=True))
    for row in np.argsort(counts, kind="stable")[::-1] if aliases else ():
        if (bare := unaccented(spellings[row])) != spellings[row]:
            rows.setdefault(bare, row + 1)
            weights[bare] += UNACCENTED_SHARE * counts[row]
    probabilities = np.array([weights[spelling] + 1 for spelling in rows]) / sum(counts)
    costs = _PENALTIES[[spelling.count(" ") + 1 for spelling in rows]] - np.log(probabilities)
    keys = keys_of(list(rows))
    order = keys.argsort()
    eighths = np.rint(8 * costs).clip(0, 255).astype(np.uint8)
    return PhraseList(keys[order], eighths[order], np.array(list(rows.values()), np.int32)[order])


def first_units(segmentation: Segmentation) -> NDArray[np.bool_]:
    return segmentation.places <= kernels.FIRST


def learn_phrases(words: Sequence[str], units: Rows, bounds: Offsets) -> Phrases:
    """Learns phrases by hard EM. `units` index `words`, whose first stands for all rare words."""
    spellings, counts = list(words), [np.bincount(units, minlength=len(words))]
    alphabetic = np.array([word.isalpha() for word in words])[units]
    joins_next = alphabetic & np.append(alphabetic[1:], False)
    joins_next[bounds[1:] - 1] = False
    starts = np.flatnonzero(joins_next).astype(np.int32)
    for length in range(2, kernels.LONGEST_PHRASE + 1):
        runs, run_counts = _common_ngrams(units, starts, length)
        spellings += [" ".join(map(words.__getitem__, run)) for run in runs.tolist()]
        counts.append(run_counts)
        starts = starts[joins_next[starts + length - 1]]

    phrases = Phrases(spellings, np.concatenate(counts).astype(float))
    unit_keys = keys_of(words)[units]
    for rounds_left in reversed(range(_ROUNDS)):
        found = phrase_list(phrases, aliases=False).segment(unit_keys, bounds)
        uses = np.bincount(found.phrases[first_units(found)], minlength=len(phrases.counts))
        longer = len(words) + np.argsort(-uses[len(words) :], kind="stable")
        longer = longer[uses[longer] >= MIN_COUNT][: _MAX_PHRASES << rounds_left]
        kept = np.concatenate([np.arange(len(words)), longer])
        phrases = Phrases([phrases.spellings[row] for row in kept], uses[kept].astype(float))
        print(f"{len(longer):,} phrases, down to {uses[longer[-1]]} uses", flush=True)
    return phrases


def _common_ngrams(units: Rows, starts: Rows, length: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns the frequent n-grams of this length that begin at `starts`, and their counts."""
    codes = np.zeros(len(starts), np.uint64)
    for position in range(length):
        codes |= units[starts + position].astype(np.uint64) << np.uint64(16 * position)
    codes, counts = np.unique(codes, return_counts=True)
    common = counts >= MIN_COUNT
    shifts = 16 * np.arange(length, dtype=np.uint64)
    return codes[common, None] >> shifts & np.uint64(0xFFFF), counts[common]
