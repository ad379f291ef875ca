"""Defines the training objective: the tag loss at each level, and an optional language loss."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from vnner.model.keys import Rows
from vnner.tagging.decoder import Counts
from vnner.tagging.nesting import Parents
from vnner.text.units import Offsets
from vnner.training.batches import Batch
from vnner.training.network import BiLstmCrf


class Targets(NamedTuple):
    """Holds what the network should predict for a batch."""

    counts: list[Counts]  # for each level
    parents: list[Parents]  # for each inner level
    negative_samples: Rows  # for the language loss: rows of words, including the batch's own


def path_counts(path: Offsets, bounds: Offsets, tags: int) -> Counts:
    """Counts the tags and transitions of one tag sequence."""
    one_hot = np.zeros((len(path), tags), np.float32)
    one_hot[np.arange(len(path)), path] = 1
    later = np.delete(np.arange(len(path)), bounds[:-1])
    transitions = np.bincount(path[later - 1] * tags + path[later], minlength=tags**2)
    return Counts(one_hot, transitions.reshape(tags, tags).astype(float))


class Objective(nn.Module):
    """Computes a network's loss. It owns the layers that only training needs."""

    def __init__(self, network: BiLstmCrf, language_weight: float) -> None:
        super().__init__()
        self.network, self.language_weight = network, language_weight
        config = network.vocabulary.architecture
        self.next_word = nn.ModuleList(
            nn.Linear(config.hidden_size, config.word_size) for _ in range(2) if language_weight
        )

    def forward(
        self, batch: Batch, targets: Targets, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """Returns the loss of the tags and the whole loss, each summed over the units."""
        network, (outermost, *inner) = self.network, targets.counts
        emissions, states = network(batch, generator)
        loss = network.loss(emissions, network.transitions, outermost, batch.bounds)
        for level, parents, counts in zip(network.inner, targets.parents, inner, strict=True):
            transitions = level.get_parameter("transitions")
            loss = loss + network.loss(level(states, parents), transitions, counts, parents.bounds)
        if not self.language_weight:
            return loss, loss
        return loss, loss + self.language_weight * self._language_loss(states, batch, targets)

    def _language_loss(self, states: list[Tensor], batch: Batch, targets: Targets) -> Tensor:
        """Returns the sampled-softmax loss of each LSTM direction at predicting its next word."""
        candidates = torch.from_numpy(np.unique(targets.negative_samples)).to(batch.rows)
        answers = torch.searchsorted(candidates, batch.rows[batch.words, 0])  # [units]
        vectors = self.network.embeddings["word"](candidates)  # [candidates, size]
        later = torch.from_numpy(np.delete(np.arange(len(answers)), batch.bounds[:-1])).to(answers)
        loss = vectors.new_zeros(())
        steps = [(later - 1, later), (later, later - 1)]
        for project, state, (here, following) in zip(self.next_word, states, steps, strict=True):
            scores = project(embedding(here, state)) @ vectors.T  # [units, candidates]
            loss = loss + cross_entropy(scores, answers[following], reduction="sum")
        return loss
