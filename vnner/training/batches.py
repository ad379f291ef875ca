"""Sentences of like length, as the tensors that the network takes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vnner.model.keys import Rows
from vnner.model.lexicon import Segmentation, unpack_vectors
from vnner.model.vocabulary import EncodedWords, Vocabulary
from vnner.text.units import Offsets


class Batch(NamedTuple):
    """Sentences whose units lie end to end."""

    bounds: Offsets  # [sentences + 1]
    found: Segmentation
    vectors: Tensor  # [units, size]: the lexicon's vectors for the unit and for its phrase
    words: Tensor  # [units]: which of the batch's distinct words
    rows: Tensor  # [distinct words, tables]
    characters: Tensor  # [distinct words, width]
    lengths: Tensor  # [distinct words]
    places: Tensor  # [units]
    sentences: Tensor  # [units]: which sentence each is in


def plan_batches(lengths: Offsets, units: int, random: np.random.Generator) -> list[Offsets]:
    """The sentences of each batch of an epoch, which holds about `units` units."""
    order = (lengths * random.uniform(0.95, 1.05, len(lengths))).argsort()
    numbers = lengths[order].cumsum() // units
    plan = np.split(order, np.diff(numbers).nonzero()[0] + 1)
    return [plan[number] for number in random.permutation(len(plan))]


def make_batch(
    units: Rows,
    lengths: Offsets,
    words: EncodedWords,
    vocabulary: Vocabulary,
    device: torch.device,
) -> Batch:
    """Sentences of these `lengths`, whose `units` index `words`."""
    bounds = np.concatenate([[0], lengths.cumsum()])
    distinct, word = np.unique(units, return_inverse=True)

    found = vocabulary.segment(words.keys[units], bounds)
    packed = np.empty((len(units), 0), np.uint8)
    if lexicon := vocabulary.lexicon:
        unit_rows = lexicon.unit_rows(words.keys[distinct])[word]
        packed = np.hstack([lexicon.unit_vectors[unit_rows], lexicon.phrase_vectors[found.phrases]])

    arrays = (
        word,
        words.rows[distinct],
        words.characters[distinct],
        words.lengths[distinct],
        found.places,
        np.repeat(np.arange(len(lengths)), lengths),
    )
    indices = [torch.from_numpy(array).to(device, torch.int64) for array in arrays]
    return Batch(bounds, found, torch.from_numpy(unpack_vectors(packed)).to(device), *indices)
