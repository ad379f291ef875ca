"""What training minimises. Each loss is a sum over the batch's units."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding

from vnner.tagging.decoder import Decoder
from vnner.text.units import Offsets
from vnner.training.batches import Batch
from vnner.training.layers import Network


class _CrfLoss(torch.autograd.Function):
    """The gradient is expected counts less gold counts, which one compiled pass gives."""

    @staticmethod
    def forward(
        context: Any, emissions: Tensor, transitions: Tensor, tags: Offsets, bounds: Offsets
    ) -> Tensor:
        scores, moves = emissions.numpy(force=True), transitions.numpy(force=True)
        with np.errstate(all="ignore"):  # a run that diverges is reported by its NaN loss
            expected = Decoder(moves).expect(scores, bounds)
        units = np.arange(len(tags))
        later = np.delete(units, bounds[:-1])
        gold_units, gold_moves = (units, tags), (tags[later - 1], tags[later])
        expected.marginals[gold_units] -= 1
        np.subtract.at(expected.moves, gold_moves, 1)
        context.gradients = [torch.from_numpy(counts).to(emissions) for counts in expected[1:]]
        gold = scores[gold_units].sum(dtype=float) + moves[gold_moves].sum(dtype=float)
        return emissions.new_tensor(expected.log_partition - gold)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(outer[0] * gradient for gradient in context.gradients), None, None


def crf_loss(emissions: Tensor, transitions: Tensor, tags: Offsets, bounds: Offsets) -> Tensor:
    """The negative log probability of the gold tags among all legal sequences."""
    return _CrfLoss.apply(emissions, transitions, tags, bounds)  # type: ignore[no-untyped-call]


def softmax_loss(emissions: Tensor, tags: Offsets) -> Tensor:
    return cross_entropy(emissions, torch.from_numpy(tags).to(emissions.device), reduction="sum")


def language_loss(network: Network, states: list[Tensor], batch: Batch) -> Tensor:
    """Each direction picks the word that it will read next, from among the batch's words."""
    candidates, choice = batch.rows[:, 0].unique(return_inverse=True)
    vectors = network.embeddings["word"](candidates)  # [candidates, size]
    later = torch.from_numpy(np.delete(np.arange(len(batch.words)), batch.bounds[:-1])).to(choice)
    loss = vectors.new_zeros(())
    steps = [(later - 1, later), (later, later - 1)]
    for project, state, (here, following) in zip(network.neighbours, states, steps, strict=True):
        scores = project(embedding(here, state)) @ vectors.T  # [units, candidates]
        loss = loss + cross_entropy(scores, choice[batch.words[following]], reduction="sum")
    return loss
