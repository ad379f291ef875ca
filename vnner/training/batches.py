"""Turns sentences into the tensors that the network takes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vnner.model.keys import Rows
from vnner.model.lexicon import Segmentation, unpack_vectors
from vnner.model.vocabulary import EncodedWords, Vocabulary
from vnner.text.units import Offsets


class Batch(NamedTuple):
    """A batch holds concatenated sentences, without padding."""

    bounds: Offsets  # [sentences + 1]
    segmentation: Segmentation
    vectors: Tensor  # [units, size]: the lexicon's vectors for the unit and for its phrase
    words: Tensor  # [units]: which of the batch's distinct words each unit is
    rows: Tensor  # [distinct words, tables]: the word's row in each embedding table
    characters: Tensor  # [distinct words, width]
    lengths: Tensor  # [distinct words]: in characters
    places: Tensor  # [units]: first, inside, last or alone in its phrase
    sentences: Tensor  # [units]: which sentence each unit is in


def make_batch(
    units: Rows,
    lengths: Offsets,
    words: EncodedWords,
    vocabulary: Vocabulary,
    device: torch.device,
) -> Batch:
    """Makes a batch of sentences of these `lengths`, whose `units` index `words`."""
    bounds = np.concatenate([[0], lengths.cumsum()])
    distinct, word = np.unique(units, return_inverse=True)

    found = vocabulary.segment(words.keys[units], bounds)
    packed = np.empty((len(units), 0), np.uint8)
    if lexicon := vocabulary.lexicon:
        unit_rows = lexicon.unit_rows(words.keys[distinct])[word]
        packed = np.hstack([lexicon.unit_vectors[unit_rows], lexicon.phrase_vectors[found.phrases]])

    rows, characters, word_lengths, _ = words.take(distinct)
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    arrays = word, rows, characters, word_lengths, found.places, sentences
    indices = [torch.from_numpy(array).to(device, torch.int64) for array in arrays]
    return Batch(bounds, found, torch.from_numpy(unpack_vectors(packed)).to(device), *indices)
