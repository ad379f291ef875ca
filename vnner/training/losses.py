"""What training minimises. Each loss is a sum over the batch's units."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding

from vnner.tagging.decoder import Counts, Decoder
from vnner.text.units import Offsets
from vnner.training.batches import Batch
from vnner.training.layers import Network


def path_counts(path: Offsets, bounds: Offsets, tags: int) -> Counts:
    """The counts of the one path that takes these tags."""
    marginals = np.zeros((len(path), tags), np.float32)
    marginals[np.arange(len(path)), path] = 1
    later = np.delete(np.arange(len(path)), bounds[:-1])
    transitions = np.bincount(path[later - 1] * tags + path[later], minlength=tags**2)
    return Counts(marginals, transitions.reshape(tags, tags).astype(float))


class _CrfLoss(torch.autograd.Function):
    """log Z less the target's mean score. Its gradient is expected counts less the target's."""

    @staticmethod
    def forward(
        context: Any, emissions: Tensor, transitions: Tensor, target: Counts, bounds: Offsets
    ) -> Tensor:
        tag_scores, transition_scores = emissions.numpy(force=True), transitions.numpy(force=True)
        with np.errstate(all="ignore"):  # a run that diverges is reported by its NaN loss
            loss, expected = Decoder(transition_scores).forward_backward(tag_scores, bounds)
            loss -= (tag_scores * target.marginals).sum(dtype=float)
            loss -= (transition_scores * target.transition_counts).sum()
        context.gradients = [
            torch.from_numpy(expected.marginals - target.marginals).to(emissions),
            torch.from_numpy(expected.transition_counts - target.transition_counts).to(emissions),
        ]
        return emissions.new_tensor(loss)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(outer[0] * gradient for gradient in context.gradients), None, None


def crf_loss(emissions: Tensor, transitions: Tensor, target: Counts, bounds: Offsets) -> Tensor:
    """The cross-entropy, over all legal paths, with the gold path or a teacher's distribution."""
    return _CrfLoss.apply(emissions, transitions, target, bounds)  # type: ignore[no-untyped-call]


def softmax_loss(emissions: Tensor, target: Counts) -> Tensor:
    wanted = torch.from_numpy(target.marginals).to(emissions)
    return cross_entropy(emissions, wanted, reduction="sum")


def language_loss(network: Network, states: list[Tensor], batch: Batch, rivals: Tensor) -> Tensor:
    """Each direction picks the word that it will read next, from among the `rivals`.

    Those are rows of the table of words, and include the batch's own.
    """
    candidates = rivals.unique()
    choice = torch.searchsorted(candidates, batch.rows[:, 0].contiguous())  # [distinct words]
    vectors = network.embeddings["word"](candidates)  # [candidates, size]
    later = torch.from_numpy(np.delete(np.arange(len(batch.words)), batch.bounds[:-1])).to(choice)
    loss = vectors.new_zeros(())
    steps = [(later - 1, later), (later, later - 1)]
    for project, state, (here, following) in zip(network.neighbours, states, steps, strict=True):
        scores = project(embedding(here, state)) @ vectors.T  # [units, candidates]
        loss = loss + cross_entropy(scores, choice[batch.words[following]], reduction="sum")
    return loss
