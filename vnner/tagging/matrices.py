"""Weights as the 16-bit matrices that the kernels multiply by."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.kernels import INPUT_SCALE, LANES

Floats = NDArray[np.float32]

GROUP = 16  # rows multiplied together: enough to reuse each panel, few enough to stay in cache


class PackedMatrix(NamedTuple):
    panels: NDArray[np.int16]  # [panels, pairs of rows, LANES, 2]
    scales: Floats  # [columns]: from an integer sum back to the real product


def pack_matrix(matrix: Floats) -> PackedMatrix:
    """A matrix in 16 bits, each column scaled as far as its 32-bit sums allow."""
    rows, columns = matrix.shape
    padded = np.zeros((rows + rows % 2, columns + -columns % LANES), np.float32)
    padded[:rows, :columns] = matrix
    sizes = np.abs(padded)
    step = np.maximum(sizes.max(axis=0) / 32_000, sizes.sum(axis=0) * INPUT_SCALE / 2e9) + 1e-20
    panels = np.rint(padded / step).astype(np.int16).reshape(len(padded) // 2, 2, -1, LANES)
    return PackedMatrix(np.ascontiguousarray(panels.transpose(2, 0, 3, 1)), step / INPUT_SCALE)


class Projection:
    """vectors @ matrix + bias, as rows of a gate table. No value of a vector exceeds `largest`."""

    def __init__(self, matrix: Floats, bias: Floats, largest: float = 1.0) -> None:
        self._to_integers = np.float32(INPUT_SCALE / largest)
        self._matrix = pack_matrix(matrix * np.float32(largest))
        self._bias = bias

    def __call__(self, vectors: Floats) -> NDArray[np.int16]:
        integers = np.zeros((len(vectors), 2 * self._matrix.panels.shape[1]), np.int16)
        integers[:, : vectors.shape[1]] = np.rint(vectors * self._to_integers)
        gates = np.empty((len(vectors), len(self._bias)), np.int16)
        sums = np.empty((GROUP, len(self._matrix.scales)), np.int32)
        kernels.input_gates(integers, *self._matrix, self._bias, sums, gates)
        return gates
