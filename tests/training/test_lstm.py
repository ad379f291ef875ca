"""The LSTM's kernels against the plain BiLSTM."""

import numpy as np
import pytest
import torch
from torch import nn

from vnner.training import fast_cpu, network


def test_the_plain_bilstm_reads_each_sentence_alone_in_both_directions():
    lstms, x = [nn.LSTM(3, 4, batch_first=True) for _ in range(2)], torch.randn(9, 3)
    forward, backward = network.bilstm(*lstms, [x], np.array([0, 2, 8, 9]))
    torch.testing.assert_close(forward[2:8], lstms[0](x[2:8])[0])
    torch.testing.assert_close(backward[:2], lstms[1](x[:2].flip(0))[0].flip(0))


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 2e-2)])
@pytest.mark.parametrize(
    ("lengths", "hidden", "frozen"),
    [([1], 1, 0), ([3, 1, 9, 9, 2, 40, 5], 13, 6), (range(1, 20), 96, 30)],
)
def test_states_and_gradients_match(dtype, tolerance, lengths, hidden, frozen, monkeypatch):
    monkeypatch.setattr(fast_cpu, "fastest_dtype", lambda: dtype)
    torch.manual_seed(0)
    bounds = np.cumsum([0, *lengths])
    inputs = [3 * torch.randn(bounds[-1], size) for size in (3, frozen, 2)]
    lstms = [nn.LSTM(5 + frozen, hidden, batch_first=True) for _ in range(2)]
    leaves = [part.requires_grad_() for part in inputs[::2]]
    leaves += [*lstms[0].parameters(), *lstms[1].parameters()]
    outer = list(torch.randn(2, bounds[-1], hidden))

    def results(module):
        states = module.bilstm(*lstms, inputs, bounds)
        return [*states, *torch.autograd.grad(states, leaves, outer)]

    for found, expected in zip(results(fast_cpu), results(network), strict=True):
        assert (found - expected).norm() <= tolerance * expected.norm() + 1e-6
