from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnner import kernels
from vnner.model.folder import BASE, load_model
from vnner.model.keys import keys_of
from vnner.model.lexicon import VECTOR_SPREAD, PhraseList, pack_vectors, unpack_vectors
from vnner.model.vocabulary import Words, key_words

units = st.sampled_from("abc")
phrases = st.lists(units, min_size=2, max_size=kernels.LONGEST_PHRASE).map(" ".join)


@pytest.fixture(scope="module")
def base():
    return load_model(BASE)


def cut(words, places):
    marks = (" " if place in (kernels.INSIDE, kernels.LAST) else "|" for place in places)
    return "".join(map(str.__add__, marks, words)).split("|")[1:]


def found_in(base, *words):
    keys = key_words(Words(words), base.architecture).keys[0]
    return base.vocabulary.segment(keys, np.array([0, len(words)]))


@given(
    st.dictionaries(phrases, st.integers(0, 255)),
    st.lists(st.lists(units | st.just("?"), min_size=1, max_size=7), min_size=1, max_size=3),
)
def test_each_sentence_is_cut_at_the_least_cost(longer, sentences):
    costs = {"a": 40, "b": 90, "c": 255} | longer
    listed = sorted(costs, key=lambda phrase: keys_of([phrase])[0])
    rows = np.arange(1, len(listed) + 1, dtype=np.int32)
    matcher = PhraseList(keys_of(listed), np.array([costs[p] for p in listed], np.uint8), rows)
    bounds = np.cumsum([0, *map(len, sentences)])

    found = matcher.segment(keys_of([word for words in sentences for word in words]), bounds)

    def total(parts):
        return sum((costs | {"?": 0}).get(part, np.inf) for part in parts)

    for words, first in zip(sentences, bounds, strict=False):
        parts = cut(words, found.places[first:])
        ways = product([kernels.FIRST, kernels.LAST], repeat=len(words) - 1)
        assert total(parts) == min(total(cut(words, [kernels.FIRST, *way])) for way in ways)
        expected = [["?", *listed].index(part) for part in parts for _ in part.split()]
        assert found.phrases[first : first + len(words)].tolist() == expected


def test_keys_never_change():
    """Saved models hold them."""
    assert keys_of(["huế", "hà nội"]).tolist() == [3631047371126454535, 636417782877712354]


def test_packed_vectors_lose_little():
    vectors = np.random.default_rng(0).normal(0, VECTOR_SPREAD, (100, 128))
    assert np.var(unpack_vectors(pack_vectors(vectors)) - vectors) < 0.02 * np.var(vectors)


@pytest.mark.parametrize(
    "text",
    [
        "trường hợp ung thư ở Khánh Hòa",
        "TRƯỜNG HỢP UNG THƯ Ở KHÁNH HOÀ",
        "truong hop ung thu o khanh hoa",
    ],
)
def test_base_finds_its_words_however_they_are_typed(base, text):
    clean, found = (
        found_in(base, "trường hợp", "ung thư", "khánh hòa"),
        found_in(base, *text.split()),
    )
    assert [len(part.split()) for part in cut(text.split(), found.places)] == [2, 2, 1, 2]
    assert found.phrases[[0, 2, 5]].tolist() == clean.phrases.tolist()


def test_words_of_a_kind_have_like_vectors(base):
    rows = found_in(base, "bác sĩ", "y tá", "nghệ an", "hà tĩnh").phrases
    doctor, nurse, province, other = unpack_vectors(base.vocabulary.lexicon.phrase_vectors[rows])
    assert doctor @ nurse > 2 * doctor @ province < province @ other
