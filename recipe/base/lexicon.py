"""Step 2: builds the lexicon, which is the phrase list with vectors for units and phrases."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import safetensors.numpy
import typer

from recipe.base.phrases import (
    MIN_COUNT,
    UNACCENTED_SHARE,
    first_units,
    learn_phrases,
    phrase_list,
)
from recipe.base.text import Text
from recipe.base.vectors import Vectors, context_vectors
from vnner import kernels
from vnner.model import features
from vnner.model.config import Architecture
from vnner.model.keys import UNKNOWN, Rows, keys_of
from vnner.model.lexicon import VECTOR_SPREAD, Lexicon, Packed, pack_vectors
from vnner.model.vocabulary import Vocabulary, table_names
from vnner.text.normal import spelling, unaccented
from vnner.text.units import Flags

_MAX_WORDS = 40_000
_SIZE = 128
_CASE_SIZE = 4  # This many of the numbers encode capitalisation and frequency.


def _common_words(text: Text) -> tuple[list[str], Rows]:
    """Returns the common values of the `word` feature, and each unit's index among them."""
    own = [features.word(spelling(form)) for form in text.forms]
    counts: Counter[str] = Counter()
    for word, count in zip(own, np.bincount(text.units, minlength=len(own)).tolist(), strict=True):
        counts[word] += count
    common = [w for w, n in counts.most_common(_MAX_WORDS) if n >= MIN_COUNT and " " not in w]
    words = ["", *common, *sorted(set(map(unaccented, common)).difference(common, [""]))]
    rows = {word: row for row, word in enumerate(words)}
    return words, np.array([rows.get(word, UNKNOWN) for word in own], np.int32)[text.units]


def _case_vectors(items: Rows, size: int, inner: Flags, *flags: Flags) -> Vectors:
    """Returns each flag's share and the log count, standardised, ignoring sentence starts."""
    counts = np.bincount(items[inner], minlength=size)
    shares = [np.bincount(items[inner & flag], minlength=size) / (counts + 1) for flag in flags]
    return np.stack([*(5.6 * (s - 0.5) for s in shares), (np.log1p(counts) - 7) / 2.5], axis=1)


def _packed(vectors: Vectors, items: Rows, words: list[str]) -> Packed:
    """Packs the vectors. An unaccented word's vector is averaged with its accented forms'."""
    counts = np.bincount(items, minlength=len(vectors))[: len(words)] + 1e-9
    rows = {word: row for row, word in enumerate(words)}
    bare = np.array([rows[unaccented(word)] for word in words])
    accented = np.flatnonzero(bare != np.arange(len(words)))
    weights, sums = counts.copy(), counts[:, None] * vectors[: len(words)]
    np.add.at(weights, bare[accented], UNACCENTED_SHARE * counts[accented])
    np.add.at(sums, bare[accented], UNACCENTED_SHARE * sums[accented])
    vectors[: len(words)] = sums / weights[:, None]
    vectors[UNKNOWN] = 0
    return pack_vectors(VECTOR_SPREAD * vectors)


def empty_vocabulary(lexicon: Path) -> Vocabulary:
    """Returns a vocabulary of the default architecture that has only the lexicon in this file."""
    tables = dict.fromkeys(table_names(Architecture()), np.empty(0, np.uint64))
    return Vocabulary(Architecture(), tables, Lexicon(**safetensors.numpy.load_file(lexicon)))


def main(work: Path) -> None:
    text = Text.load(work)
    words, units = _common_words(text)
    phrases = learn_phrases(words, units, text.bounds)
    listed = phrase_list(phrases, aliases=True)
    found = listed.segment(keys_of(words)[units], text.bounds)

    capital = np.array([form[0].isupper() for form in text.forms])[text.units]
    upper = np.array([form.isupper() and len(form) > 1 for form in text.forms])[text.units]
    inner = np.ones(len(units), bool)
    inner[text.bounds[:-1]] = False

    def vectors(items: Rows, size: int, first: Flags, last: Flags) -> Packed:
        bounds = np.concatenate([[0], first.cumsum()])[text.bounds]
        cases = _case_vectors(
            items, size, inner[first], capital[first], capital[last], upper[first]
        )
        contexts = context_vectors(items, bounds, size, _SIZE - _CASE_SIZE)
        return _packed(np.hstack([contexts, cases]), items, words)

    every, first = np.ones_like(inner), first_units(found)
    last = np.isin(found.places, (kernels.ALONE, kernels.LAST))
    lexicon = Lexicon(
        **asdict(listed),
        unit_vectors=vectors(units, len(words), every, every),
        phrase_vectors=vectors(found.phrases[first], len(phrases.counts), first, last),
    )
    safetensors.numpy.save_file(asdict(lexicon), work / "lexicon.safetensors")


if __name__ == "__main__":
    typer.run(main)
