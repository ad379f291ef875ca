"""The torch network against its definition, and the fast one against the torch network."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from vnner.model.config import Architecture, Recipe
from vnner.model.folder import BASE, load_model
from vnner.model.vocabulary import Words, key_words
from vnner.tagging.network import Network
from vnner.text.spans import Span, from_tokens
from vnner.training.batches import make_batch
from vnner.training.corpus import WordTypes, encode
from vnner.training.data import Data
from vnner.training.layers import CharacterCNN
from vnner.training.start import Start
from vnner.training.trainer import Trainer
from vnner.training.transfer import initialise

CPU = torch.device("cpu")
FROM_BASE = Start(load_model(BASE))
SENTENCES = [
    "Lan ở Huế",
    "Ừ",
    "Trường Đại học Cần Thơ tuyển 9.000 sinh viên , theo pneumonoultramicroscopicsilicosis",
    *(" ".join(["đi", "Vinh"] * length) for length in range(1, 20)),
]


def test_character_cnn_follows_the_formula():
    words = ["ở", "an", "nghiêng", "a" * 15]
    architecture = Architecture(char_heights=(1, 3, 5))
    vocabulary = FROM_BASE.vocabulary(architecture)
    encoded = vocabulary.encode(key_words(Words(words), architecture))
    characters, lengths = torch.tensor(encoded.characters), torch.tensor(encoded.lengths)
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
        {"lexicon": False},
        {"char_heights": (), "features": ()},
        {"hidden_size": 13, "word_size": 7, "char_heights": (1, 6), "char_filters": 3},
        {"members": 2, "columns": ("2",), "unit": "token"},
    ],
    ids=["default", "no lexicon", "bare", "odd sizes", "members"],
)
def trainer(request):
    trainer = trainer_of(Architecture(**request.param))
    with torch.no_grad():
        for network in trainer.networks:
            for parameter in network.parameters():
                parameter *= 3  # as large as trained weights, so that gates saturate
    return trainer


def trainer_of(architecture):
    documents = [from_tokens(text.split(), [Span(0, 1, "X")]) for text in SENTENCES]
    documents = [replace(d, columns={"2": [str(len(t) % 3) for t in d.tokens]}) for d in documents]
    corpus = encode(documents, architecture, ["X", "Y"], word_types := WordTypes())
    known = (FROM_BASE if architecture.lexicon else Start()).vocabulary(architecture)
    return Trainer(Data(corpus, word_types, ("X", "Y")), known, Recipe(), CPU)


@torch.no_grad()
def torch_outputs(trainer, first=0, stop=None):
    """Each member's emissions and states, for a run of the sentences."""
    corpus = trainer.data.corpus
    bounds = corpus.bounds[first : stop and stop + 1]
    units = corpus.units[bounds[0] : bounds[-1]]
    batch = make_batch(units, np.diff(bounds), trainer.words, trainer.vocabulary, CPU)
    return [network.eval()(batch) for network in trainer.networks]


def torch_emissions(*arguments):
    return np.mean([emissions for emissions, _ in torch_outputs(*arguments)], axis=0)


def test_a_sentence_alone_equals_itself_in_a_padded_batch(trainer):
    alone = [torch_emissions(trainer, number, number + 1) for number in range(len(SENTENCES))]
    np.testing.assert_allclose(torch_emissions(trainer), np.concatenate(alone), atol=1e-5)


def test_the_fast_network_matches_torch(trainer):
    corpus, network = trainer.data.corpus, Network(trainer.model(1))
    phrases = trainer.vocabulary.segment(trainer.words.keys[corpus.units], corpus.bounds)
    gates = network.word_gates(trainer.words)
    fast = network.emissions(gates, corpus.units, phrases, corpus.bounds)
    expected = torch_emissions(trainer)
    assert expected.std() > 0.1
    np.testing.assert_allclose(fast, expected, atol=5e-3)


@pytest.mark.parametrize(
    "shape",
    [
        {"hidden_size": 130},
        {"word_size": 50, "feature_size": 11},
        {"char_size": 30, "char_filters": 25},
        {"columns": ("2",), "features": ("special", "number", "capitals", "bare_word")},
    ],
    ids=str,
)
def test_a_larger_network_holds_all_of_base(shape):
    """With the weights that `base` does not fill at zero, it computes what `base` does."""
    states = []
    for trainer in map(trainer_of, [Architecture(), Architecture(**shape)]):
        for parameter in trainer.networks[0].parameters():
            torch.nn.init.zeros_(parameter)
        initialise(trainer.networks, FROM_BASE, trainer.data.labels)
        [(_, directions)] = torch_outputs(trainer)
        states.append(torch.stack(directions)[..., : Architecture.hidden_size])
    assert states[0].std() > 0.05
    torch.testing.assert_close(*states, atol=1e-4, rtol=0)
