from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import Document, Entity
from vnner.model.config import Architecture
from vnner.text.spans import Span, from_tokens
from vnner.training.augment import swap_mentions
from vnner.training.corpus import WordIndex, concatenate, encode


def mentions(corpus):
    return {(kind, *corpus.units[first:stop]) for first, stop, kind in corpus.levels[0]}


def contexts(corpus):
    """Each sentence, with each mention reduced to its type."""
    units = corpus.units.astype(object)
    for first, stop, kind in corpus.levels[0]:
        units[first:stop] = [f"type {kind}"] + [None] * (stop - first - 1)
    return [[u for u in units[a:b] if u is not None] for a, b in pairwise(corpus.bounds)]


@given(st.integers(0, 1000))
def test_swapping_changes_mentions_only(data, seed):
    documents = list(vnner.read(data / "dev.conll"))
    labels = sorted({entity.label for document in documents for entity in document.entities})
    corpus = encode(documents, Architecture(), labels, WordIndex())
    swapped = swap_mentions(corpus, 0.5, np.random.default_rng(seed))
    assert swapped.units.tolist() != corpus.units.tolist()
    assert contexts(swapped) == contexts(corpus)
    assert mentions(swapped) <= mentions(corpus)


@given(st.integers(1, 59))
def test_joining_two_corpora_equals_encoding_them_as_one(data, cut):
    documents, index = list(vnner.read(data / "dev.conll")), WordIndex()
    labels = sorted({entity.label for document in documents for entity in document.entities})
    whole, *parts = (
        encode(part, Architecture(), labels, index)
        for part in (documents, documents[:cut], documents[cut:])
    )
    np.testing.assert_equal(vars(concatenate(*parts)), vars(whole))


def test_no_sentence_ends_inside_an_entity():
    text = "Xem phim Chào! Em gái. Hay lắm."
    corpus = encode(
        [Document(text, [Entity(9, 21, "X", text[9:21])])], Architecture(), ["X"], WordIndex()
    )
    assert corpus.bounds.tolist() == [0, 7, 10]
    assert corpus.levels[0].tolist() == [[2, 6, 0]]


def test_a_very_long_sentence_is_kept():
    document = from_tokens(["đi", "Huế"] * 1500, [Span(2999, 3000, "X")])
    corpus = encode([document], Architecture(), ["X"], WordIndex())
    assert corpus.bounds[-1] == 3000
    assert corpus.levels[0].tolist() == [[2999, 3000, 0]]
