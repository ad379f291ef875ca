"""With no model: records that between them hold the pool's usual words, and the rules' matches."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from zlib import crc32

import numpy as np

from vnner.document import Document
from vnner.selection.coverage import Candidate, Coverage
from vnner.selection.shortlist import Shortlist
from vnner.selection.words import word_keys
from vnner.text.layout import Layout, syllable_layouts
from vnner.text.units import Offsets

_MATCH_WEIGHT = 20.0  # of a matched word: more than any common one, so the matches vary too


def varied_picks(
    pool: Iterable[Document], matched: Shortlist, others: Shortlist, labelled: Iterable[Document]
) -> Iterator[Document]:
    """By turns a record with entities and one without, which shows what the rules lack."""
    for document in pool:
        # A sample that is as good as random, and the same on every run.
        chance = crc32(document.text.encode(errors="replace"))
        (matched if document.entities else others).offer(document, chance)
    samples = [list(syllable_layouts(each.documents())) for each in (matched, others)]
    counts = Counter(chain.from_iterable(_distinct_words(chain(*samples))))
    coverage = Coverage()
    for words in _distinct_words(syllable_layouts(labelled)):
        coverage.add(words)
    picks = [
        coverage.picks([each for layout in sample for each in _candidates(layout, counts)])
        for sample in samples
    ]
    return filter(None, chain.from_iterable(zip_longest(*picks)))


def _distinct_words(layouts: Iterable[Layout]) -> Iterator[list[int]]:
    return (np.unique(words).tolist() for layout in layouts for words in word_keys(layout))


def _candidates(layout: Layout, counts: Counter[int]) -> Iterator[Candidate]:
    starts: list[Offsets] = np.split(layout.starts, layout.record_bounds[1:-1])
    records = layout.documents, layout.document_starts[:-1], starts, word_keys(layout)
    for document, offset, own_starts, words in zip(*records, strict=True):
        weights = np.log([counts[word] + 0.1 for word in words.tolist()])
        for entity in document.entities:
            first, stop = own_starts.searchsorted([offset + entity.start, offset + entity.end])
            weights[first:stop] = _MATCH_WEIGHT
        yield Candidate.of(document, words, weights)
