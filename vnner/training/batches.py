"""Sentences of like length, as the tensors that the network takes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vnner.model.vocabulary import EncodedWords
from vnner.text.units import Offsets
from vnner.training.corpus import Corpus, ranges


class Batch(NamedTuple):
    """Units lie end to end, and are padded into a [time, sentence] grid for the LSTMs only."""

    bounds: Offsets  # [sentences + 1]
    positions: Offsets  # [units]: where each stands in the corpus
    words: Tensor  # [units]: which of the batch's distinct words
    rows: Tensor  # [distinct words, tables]
    characters: Tensor  # [distinct words, width]
    lengths: Tensor  # [distinct words]
    grids: Tensor  # [direction, time, sentence]: the unit to read; padding comes last in both
    cells: Tensor  # [direction, units]: the way back, into the flattened grid


def plan_batches(corpus: Corpus, units: int, random: np.random.Generator) -> list[Offsets]:
    """The sentences of each batch of an epoch, which holds about `units` units."""
    lengths = np.diff(corpus.bounds)
    order = (lengths * random.uniform(0.95, 1.05, len(lengths))).argsort()
    numbers = lengths[order].cumsum() // units
    plan = np.split(order, np.diff(numbers).nonzero()[0] + 1)
    return [plan[number] for number in random.permutation(len(plan))]


def make_batch(
    corpus: Corpus, sentences: Offsets, words: EncodedWords, device: torch.device
) -> Batch:
    lengths = corpus.bounds[sentences + 1] - corpus.bounds[sentences]
    positions = ranges(corpus.bounds[sentences], lengths)
    distinct, word = np.unique(corpus.units[positions], return_inverse=True)

    sentence = np.repeat(np.arange(len(lengths)), lengths)
    time = ranges(np.zeros_like(lengths), lengths)
    cells = np.stack([time, lengths[sentence] - 1 - time]) * len(lengths) + sentence
    grids = np.zeros((2, lengths.max() * len(lengths)), np.int64)
    np.put_along_axis(grids, cells, np.arange(len(positions)), axis=1)

    spelled = words.lengths[distinct]
    arrays = (
        word,
        words.rows[distinct],
        words.characters[distinct, : spelled.max()],
        spelled,
        grids.reshape(2, -1, len(lengths)),
        cells,
    )
    tensors = (torch.from_numpy(array).to(device, torch.int64) for array in arrays)
    return Batch(np.concatenate([[0], lengths.cumsum()]), positions, *tensors)
