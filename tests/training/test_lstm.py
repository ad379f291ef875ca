"""The LSTM's kernels, and its padded form for GPUs, against torch on one sentence at a time."""

from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from vnner.training.lstm import Inputs, run_kernels, run_padded


def one_at_a_time(lstms, inputs, bounds):
    sentences = inputs.joined(torch.float32).split(np.diff(bounds).tolist())
    return [
        torch.cat([lstms[0](sentence)[0] for sentence in sentences]),
        torch.cat([lstms[1](sentence.flip(0))[0].flip(0) for sentence in sentences]),
    ]


@pytest.mark.parametrize(
    ("run", "tolerance"),
    [
        (run_padded, 1e-5),
        (partial(run_kernels, dtype=torch.float32), 1e-4),
        (partial(run_kernels, dtype=torch.bfloat16), 2e-2),
    ],
    ids=["padded", "float32", "bfloat16"],
)
@pytest.mark.parametrize(
    ("lengths", "hidden", "frozen"),
    [([1], 1, 0), ([3, 1, 9, 9, 2, 40, 5], 13, 6), (range(1, 20), 96, 30)],
)
def test_states_and_gradients_are_those_of_torch(run, tolerance, lengths, hidden, frozen):
    torch.manual_seed(0)
    bounds = np.cumsum([0, *lengths])
    learned = (3 * torch.randn(bounds[-1], 5)).requires_grad_()
    inputs = Inputs(learned, 3 * torch.randn(bounds[-1], frozen), frozen_start=3)
    lstms = nn.LSTM(5 + frozen, hidden), nn.LSTM(5 + frozen, hidden)
    leaves = [learned, *lstms[0].parameters(), *lstms[1].parameters()]
    outer = list(torch.randn(2, bounds[-1], hidden))

    def results(run):
        states = run(lstms, inputs, bounds)
        return [*states, *torch.autograd.grad(states, leaves, outer)]

    for found, expected in zip(results(run), results(one_at_a_time), strict=True):
        assert (found - expected).norm() <= tolerance * expected.norm() + 1e-6
