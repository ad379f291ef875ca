"""Rearranges a model's weights for the kernels, and quantises them.

Sums of weights are taken in float64, so that they round to the same values on every processor.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.kernels import LANES, PANEL, STATE_SCALE, ZERO_POINT
from vnner.kernels.memory import aligned, aligned_empty, padded, rounded_up
from vnner.kernels.processor import vnni_bits
from vnner.model.config import Architecture
from vnner.model.lexicon import CODEBOOK, Packed, unpack_vectors
from vnner.model.trained import LSTMS, Weights
from vnner.model.vocabulary import CHARACTERS, EncodedWords, embedding_name
from vnner.tagging.decoder import Floats

Integers = NDArray[Any]  # of 8 or 16 bits
Gates = NDArray[np.int16]  # [rows, LSTM directions, 4 × padded hidden size]

GROUP = 16  # Multiplying this many rows together reuses each panel while it is in the CPU cache.


class Quantisation(NamedTuple):
    """Says how the inputs and the weights of a matrix product become integers."""

    scale: float  # an input x, between -1 and 1, becomes scale × x + zero_point
    zero_point: int
    largest_weight: int
    input_type: type
    weight_type: type


# A processor without VNNI instructions holds the same values in 16 bits, and gets the same sums.
_BYTE_TYPES = (np.uint8, np.int8) if vnni_bits() else (np.int16, np.int16)
INT8 = Quantisation(STATE_SCALE, ZERO_POINT, 127, *_BYTE_TYPES)
INT16 = Quantisation(4096, 0, 32_000, np.int16, np.int16)


class PackedMatrix(NamedTuple):
    panels: Integers  # [panels, groups of rows, PANEL, the rows of a group: four bytes]
    offsets: NDArray[np.int32]  # [columns]: what cancels the inputs' zero point
    scales: Floats  # [columns]: the factor from an integer sum back to the real product


def pack_matrix(matrix: Floats, quantisation: Quantisation) -> PackedMatrix:
    """Quantises a matrix. Each column gets the finest step at which no 32-bit sum overflows."""
    scale, zero_point, largest_weight, _, weight_type = quantisation
    matrix, depth = padded(matrix, 4, PANEL), 4 // np.dtype(weight_type).itemsize
    sizes = np.abs(matrix)
    step = np.maximum(sizes.max(axis=0) / largest_weight, sizes.sum(axis=0) * scale / 2e9) + 1e-20
    weights: Integers = np.rint(matrix / step).astype(weight_type)
    panels = weights.reshape(len(matrix) // depth, depth, -1, PANEL).transpose(2, 0, 3, 1)
    offsets = -zero_point * weights.sum(axis=0, dtype=np.int32)
    return PackedMatrix(aligned(panels), offsets, step / scale)


def gate_columns(weights: Weights, lstm: str, name: str) -> Floats:
    """Returns an LSTM parameter, transposed and padded.

    The sigmoid gates are halved, because the kernel computes sigmoid(x) as (1 + tanh(x / 2)) / 2.
    """
    parameter = weights[f"{lstm}.{name}_l0"].T
    halves = np.array([[0.5], [0.5], [1], [0.5]], np.float32)
    gates = parameter.reshape(*parameter.shape[:-1], 4, -1) * halves
    return padded(gates, LANES).reshape(*parameter.shape[:-1], -1)


def both_directions(weights: Weights, name: str) -> Floats:
    return np.hstack([gate_columns(weights, lstm, name) for lstm in LSTMS])


class Projection:
    """Computes `vectors @ matrix + bias` in integers, for inputs no larger than `largest`."""

    def __init__(
        self, matrix: Floats, bias: Floats, quantisation: Quantisation, largest: float = 1.0
    ) -> None:
        self.scale = np.array([quantisation.scale / largest], np.float32)
        self._matrix = pack_matrix(matrix * np.float32(largest), quantisation)
        self._bias, self._quantisation = bias, quantisation

    def quantise(self, values: Floats) -> Integers:
        integers = np.rint(values * self.scale) + self._quantisation.zero_point
        return integers.astype(self._quantisation.input_type)

    def __call__(self, vectors: Integers) -> Integers:
        """Projects `vectors`, which must be quantised and have a width that 4 divides."""
        gates = aligned_empty((len(vectors), len(self._bias)), np.int16)
        sums = np.empty((GROUP, len(self._matrix.scales)), np.int32)
        kernels.input_gates(vectors, *self._matrix, self._bias, sums, gates)
        return gates


class WordEncoder:
    """Computes a word's input to the LSTM gates from its embeddings and its character CNN.

    These are the first `size` inputs of the LSTM. The others depend on the word's context.
    """

    def __init__(self, architecture: Architecture, weights: Weights, size: int) -> None:
        embeddings = [weights[embedding_name(name)] for name in architecture.embedding_sizes]
        self._project = Projection(
            both_directions(weights, "weight_ih")[:size],
            both_directions(weights, "bias_ih") + both_directions(weights, "bias_hh"),
            INT16,
            max(1.0, *(float(max(table.max(), -table.min())) for table in embeddings)),
        )
        self._embeddings = list(map(self._project.quantise, embeddings))
        self._codebook, self._padding = self._project.quantise(CODEBOOK), -size % 4
        heights = np.repeat(architecture.char_heights, architecture.char_filters)  # [filters]
        self._filters = len(heights)
        if self._filters:
            is_taller = padded(heights, LANES) > np.arange(heights.max() + 1)[:, None]
            overhangs = np.where(is_taller, -np.inf, 0).astype(np.float32)
            self._cnn = _character_table(architecture, weights), overhangs

    def __call__(self, words: EncodedWords, *lexicon_vectors: Packed) -> Integers:
        count = len(words.lengths)
        parts = [table.take(words.rows[:, i], axis=0) for i, table in enumerate(self._embeddings)]
        if self._filters:
            out = np.empty((count, rounded_up(self._filters)), np.int16)
            kernels.convolve(words.characters, words.lengths, *self._cnn, out, self._project.scale)
            parts.append(out[:, : self._filters])
        parts += [unpack_vectors(packed, self._codebook) for packed in lexicon_vectors]
        parts.append(np.zeros((count, self._padding), np.int16))
        return self._project(np.concatenate(parts, axis=1))


def _character_table(architecture: Architecture, weights: Weights) -> Floats:
    """Returns what each character adds to each filter: [characters, rows of a window, filters]."""
    characters, tallest = weights[embedding_name(CHARACTERS)], max(architecture.char_heights)
    tables = []
    for number, height in enumerate(architecture.char_heights):
        filters = weights[f"cnn.filters.{number}.weight"].reshape(-1, height, characters.shape[1])
        table = np.einsum("cd,fhd->chf", characters, filters, dtype=np.float64)
        table[:, 0] += weights[f"cnn.filters.{number}.bias"]
        tables.append(padded(table, tallest, 1))
    return aligned(padded(np.concatenate(tables, axis=2, dtype=np.float32), LANES))
