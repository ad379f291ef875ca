"""Chooses which words and features of the training data get an embedding.

Models get shared, and a word from only one or two records may be a name or a password. Such a word
gets no new row, and training does not change a row that it already has.
"""

import numpy as np

from vnner.model.features import FEATURES, LEXICAL
from vnner.model.keys import Keys, Rows
from vnner.model.vocabulary import CHARACTERS, MARKS, KeyedWords, Vocabulary
from vnner.text.units import Offsets, code_points
from vnner.training.augment import Noise
from vnner.training.corpus import Corpus

MIN_RECORDS = 3


def extend_vocabulary(
    known: Vocabulary, corpus: Corpus, words: KeyedWords, noise: Noise, max_words: int
) -> tuple[Vocabulary, dict[str, Keys]]:
    """Returns `known` with the corpus's common values added, and each table's rare values."""
    counts = noise.expected_counts(corpus)
    # Copies of a sentence make its words no less private. Tags and letters reveal little.
    originals = corpus.records[_first_copies(corpus, words.keys[0])]
    without_copies = _occurrences(corpus, originals, noise)
    with_copies = _occurrences(corpus, corpus.records, noise)
    tables, rare = {}, {}
    for name, keys in zip(known.tables, [*words.keys[:, :, None], words.characters], strict=True):
        values, numbers = np.unique(keys.astype(np.uint64), return_inverse=True)  # [words, width]
        word, record = without_copies if name in LEXICAL else with_copies
        pairs = np.unique(numbers[word] * len(corpus) + record[:, None])
        common = np.bincount(pairs // len(corpus), minlength=len(values)) >= MIN_RECORDS
        if name in FEATURES and name not in LEXICAL:
            common[:] = True  # Its few values, such as "upper", do not come from the data.
        elif name == CHARACTERS:
            common |= np.isin(values, code_points(MARKS))
        totals = np.bincount(numbers.ravel(), np.repeat(counts, keys.shape[1]))
        new = np.flatnonzero(common & (totals > 0) & ~np.isin(values, known.tables[name]))
        if name in LEXICAL:
            new = new[np.argsort(-totals[new], kind="stable")[:max_words]]
        tables[name], rare[name] = np.union1d(known.tables[name], values[new]), values[~common]
    return Vocabulary(known.architecture, tables, known.lexicon), rare


def _first_copies(corpus: Corpus, word_keys: Keys) -> Offsets:
    """Returns the index of each sentence's first copy, ignoring word order, case and spacing."""
    sums = np.add.reduceat(word_keys[corpus.units], corpus.bounds[:-1])
    _, firsts, inverse = np.unique(sums, return_index=True, return_inverse=True)
    return firsts[inverse]


def _occurrences(corpus: Corpus, records: Offsets, noise: Noise) -> tuple[Rows, Offsets]:
    """Pairs each word and its noisy variants with up to MIN_RECORDS records that contain it."""
    pairs = corpus.units * np.int64(len(corpus)) + np.repeat(records, np.diff(corpus.bounds))
    words, records = np.divmod(np.unique(pairs), len(corpus))
    kept = np.arange(len(words)) - words.searchsorted(words) < MIN_RECORDS
    variants = noise.variants[:, words[kept]]
    return variants.ravel(), np.tile(records[kept], len(variants))
