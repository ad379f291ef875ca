"""The featuriser that training and tagging share: from words to rows of the embedding tables."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.model.config import Architecture
from vnner.model.features import FEATURES
from vnner.text.normal import spelling
from vnner.text.units import code_points

UNKNOWN = 0  # the row, in every table, of a value that training did not see
CHARACTERS = "characters"
LONGEST_SPELLING = 20  # the character CNN sees the two ends of a longer word
LONGEST_WORD = 200  # and the features see this much
_SURROGATE = re.compile("[\ud800-\udfff]")
_START, _END = "\x02", "\x03"


class Words(NamedTuple):
    """Word types: each is a form together with its values in the extra columns."""

    forms: Sequence[str]
    columns: Sequence[Sequence[str]] = ()


class EncodedWords(NamedTuple):
    rows: NDArray[np.int32]  # [words, tables]
    characters: NDArray[np.int32]  # [words, width]: a start mark, the word, then end marks
    lengths: NDArray[np.int32]  # [words]: with one mark at each end


class Vocabulary:
    """The known values of each table. Value i has row i + 1."""

    def __init__(
        self, architecture: Architecture, tables: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self.architecture = architecture
        if tables is None:
            tables = dict.fromkeys(architecture.embedding_sizes, ()) | {CHARACTERS: (_START, _END)}
        self.tables = {name: tables[name] for name in [*architecture.embedding_sizes, CHARACTERS]}
        self._rows = {
            name: dict(zip(values, range(1, len(values) + 1), strict=True))
            for name, values in self.tables.items()
        }
        alphabet = code_points("".join(self.tables[CHARACTERS]))
        # The last entry stands for every higher code point.
        self._character_rows = np.zeros(int(alphabet.max(initial=0)) + 2, np.int32)
        self._character_rows[alphabet] = np.arange(1, len(alphabet) + 1)

    def extended(self, words: Words, counts: Sequence[float], limit: int) -> "Vocabulary":
        """This vocabulary, with up to `limit` of the commonest new values added to each table."""
        spellings = _spellings(words)
        totals: dict[str, dict[str, float]] = {name: defaultdict(float) for name in self.tables}
        for name, values in self._values(spellings, words).items():
            for value, count in zip(values, counts, strict=True):
                totals[name][value] += count
        for word, count in zip(spellings, counts, strict=True):
            for character in word:
                totals[CHARACTERS][character] += count
        tables = {}
        for name, total in totals.items():
            new = [value for value in total if total[value] and value not in self._rows[name]]
            # Half an emoji, as at the end of a cut-off post, cannot be saved as UTF-8.
            new = [value for value in new if not _SURROGATE.search(value)]
            new.sort(key=total.__getitem__, reverse=True)
            tables[name] = [*self.tables[name], *new[:limit]]
        return Vocabulary(self.architecture, tables)

    def size(self, table: str) -> int:
        return len(self.tables[table]) + 1

    def encode(self, words: Words) -> EncodedWords:
        spellings = _spellings(words)
        rows = np.empty((len(spellings), len(self.tables) - 1), np.int32)
        for table, (name, values) in enumerate(self._values(spellings, words).items()):
            rows[:, table] = list(map(self._rows[name].get, values, repeat(UNKNOWN)))
        spellings = [_ends(word, LONGEST_SPELLING) for word in spellings]
        lengths = np.fromiter(map(len, spellings), np.int32, len(spellings)) + 2
        width = max([int(lengths.max(initial=0)), *self.architecture.char_heights])
        codes = code_points("".join([(_START + word).ljust(width, _END) for word in spellings]))
        characters = self._character_rows.take(codes, mode="clip").reshape(-1, width)
        return EncodedWords(rows, characters, lengths)

    def _values(self, spellings: Sequence[str], words: Words) -> dict[str, Sequence[str]]:
        features = ["word", *self.architecture.features]
        values = [list(map(FEATURES[name], spellings)) for name in features]
        return dict(zip(self.architecture.embedding_sizes, [*values, *words.columns], strict=True))


def _spellings(words: Words) -> list[str]:
    return [spelling(_ends(form, LONGEST_WORD)) for form in words.forms]


def _ends(word: str, longest: int) -> str:
    return word if len(word) <= longest else word[: longest // 2] + word[-longest // 2 :]
