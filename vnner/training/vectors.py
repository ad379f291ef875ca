"""Reads pretrained word vectors from a word2vec, fastText or GloVe text file."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.errors import DataError, Place
from vnner.model import features
from vnner.model.config import Architecture
from vnner.model.keys import Keys, keys_of
from vnner.text.normal import spelling
from vnner.training.corpus import Corpus, WordIndex
from vnner.training.data import describe_file

logger = logging.getLogger(__name__)

_FRACTION = re.compile(r"-?\d\.\d{3,}")
_REMEDY = (
    "Give word2vec's or fastText's text format, in UTF-8: a word and its numbers on each line."
)


class Vectors(NamedTuple):
    keys: Keys
    vectors: NDArray[np.float32]  # [words, at most word_size], with a standard deviation of 1
    source: dict[str, str | float]


def read_vectors(
    path: Path, corpus: Corpus, index: WordIndex, architecture: Architecture, limit: int
) -> Vectors:
    """Reads the vectors of the file's first `limit` words, and then of the corpus's words."""
    own = [features.word(spelling(form)) for form in index.words().forms]
    wanted = set(own)
    found: dict[str, NDArray[np.float32]] = {}
    for place, form, numbers in _entries(path):
        word = features.word(spelling(form))
        can_occur = architecture.unit == "token" or len(word) == 1 or word.isalnum()
        if can_occur and word not in found and (len(found) < limit or word in wanted):
            found[word] = _parsed(numbers, place)
    covered = np.array([word in found for word in own])
    if not covered.any():
        raise DataError(f"no word of the training data is here. {_REMEDY}", Place(str(path)))
    coverage = float(covered[corpus.units].mean())
    logger.info(
        f"{path} has vectors for {len(wanted & found.keys()):,} of the {len(wanted):,} training "
        f"words, which is {coverage:.1%} of the running text."
    )
    vectors = _narrowed(np.stack(list(found.values())), architecture.word_size)
    source = describe_file(path) | {"coverage": coverage}
    return Vectors(keys_of(list(found)), vectors / (vectors.std() or 1), dict(source))


def _entries(path: Path) -> Iterator[tuple[Place, str, list[str]]]:
    size = 0
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                fields, place = line.split(), Place(str(path), number)
                if not size and len(fields) == 2 and all(map(str.isdecimal, fields)):
                    size = int(fields[1])  # the header, which GloVe's files lack
                elif fields:
                    size = size or max(len(fields) - 1, 1)
                    # A word may contain spaces, so extra fields are wrong only if they are numbers.
                    if len(fields) < size or any(map(_FRACTION.fullmatch, fields[1:-size])):
                        raise DataError(f"a word needs {size} numbers. {_REMEDY}", place)
                    yield place, " ".join(fields[:-size]), fields[-size:]
    except UnicodeDecodeError:
        raise DataError(f"this is not UTF-8 text. {_REMEDY}", Place(str(path))) from None


def _parsed(numbers: list[str], place: Place) -> NDArray[np.float32]:
    try:
        return np.asarray_chkfinite(numbers, np.float32)
    except ValueError:
        raise DataError(f"not every value is a number. {_REMEDY}", place) from None


def _narrowed(vectors: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """Projects vectors that are wider than the embedding onto their principal axes."""
    if vectors.shape[1] <= size:
        return vectors
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    narrow: NDArray[np.float32] = vectors @ axes[:, -size:]
    return narrow
