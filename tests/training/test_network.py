"""The torch network against its definition, and the fast one against the torch network."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from vnner.model.config import Architecture, Recipe
from vnner.model.vocabulary import Vocabulary, Words
from vnner.tagging.network import Network
from vnner.text.spans import Span, from_tokens
from vnner.training.batches import make_batch
from vnner.training.corpus import encode
from vnner.training.layers import CharacterCNN
from vnner.training.trainer import Trainer

CPU = torch.device("cpu")
SENTENCES = [
    "Lan ở Huế",
    "Ừ",
    "Trường Đại học Cần Thơ tuyển 9.000 sinh viên , theo pneumonoultramicroscopicsilicosis",
    *(" ".join(["đi", "Vinh"] * length) for length in range(1, 20)),
]


def test_character_cnn_follows_the_formula():
    words = ["ở", "an", "nghiêng", "a" * 15]
    architecture = Architecture(char_heights=(1, 3, 5))
    vocabulary = Vocabulary(architecture).extended(Words(words), [1] * len(words), 100)
    _, characters, lengths = (torch.tensor(part).long() for part in vocabulary.encode(Words(words)))
    cnn = CharacterCNN(vocabulary.size("characters"), 6, architecture.char_heights, 4)

    for word, length, features in zip(characters, lengths, cnn(characters, lengths), strict=True):
        expected = []
        for height, filters in zip(cnn.heights, cnn.filters, strict=True):
            marked = word[:length].tolist()
            matrix = cnn.embedding.weight[marked + marked[-1:] * (height - len(marked))]
            windows = [matrix[i : i + height] for i in range(len(matrix) - height + 1)]
            for weights, bias in zip(filters.weight.view(4, height, 6), filters.bias, strict=True):
                expected.append(
                    max(torch.tanh((window * weights).sum() + bias) for window in windows)
                )
        torch.testing.assert_close(features, torch.stack(expected))


@pytest.fixture(
    params=[
        {},
        {"char_heights": (), "features": ()},
        {"hidden_size": 13, "word_size": 7, "char_heights": (1, 6), "char_filters": 3},
        {"members": 2, "columns": ("2",), "unit": "token"},
    ],
    ids=["default", "bare", "odd sizes", "members"],
)
def setting(request):
    architecture = Architecture(**request.param)
    documents = [from_tokens(text.split(), [Span(0, 1, "X")]) for text in SENTENCES]
    documents = [replace(d, columns={"2": [str(len(t) % 3) for t in d.tokens]}) for d in documents]
    corpus, word_types = encode(documents, architecture, ["X", "Y"])
    trainer = Trainer(corpus, word_types, Vocabulary(architecture), ["X", "Y"], Recipe(), CPU)
    with torch.no_grad():
        for parameter in trainer.members.eval().parameters():
            parameter *= 3  # as large as trained weights, so that gates saturate
    return trainer, trainer.vocabulary.encode(word_types.words())


@torch.no_grad()
def torch_emissions(trainer, words, sentences):
    batch = make_batch(trainer.corpus, np.array(sentences), words, CPU)
    return torch.stack([network(batch)[0] for network in trainer.networks]).mean(0).numpy()


def test_a_sentence_alone_equals_itself_in_a_padded_batch(setting):
    together = torch_emissions(*setting, range(len(SENTENCES)))
    alone = [torch_emissions(*setting, [number]) for number in range(len(SENTENCES))]
    np.testing.assert_allclose(together, np.concatenate(alone), atol=1e-5)


def test_the_fast_network_matches_torch(setting):
    trainer, words = setting
    network = Network(trainer.model())
    fast = network.emissions(network.gates(words), trainer.corpus.units, trainer.corpus.bounds)
    expected = torch_emissions(trainer, words, range(len(SENTENCES)))
    assert expected.std() > 0.1
    np.testing.assert_allclose(fast, expected, atol=5e-3)
