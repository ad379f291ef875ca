"""The network without torch: its weights rearranged for the kernels, and the calls to them.

Everything below the LSTM depends only on the word, so `gates` works it out once for each word
type, up to its product with the LSTM's input weights. `emissions` does the rest for each unit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.kernels import INPUT_SCALE, LANES
from vnner.model.folder import DIRECTIONS, Model, Weights
from vnner.model.vocabulary import EncodedWords
from vnner.tagging.decoder import Scores
from vnner.text.units import Offsets

Gates = NDArray[np.int16]  # [word types, directions, 4 × hidden]

_GROUP = 16  # rows multiplied together: enough to reuse each panel, few enough to stay in cache


class _Packed(NamedTuple):
    matrix: NDArray[np.int16]  # [panels, pairs of rows, LANES, 2]
    scales: Scores  # [columns]: from an integer sum back to the real product


def _pack(matrix: Scores) -> _Packed:
    """A matrix in 16 bits, each column scaled as far as its 32-bit sums allow."""
    rows, columns = matrix.shape
    padded = np.zeros((rows + rows % 2, columns + -columns % LANES), np.float32)
    padded[:rows, :columns] = matrix
    sizes = np.abs(padded)
    step = np.maximum(sizes.max(axis=0) / 32_000, sizes.sum(axis=0) * INPUT_SCALE / 2e9) + 1e-20
    panels = np.rint(padded / step).astype(np.int16).reshape(len(padded) // 2, 2, -1, LANES)
    return _Packed(np.ascontiguousarray(panels.transpose(2, 0, 3, 1)), step / INPUT_SCALE)


def _gate_columns(weights: Weights, direction: str, name: str) -> Scores:
    """An LSTM parameter, transposed. Sigmoid gates are halved, since the kernel has only tanh."""
    parameter = weights[f"lstm.{direction}.{name}_l0"].T
    halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), parameter.shape[-1] // 4)
    return parameter * halves


class _WordEncoder:
    """One member's layers below the LSTM."""

    def __init__(self, model: Model, weights: Weights) -> None:
        net = model.architecture
        self._embeddings = [weights[f"embeddings.{name}.weight"] for name in net.embedding_sizes]
        self._character_tables = []
        for number, height in enumerate(net.char_heights):
            filters = weights[f"cnn.filters.{number}.weight"].reshape(-1, height, net.char_size)
            table = np.einsum("cd,fhd->chf", weights["cnn.embedding.weight"], filters, order="C")
            table[:, 0] += weights[f"cnn.filters.{number}.bias"]
            self._character_tables.append(table)

        def both(name: str) -> Scores:
            return np.hstack([_gate_columns(weights, side, name) for side in DIRECTIONS])

        largest = max(1.0, *(float(max(table.max(), -table.min())) for table in self._embeddings))
        self._to_integers = np.float32(INPUT_SCALE / largest)
        self._inputs = _pack(both("weight_ih") * np.float32(largest))
        self._bias = both("bias_ih") + both("bias_hh")

    def __call__(self, words: EncodedWords) -> Gates:
        count = len(words.lengths)
        parts = [table[words.rows[:, i]] for i, table in enumerate(self._embeddings)]
        for table in self._character_tables:
            parts.append(np.empty((count, table.shape[2]), np.float32))
            window = np.empty(table.shape[2], np.float32)
            kernels.convolve(words.characters, words.lengths, table, window, parts[-1])
        joined = np.concatenate(parts, axis=1)
        vectors = np.zeros((count, 2 * self._inputs.matrix.shape[1]), np.int16)
        vectors[:, : joined.shape[1]] = np.rint(joined * self._to_integers)
        gates = np.empty((count, len(self._bias)), np.int16)
        sums = np.empty((_GROUP, len(self._inputs.scales)), np.int32)
        kernels.input_gates(vectors, *self._inputs, self._bias, sums, gates)
        return gates.reshape(count, len(DIRECTIONS), -1)


class Network:
    """The members' LSTMs as one list of directions, each adding its share to the tags' scores."""

    def __init__(self, model: Model) -> None:
        members = [model.member(number) for number in range(model.architecture.members)]
        self._hidden = model.architecture.hidden_size
        self._encoders = [_WordEncoder(model, weights) for weights in members]
        recurrent = [
            _pack(np.hstack([_gate_columns(weights, side, "weight_hh"), output.T / len(members)]))
            for weights in members
            for side, output in zip(DIRECTIONS, np.hsplit(weights["output.weight"], 2), strict=True)
        ]
        self._matrices = np.stack([packed.matrix for packed in recurrent])
        self._scales = np.stack([packed.scales for packed in recurrent])
        self._bias = np.mean([weights["output.bias"] for weights in members], axis=0)
        self.transitions: Scores = np.mean([weights["transitions"] for weights in members], axis=0)
        self.gate_shape = (len(recurrent), 4 * self._hidden)

    def gates(self, words: EncodedWords) -> Gates:
        return np.concatenate([encode(words) for encode in self._encoders], axis=1)

    def emissions(self, table: Gates, rows: NDArray[np.int32], bounds: Offsets) -> Scores:
        """The score of each tag for each unit, whose gates are `table[rows]`."""
        lengths = bounds[1:] - bounds[:-1]
        order = (-lengths).argsort()
        emissions = np.empty((len(rows), len(self._bias)), np.float32)
        emissions[:] = self._bias
        kernels.run_lstm(
            table,
            rows,
            bounds[order],
            lengths[order],
            self._matrices,
            self._scales,
            np.empty((_GROUP, self._hidden), np.float32),
            np.zeros((_GROUP, 2 * self._matrices.shape[2]), np.int16),
            np.empty((_GROUP, self._scales.shape[1]), np.int32),
            np.empty(4 * self._hidden, np.float32),
            emissions,
        )
        return emissions
