"""Provides faster versions of `bilstm` and `log_partition` in `training.network`, for a CPU.

This LSTM is over twice as fast as torch's. It pads nothing, multiplies the inputs of all units at
once, and computes no gradient for the frozen vectors, which are two thirds of the input.
"""

from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import pad

from vnner import kernels
from vnner.kernels import LANES, TILE_ROWS
from vnner.kernels.memory import rounded_up
from vnner.tagging.decoder import Decoder
from vnner.text.units import Offsets

_ROW_MULTIPLE = 32  # torch compiles a bfloat16 product for each shape, so shapes are kept few.


@cache
def fastest_dtype() -> torch.dtype:
    """Returns bfloat16 if the processor has instructions for it. Without them it is far slower."""
    native = llvm.get_host_cpu_features().get("avx512bf16") and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native else torch.float32


def bilstm(
    forward: nn.LSTM, backward: nn.LSTM, inputs: list[Tensor], bounds: Offsets
) -> list[Tensor]:
    """Returns both directions' states. In training, large products use `fastest_dtype`."""
    dtype = fastest_dtype() if forward.training else torch.float32
    x = torch.cat([part.detach().to(dtype) for part in inputs], dim=1)
    x = pad(x, (0, 0, 0, -len(x) % _ROW_MULTIPLE))

    # At each time step, the kernels read one unit of every sentence that has not ended.
    longest_first = (-np.diff(bounds)).argsort(kind="stable")
    first, stop = bounds[longest_first], bounds[longest_first + 1]
    time = np.arange(stop[0] - first[0])[:, None]
    running = time < stop - first  # [time, sentences]
    steps = np.concatenate([[0], running.sum(axis=1).cumsum()])
    states = []
    for lstm, units in ((forward, first + time), (backward, stop - 1 - time)):
        w_ih, w_hh, b_ih, b_hh = lstm.parameters()
        arguments = (units[running], steps), x, w_ih, w_hh, b_ih + b_hh, *inputs
        with torch.autocast("cpu", enabled=False):
            states.append(_Lstm.apply(*arguments))  # type: ignore[no-untyped-call]
    return states


def log_partition(emissions: Tensor, transitions: Tensor, bounds: Offsets) -> Tensor:
    return _LogPartition.apply(emissions, transitions, bounds)  # type: ignore[no-untyped-call]


class _LogPartition(torch.autograd.Function):
    """Computes log Z. Its gradient is the expected count of each tag and transition."""

    @staticmethod
    def forward(context: Any, emissions: Tensor, transitions: Tensor, bounds: Offsets) -> Tensor:
        with np.errstate(all="ignore"):  # A run that diverges is reported by its NaN loss.
            decoder = Decoder(transitions.numpy(force=True))
            log_z, context.counts = decoder.forward_backward(emissions.numpy(force=True), bounds)
        return emissions.new_tensor(log_z)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(outer[0] * torch.from_numpy(counts).float() for counts in context.counts), None


class _Lstm(torch.autograd.Function):
    """Runs one direction of the BiLSTM. `vnner.kernels.recurrence` has the formulas."""

    @staticmethod
    def forward(
        context: Any,
        order: tuple[Offsets, Offsets],  # the kernels' `schedule` and `steps`
        x: Tensor,  # [units and some rows of zeros, input size]
        w_ih: Tensor,  # [4 × hidden, input size]
        w_hh: Tensor,  # [4 × hidden, hidden]
        bias: Tensor,
        *inputs: Tensor,  # the parts of x, which are here to receive their gradients
    ) -> Tensor:
        units, hidden, sentences = len(order[0]), w_hh.shape[1], order[1][1]
        w_ih = w_ih.to(x.dtype)
        gates = (x @ w_ih.T).float()  # [units, 4 × hidden]
        cells, outputs = torch.empty(units, hidden), torch.empty(units, hidden)
        states = torch.zeros(len(x), hidden)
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
        w_parts = w_ih.split([part.shape[1] for part in inputs], dim=1)
        context.saved = order, x, w_parts, w_hh, gates, cells, states
        return outputs

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        order, x, w_parts, w_hh, gates, previous_cells, previous_states = context.saved
        del context.saved  # The kernel overwrites the gates, so this can only be done once.
        units, hidden, sentences = len(order[0]), w_hh.shape[1], order[1][1]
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
        dz = gates.to(x.dtype)  # [units, 4 × hidden]
        d_weights = (dz.T @ x).float(), (dz.T @ previous_states.to(x.dtype)).float()
        parts = zip(w_parts, context.needs_input_grad[-len(w_parts) :], strict=True)
        d_inputs = [(dz @ w)[:units].float() if is_needed else None for w, is_needed in parts]
        return None, None, *d_weights, gates.sum(dim=0), *d_inputs


def _panels(matrix: Tensor) -> NDArray[np.float32]:
    """Rearranges [depth, width] as the kernels multiply by it: [panels, depth, lanes]."""
    if missing := -matrix.shape[1] % LANES:
        matrix = pad(matrix, (0, missing))
    return matrix.detach().unflatten(1, (-1, LANES)).transpose(0, 1).contiguous().numpy()


def _scratch(sentences: int, width: int) -> NDArray[np.float32]:
    # torch aligns its memory to whole vector registers, and numpy does not.
    return torch.zeros(rounded_up(sentences, TILE_ROWS), width).numpy()
