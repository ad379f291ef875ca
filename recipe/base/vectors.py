"""Computes a vector for each item of a text, by SVD of its positive PMI with its neighbours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from vnner.model.keys import Rows
from vnner.text.units import Offsets

Vectors = NDArray[np.floating[Any]]

# Contexts by their exact place group items by role, as tagging wants; a window groups by topic.
_OFFSET_WEIGHTS = {-2: 0.6, -1: 1.0, 1: 1.0, 2: 0.6}
_CONTEXT_BITS = 16  # The 65,000 most common items are contexts.
_SMOOTHING = 0.75  # Context distribution smoothing keeps rare contexts from the highest PMI.


def context_vectors(items: Rows, bounds: Offsets, rows: int, size: int) -> Vectors:
    """Returns [rows, size], with a mean square of 1 in each row. `bounds` mark the sentences."""
    counts = np.bincount(items, minlength=rows)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    rare, edge = 2**_CONTEXT_BITS - 2, 2**_CONTEXT_BITS - 1
    # Sentences are kept apart by edge marks, which are contexts too.
    items = np.insert(items, np.repeat(bounds, max(_OFFSET_WEIGHTS)), rows)
    contexts = np.append(np.minimum(ranks, rare), edge).astype(np.uint16)[items]
    blocks = [
        np.float32(weight) * _positive_pmi(_pair_counts(items, np.roll(contexts, -offset))[:rows])
        for offset, weight in _OFFSET_WEIGHTS.items()
    ]
    matrix = sparse.hstack(blocks, "csr")
    # Rows are normalised, or those of common items would dominate the SVD.
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1)) + 1e-6
    matrix.data *= np.repeat(np.log1p(counts) / lengths, np.diff(matrix.indptr))
    left, singular, _ = randomized_svd(matrix, size, n_oversamples=32, n_iter=3, random_state=0)
    vectors = _unit_length(left * np.sqrt(singular))
    return _unit_length(vectors - np.average(vectors, 0, np.sqrt(counts))) * size**0.5


def _pair_counts(items: Rows, contexts: NDArray[np.uint16]) -> sparse.csr_array:
    pairs, counts = np.unique(
        items.astype(np.int64) << _CONTEXT_BITS | contexts, return_counts=True
    )
    cells = [part.astype(np.int32) for part in np.divmod(pairs, 2**_CONTEXT_BITS)]
    return sparse.csr_array((counts.astype(np.float32), cells))


def _positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    items, contexts = counts.sum(axis=1), counts.sum(axis=0) ** _SMOOTHING
    chances = contexts / contexts.sum()
    expected = np.repeat(items, np.diff(counts.indptr)) * chances[counts.indices]
    pmi = counts.copy()
    pmi.data = np.log(counts.data / expected).clip(min=0)
    pmi.eliminate_zeros()
    return pmi


def _unit_length(vectors: Vectors) -> Vectors:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
