"""Initialises a network from a parent model or from word vectors (transfer learning)."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from vnner.kernels.tags import tag_names
from vnner.model.keys import UNKNOWN, rows_of
from vnner.model.trained import TOP_LAYERS, Model
from vnner.model.vocabulary import Vocabulary, embedding_name
from vnner.training.network import EMBEDDING_STD, BiLstmCrf
from vnner.training.vectors import Vectors


@torch.no_grad()
def copy_weights(parent: Model, member: int, network: BiLstmCrf, labels: Sequence[str]) -> None:
    """Copies the part of each array that both models have, matching words, gates and tags."""
    old, new = parent.vocabulary, network.vocabulary
    tables = {embedding_name(table): table for table in old.tables if table in new.tables}
    _, tags, old_tags = np.intersect1d(tag_names(labels), tag_names(parent.labels), True, True)
    parameters = dict(network.named_parameters())
    for name, array in parent.member(member % parent.architecture.members).items():
        if name not in parameters:
            continue
        own, values = parameters[name], torch.tensor(array)
        if name in tables:
            # A new word starts from the parent's embedding for unknown words.
            rows = np.r_[UNKNOWN, rows_of(new.tables[tables[name]], old.tables[tables[name]])]
            _copy_corner(own, values[rows])
        elif name.startswith("cnn.") and own.ndim == 2:
            _copy_corner(
                own.unflatten(1, (-1, new.architecture.char_size)),
                values.unflatten(1, (-1, old.architecture.char_size)),
            )
        elif "lstm" in name:
            own, values = own.unflatten(0, (4, -1)), values.unflatten(0, (4, -1))  # by gate
            if "weight_ih" not in name:
                _copy_corner(own, values)
                continue
            theirs = _input_columns(old)
            for part, columns in _input_columns(new).items():
                if part in theirs:
                    _copy_corner(own[..., columns], values[..., theirs[part]])
        elif not name.startswith(TOP_LAYERS):
            _copy_corner(own, values)
        elif parent.labels and name.endswith(("transitions", "parent_scores")):
            own[np.ix_(tags, tags)] = values[np.ix_(old_tags, old_tags)]
        elif parent.labels:
            own[tags] = values[old_tags]


@torch.no_grad()
def copy_vectors(words: Vectors, network: BiLstmCrf) -> None:
    """Initialises the embeddings of the words that have vectors, at the scale of random ones."""
    table = network.get_parameter(embedding_name("word"))
    rows = rows_of(words.keys, network.vocabulary.tables["word"])
    vectors = torch.from_numpy(words.vectors[rows != UNKNOWN]).to(table)
    table[rows[rows != UNKNOWN], : vectors.shape[1]] = EMBEDDING_STD * vectors


def _input_columns(vocabulary: Vocabulary) -> dict[str, slice]:
    sizes = vocabulary.input_sizes
    stops = accumulate(sizes.values())
    return {part: slice(stop - sizes[part], stop) for part, stop in zip(sizes, stops, strict=True)}


def _copy_corner(own: Tensor, values: Tensor) -> None:
    corner = tuple(slice(min(sizes)) for sizes in zip(own.shape, values.shape, strict=True))
    own[corner] = values[corner]
