"""Starting word embeddings from a word2vec or fastText text file."""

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
from vnner.training.data import Data
from vnner.training.provenance import describe_file

logger = logging.getLogger(__name__)

_FRACTION = re.compile(r"-?\d\.\d{3,}")
_REMEDY = (
    "Give word2vec's or fastText's text format, in UTF-8: a word and its numbers on each line."
)


class Vectors(NamedTuple):
    keys: Keys
    vectors: NDArray[np.float32]  # [words, at most word_size], with a standard deviation of 1
    listed: int  # how many come first, and get a row whether or not the corpus has them
    source: dict[str, str | float]


def read_vectors(path: Path, data: Data, architecture: Architecture, limit: int) -> Vectors:
    """The vectors of the file's first words up to `limit`, and then those of the corpus's."""
    own = [features.word(spelling(form)) for form in data.word_types.words().forms]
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
    coverage = float(covered[data.corpus.units].mean())
    logger.info(
        "%s has vectors for %s of the %s training words, which is %.1f%% of the running text.",
        *(path, f"{len(wanted & found.keys()):,}", f"{len(wanted):,}", 100 * coverage),
    )
    vectors = _narrowed(np.stack(list(found.values())), architecture.word_size)
    source = describe_file(path) | {"coverage": coverage}
    return Vectors(keys_of(list(found)), vectors / (vectors.std() or 1), limit, dict(source))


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
                    # A word may be a space, or hold some, but its later parts are no fractions.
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
    """Onto their principal axes, if they are wider than the embedding."""
    if vectors.shape[1] <= size:
        return vectors
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    narrow: NDArray[np.float32] = vectors @ axes[:, -size:]
    return narrow
