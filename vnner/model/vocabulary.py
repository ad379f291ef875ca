"""Maps words to rows of embedding tables, in the same way for training and tagging."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.model.config import Architecture
from vnner.model.features import FEATURES
from vnner.model.keys import Keys, Rows, keys_of, rows_of
from vnner.model.lexicon import Lexicon, Segmentation
from vnner.text.normal import spelling
from vnner.text.units import Offsets, code_points

CHARACTERS = "characters"  # This table's keys are code points, and not hashes.
LONGEST_SPELLING = 20  # The character CNN sees only the two ends of a longer word.
LONGEST_WORD = 200  # The features see this much of a word.
_START, _END = MARKS = "\x02\x03"
PLACE_SIZE = 8


class Words(NamedTuple):
    """Lists distinct words. Each is a form together with its values in the extra columns."""

    forms: Sequence[str]
    columns: Sequence[Sequence[str]] = ()


class KeyedWords(NamedTuple):
    """Holds words as the hashes of their features, which need no vocabulary."""

    keys: Keys  # [tables, words]; the first table is `word`
    characters: NDArray[np.uint32]  # [words, width]: a start mark, the word, then end marks
    lengths: NDArray[np.int32]  # [words]: with one mark at each end


class EncodedWords(NamedTuple):
    """Holds words as rows of one vocabulary's embedding tables."""

    rows: Rows  # [words, tables]
    characters: Rows  # [words, width]
    lengths: NDArray[np.int32]  # [words]
    keys: Keys  # [words]: for looking each up in the lexicon

    def take(self, words: Rows) -> "EncodedWords":
        return EncodedWords(
            self.rows[words], self.characters[words], self.lengths[words], self.keys[words]
        )


def key_words(words: Words, architecture: Architecture) -> KeyedWords:
    """Computes the features of each word, and hashes them to keys."""
    spellings = [spelling(_ends(form, LONGEST_WORD)) for form in words.forms]
    features = [map(FEATURES[name], spellings) for name in ["word", *architecture.features]]
    keys = keys_of(list(chain(*features, *words.columns))).reshape(-1, len(spellings))
    spellings = [_ends(word, LONGEST_SPELLING) for word in spellings]
    lengths = [len(word) + len(MARKS) for word in spellings]
    width = max([*lengths, *architecture.char_heights])
    codes = code_points("".join([(_START + word).ljust(width, _END) for word in spellings]))
    return KeyedWords(keys, codes.reshape(-1, width), np.array(lengths, np.int32))


class Vocabulary:
    """Holds the sorted keys of the values that have a row in each table, and any lexicon."""

    def __init__(
        self, architecture: Architecture, tables: Mapping[str, Keys], lexicon: Lexicon | None = None
    ) -> None:
        self.architecture, self.lexicon = architecture, lexicon
        self.tables = {name: tables[name] for name in table_names(architecture)}
        alphabet = self.tables[CHARACTERS]
        # The last entry stands for every higher code point.
        self._character_rows = np.zeros(int(alphabet.max(initial=0)) + 2, np.int32)
        self._character_rows[alphabet] = np.arange(1, len(alphabet) + 1)

    def size(self, table: str) -> int:
        return len(self.tables[table]) + 1

    @property
    def input_sizes(self) -> dict[str, int]:
        """Returns the width of each part of the LSTM's input, in order."""
        config = self.architecture
        sizes = config.embedding_sizes | {
            f"cnn{n}": config.char_filters for n in range(len(config.char_heights))
        }
        if self.lexicon:
            size = 2 * self.lexicon.phrase_vectors.shape[1]
            sizes |= {"unit": size, "phrase": size, "place": PLACE_SIZE}
        return sizes

    def encode(self, words: KeyedWords) -> EncodedWords:
        rows = np.stack(list(map(rows_of, words.keys, self.tables.values())), axis=1)
        characters = self._character_rows.take(words.characters, mode="clip")
        return EncodedWords(rows, characters, words.lengths, words.keys[0])

    def segment(self, unit_keys: Keys, bounds: Offsets) -> Segmentation:
        """Finds each unit's phrase and place. Without a lexicon, all are unknown and alone."""
        if self.lexicon:
            return self.lexicon.segment(unit_keys, bounds)
        return Segmentation(*np.zeros((2, len(unit_keys)), np.int32))


def table_names(architecture: Architecture) -> list[str]:
    return [*architecture.embedding_sizes, CHARACTERS]


def embedding_name(table: str) -> str:
    """Returns the name of the weight that holds a table's embeddings."""
    return "cnn.embedding.weight" if table == CHARACTERS else f"embeddings.{table}.weight"


def _ends(word: str, longest: int) -> str:
    return word if len(word) <= longest else word[: longest // 2] + word[-longest // 2 :]
