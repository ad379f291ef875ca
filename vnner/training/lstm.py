"""The BiLSTM over sentences that lie end to end.

A GPU runs torch's own LSTM. On a CPU that is more than twice as slow as this way: the products
with the inputs are taken for all units at once, kernels do the rest, and the frozen vectors, which
are two thirds of the input, get no gradient.
"""

from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from vnner import kernels
from vnner.kernels import LANES, TILE_ROWS
from vnner.kernels.memory import rounded_up
from vnner.text.units import Offsets

_ROWS_STEP = 32  # torch compiles a bfloat16 product anew for each shape, so shapes are kept few


class Inputs(NamedTuple):
    """What the LSTM reads for each unit, in two parts, as only one needs a gradient."""

    learned: Tensor  # [units, size]
    frozen: Tensor  # [units, size]
    frozen_start: int  # the LSTM reads `frozen` before this column of `learned`

    def joined(self, dtype: torch.dtype) -> Tensor:
        before, after = self.learned.to(dtype).tensor_split([self.frozen_start], dim=1)
        return torch.cat([before, self.frozen.to(dtype), after], dim=1)

    def learned_columns(self, weights: Tensor) -> Tensor:
        """Those of [rows, input size] that multiply `learned`."""
        stop = self.frozen_start + self.frozen.shape[1]
        return torch.cat([weights[:, : self.frozen_start], weights[:, stop:]], dim=1)


@cache
def fastest_dtype() -> torch.dtype:
    """For the large products. Without instructions of its own, bfloat16 is far slower."""
    native = llvm.get_host_cpu_features().get("avx512bf16") and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native else torch.float32


def run_padded(lstms: tuple[nn.LSTM, nn.LSTM], inputs: Inputs, bounds: Offsets) -> list[Tensor]:
    """The forward and the backward states [units, hidden], by torch's LSTM on any device."""
    vectors, states = inputs.joined(torch.float32), []
    for lstm, units in zip(lstms, _reading_orders(bounds), strict=True):
        cells = np.flatnonzero(units >= 0)[units[units >= 0].argsort()]  # [units]: into the grid
        grid, back = (torch.from_numpy(a).to(vectors.device) for a in (units.clip(0), cells))
        outputs, _ = lstm(embedding(grid, vectors))  # [time, sentences, hidden]
        states.append(embedding(back, outputs.flatten(0, 1)))
    return states


def run_kernels(
    lstms: tuple[nn.LSTM, nn.LSTM], inputs: Inputs, bounds: Offsets, dtype: torch.dtype
) -> list[Tensor]:
    """The same on a CPU. The products over all units have their factors rounded to `dtype`."""
    with torch.no_grad():
        vectors = pad(inputs.joined(dtype), (0, 0, 0, -bounds[-1] % _ROWS_STEP))
    states = []
    for lstm, units in zip(lstms, _reading_orders(bounds), strict=True):
        order = units[units >= 0], np.r_[0, (units >= 0).sum(axis=1).cumsum()]
        w_ih, w_hh, b_ih, b_hh = lstm.parameters()
        arguments = inputs.learned, w_ih, w_hh, b_ih + b_hh, inputs, vectors, order
        with torch.autocast("cpu", enabled=False):
            states.append(_Lstm.apply(*arguments))  # type: ignore[no-untyped-call]
    return states


def _reading_orders(bounds: Offsets) -> tuple[Offsets, Offsets]:
    """For each direction [time, sentences]: the unit to read, or -1. The longest come first."""
    by_length = (-np.diff(bounds)).argsort(kind="stable")
    first, stop = bounds[by_length], bounds[by_length + 1]
    time = np.arange(stop[0] - first[0])[:, None]
    ended = time >= stop - first
    return np.where(ended, -1, first + time), np.where(ended, -1, stop - 1 - time)


class _Lstm(torch.autograd.Function):
    """One direction. `vnner.kernels.recurrence` has the formulas."""

    @staticmethod
    def forward(
        context: Any,
        learned: Tensor,  # only so that it gets its gradient: `vectors` holds its values
        w_ih: Tensor,  # [4 × hidden, input size]
        w_hh: Tensor,  # [4 × hidden, hidden]
        bias: Tensor,
        inputs: Inputs,
        vectors: Tensor,  # [units and some rows of zeros, input size]
        order: tuple[Offsets, Offsets],  # the kernels' `schedule` and `steps`
    ) -> Tensor:
        hidden, sentences = w_hh.shape[1], order[1][1]
        w_ih = w_ih.to(vectors.dtype)
        gates = (vectors @ w_ih.T).float()  # [units, 4 × hidden]
        cells, outputs = torch.empty(len(learned), hidden), torch.empty(len(learned), hidden)
        states = torch.zeros(len(vectors), hidden)
        kernels.lstm_forward(
            *order,
            _panels(w_hh.T),
            bias.detach().numpy(),
            np.array([0.5, 0.5, 1, 0.5], np.float32).repeat(hidden),
            _scratch(sentences, hidden),
            _scratch(sentences, hidden),
            _scratch(sentences, rounded_up(4 * hidden, LANES)),
            *(tensor.numpy() for tensor in (gates, cells, states, outputs)),
        )
        context.kept = inputs.learned_columns(w_ih), w_hh, vectors, order, gates, cells, states
        return outputs

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        w_learned, w_hh, vectors, order, gates, previous_cells, previous_states = context.kept
        del context.kept  # The kernel overwrites the gates, so this can only be done once.
        hidden, sentences = w_hh.shape[1], order[1][1]
        kernels.lstm_backward(
            *order,
            _panels(w_hh),
            previous_cells.numpy(),
            outer[0].contiguous().numpy(),
            _scratch(sentences, hidden),
            _scratch(sentences, rounded_up(hidden, LANES)),
            _scratch(sentences, 4 * hidden),
            gates.numpy(),
        )
        dz = gates.to(vectors.dtype)  # [units, 4 × hidden]
        d_learned = (dz @ w_learned)[: len(previous_cells)]
        gradients = d_learned, dz.T @ vectors, dz.T @ previous_states.to(dz.dtype)
        return *(gradient.float() for gradient in gradients), gates.sum(dim=0), None, None, None


def _panels(matrix: Tensor) -> NDArray[np.float32]:
    """[depth, width] as the kernels multiply by it: [panels, depth, lanes]."""
    if missing := -matrix.shape[1] % LANES:
        matrix = pad(matrix, (0, missing))
    return matrix.detach().unflatten(1, (-1, LANES)).transpose(0, 1).contiguous().numpy()


def _scratch(sentences: int, width: int) -> NDArray[np.float32]:
    # torch aligns its memory to whole vector registers, and numpy does not.
    return torch.zeros(rounded_up(sentences, TILE_ROWS), width).numpy()
