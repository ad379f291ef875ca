"""Which values of the training data get rows of their own.

A model gets shared, so a word from only one or two records, which may be a name or a password,
gets no row, and does not move a row that the model came with.
"""

from typing import NamedTuple

import numpy as np

from vnner.model.features import FEATURES, LEXICAL
from vnner.model.keys import Keys, Rows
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
    counts = noise.expected_counts(corpus)
    # Copies of a sentence make its words no less private. Tags and letters say little alone.
    without_copies = _witnesses(corpus, corpus.records[_first_copies(corpus, words.keys[0])], noise)
    with_copies = _witnesses(corpus, corpus.records, noise)
    tables, rare = {}, {}
    for name, keys in zip(known.tables, [*words.keys[:, :, None], words.characters], strict=True):
        values, numbers = np.unique(keys.astype(np.uint64), return_inverse=True)  # [words, width]
        word_types, records = without_copies if name in LEXICAL else with_copies
        pairs = np.unique(numbers[word_types] * len(corpus.records) + records[:, None])
        common = np.bincount(pairs // len(corpus.records), minlength=len(values)) >= LEAST_RECORDS
        if name in FEATURES and name not in LEXICAL:
            common[:] = True  # its few values are not the data's
        elif name == CHARACTERS:
            common |= np.isin(values, code_points(MARKS))
        totals = np.bincount(numbers.ravel(), np.repeat(counts, keys.shape[1]))
        new = np.flatnonzero(common & (totals > 0) & ~np.isin(values, known.tables[name]))
        if name in LEXICAL:
            new = new[np.argsort(-totals[new], kind="stable")[:most_words]]
        tables[name], rare[name] = np.union1d(known.tables[name], values[new]), values[~common]
    return Learned(Vocabulary(known.architecture, tables, known.lexicon), rare)


def _first_copies(corpus: Corpus, word_keys: Keys) -> Offsets:
    """For each sentence, the first with the same words, whatever their order, case or spacing."""
    sums = np.add.reduceat(word_keys[corpus.units], corpus.bounds[:-1])
    _, firsts, inverse = np.unique(sums, return_index=True, return_inverse=True)
    return firsts[inverse]


def _witnesses(corpus: Corpus, records: Offsets, noise: Noise) -> tuple[Rows, Offsets]:
    """Pairs of a word type, retyped or not, and a record that has it: enough to call one common.

    `records` has the record of each sentence.
    """
    count = len(records)
    pairs = corpus.units * np.int64(count) + np.repeat(records, np.diff(corpus.bounds))
    word_types, records = np.divmod(np.unique(pairs), count)
    enough = np.arange(len(word_types)) - word_types.searchsorted(word_types) < LEAST_RECORDS
    retyped = noise.variants[:, word_types[enough]]
    return retyped.ravel(), np.tile(records[enough], len(retyped))
