"""Which values of the training data get rows of their own.

A model gets shared, so a word from only one or two records, which may be a name or a password,
gets no row, and does not move a row that the model came with.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.model.features import FEATURES, LEXICAL
from vnner.model.keys import Keys
from vnner.model.vocabulary import CHARACTERS, MARKS, KeyedWords, Vocabulary
from vnner.text.units import Offsets, code_points
from vnner.training.augment import Noise
from vnner.training.corpus import Corpus

LEAST_RECORDS = 3


class Learned(NamedTuple):
    vocabulary: Vocabulary
    rare: dict[str, Keys]  # for each table, the data's values that too few records hold


def learn_vocabulary(
    known: Vocabulary, corpus: Corpus, words: KeyedWords, noise: Noise, most_words: int
) -> Learned:
    """`known`, with the corpus's values added. A table of words takes the commonest new ones."""
    word_types, records = _witnesses(corpus)
    word_types, records = (
        noise.variants[:, word_types].ravel(),
        np.tile(records, len(noise.variants)),
    )
    counts = noise.expected_counts(corpus)
    tables, rare = {}, {}
    for name, keys in zip(known.tables, [*words.keys[:, :, None], words.characters], strict=True):
        values, numbers = np.unique(keys.astype(np.uint64), return_inverse=True)  # [words, width]
        pairs = np.unique(numbers[word_types] * len(corpus.records) + records[:, None])
        common = np.bincount(pairs // len(corpus.records), minlength=len(values)) >= LEAST_RECORDS
        if name in FEATURES and name not in LEXICAL:
            common[:] = True  # its few values are not the data's words
        elif name == CHARACTERS:
            common |= np.isin(values, code_points(MARKS))
        totals = np.bincount(numbers.ravel(), np.repeat(counts, keys.shape[1]))
        new = np.flatnonzero(common & (totals > 0) & ~np.isin(values, known.tables[name]))
        new = new[np.argsort(-totals[new], kind="stable")]
        tables[name] = np.union1d(
            known.tables[name], values[new[: most_words if name in LEXICAL else None]]
        )
        rare[name] = values[~common]
    return Learned(Vocabulary(known.architecture, tables, known.lexicon), rare)


def _witnesses(corpus: Corpus) -> tuple[NDArray[Any], Offsets]:
    """Pairs of a word type and a record that holds it: as many as it takes to call one common."""
    count = len(corpus.records)
    records = np.repeat(corpus.records, np.diff(corpus.bounds))
    word_types, records = np.divmod(np.unique(corpus.units * np.int64(count) + records), count)
    enough = np.arange(len(word_types)) - word_types.searchsorted(word_types) < LEAST_RECORDS
    return word_types[enough], records[enough]
