"""Weights as the 16-bit matrices that the kernels multiply by."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.kernels import INPUT_SCALE, PANEL
from vnner.kernels.memory import aligned, aligned_empty, padded

Floats = NDArray[np.float32]
Integers = NDArray[np.int16]

GROUP = 16  # rows multiplied together: enough to reuse each panel, few enough to stay in cache


class PackedMatrix(NamedTuple):
    panels: Integers  # [panels, pairs of rows, PANEL, 2]
    scales: Floats  # [columns]: from an integer sum back to the real product


def pack_matrix(matrix: Floats) -> PackedMatrix:
    """A matrix in 16 bits, each column scaled as far as its 32-bit sums allow."""
    matrix = padded(matrix, 2, PANEL)
    sizes = np.abs(matrix)
    step = np.maximum(sizes.max(axis=0) / 32_000, sizes.sum(axis=0) * INPUT_SCALE / 2e9) + 1e-20
    panels = np.rint(matrix / step).astype(np.int16).reshape(len(matrix) // 2, 2, -1, PANEL)
    return PackedMatrix(aligned(panels.transpose(2, 0, 3, 1)), step / INPUT_SCALE)


class Projection:
    """vectors @ matrix + bias, as rows of a gate table. No value of a vector exceeds `largest`."""

    def __init__(self, matrix: Floats, bias: Floats, largest: float = 1.0) -> None:
        self.scale = np.array([INPUT_SCALE / largest], np.float32)  # the integer for 1
        self._matrix = pack_matrix(matrix * np.float32(largest))
        self._bias = bias

    def quantised(self, values: Floats) -> Integers:
        return np.rint(values * self.scale).astype(np.int16)

    def __call__(self, vectors: Integers) -> Integers:
        """`vectors` are quantised, and of an even width."""
        gates = aligned_empty((len(vectors), len(self._bias)), np.int16)
        sums = np.empty((GROUP, len(self._matrix.scales)), np.int32)
        kernels.input_gates(vectors, *self._matrix, self._bias, sums, gates)
        return gates
