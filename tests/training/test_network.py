"""The plain network against its definition, and the fast ones against the plain network."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from vnner.model.config import Architecture, Recipe
from vnner.model.folder import BASE, load_model
from vnner.model.vocabulary import Words, key_words
from vnner.tagging.predictor import Predictor
from vnner.text.spans import Span, from_tokens
from vnner.training.batches import make_batch
from vnner.training.data import Data
from vnner.training.network import BiLstmCrf, CharacterCNN
from vnner.training.plan import Plan
from vnner.training.trainer import export
from vnner.training.transfer import copy_weights

SENTENCES = [
    "Lan ở Huế",
    "Ừ",
    "Trường Đại học Cần Thơ tuyển 9.000 sinh viên , theo pneumonoultramicroscopicsilicosis",
    *(" ".join(["đi", "Vinh"] * length) for length in range(1, 20)),
]


def test_character_cnn_follows_the_formula():
    words = ["ở", "an", "nghiêng", "a" * 15]
    architecture = Architecture(char_heights=(1, 3, 5))
    vocabulary = plan_for(architecture).vocabulary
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
def plan(request):
    return plan_for(Architecture(**request.param))


def plan_for(architecture):
    documents = [from_tokens(text.split(), [Span(0, 1, "X")]) for text in SENTENCES]
    documents = [replace(d, columns={"2": [str(len(t) % 3) for t in d.tokens]}) for d in documents]
    return Plan(Data(documents), architecture, Recipe())


@torch.no_grad()
def networks_for(plan, fast=False):
    torch.manual_seed(0)
    networks = [BiLstmCrf(plan.vocabulary, 5, 0.3, fast) for _ in range(plan.architecture.members)]
    for parameter in torch.nn.ModuleList(networks).eval().parameters():
        parameter *= 3  # They are then as large as trained weights, so that gates saturate.
    return networks


def batch_of(plan, first=0, stop=None):
    bounds = plan.labelled.bounds[first : stop and stop + 1]
    units = plan.labelled.units[bounds[0] : bounds[-1]]
    return make_batch(units, np.diff(bounds), plan.words, plan.vocabulary, torch.device("cpu"))


@torch.no_grad()
def emissions(networks, batch):
    return np.mean([network(batch)[0] for network in networks], axis=0)


def test_a_sentence_alone_equals_itself_in_a_batch(plan):
    networks = networks_for(plan)
    alone = [emissions(networks, batch_of(plan, n, n + 1)) for n in range(len(SENTENCES))]
    together = emissions(networks, batch_of(plan))
    np.testing.assert_allclose(together, np.concatenate(alone), atol=1e-5)


def test_the_training_kernels_match_the_plain_network(plan):
    plain, fast = (emissions(networks_for(plan, fast), batch_of(plan)) for fast in (False, True))
    np.testing.assert_allclose(fast, plain, atol=2e-3)


def test_the_tagging_kernels_match_the_plain_network(plan):
    networks, corpus, batch = networks_for(plan), plan.labelled, batch_of(plan)
    compiled = Predictor(export(networks, plan.labels))
    gates = compiled.word_gates(plan.words)
    fast = compiled.emissions(gates, corpus.units, batch.segmentation, corpus.bounds)
    expected = emissions(networks, batch)
    assert expected.std() > 0.1
    np.testing.assert_allclose(fast, expected, atol=0.05)
    assert np.abs(fast - expected).mean() < 0.01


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
    for plan in map(plan_for, [Architecture(), Architecture(**shape)]):
        [network] = networks_for(plan)
        for parameter in network.parameters():
            torch.nn.init.zeros_(parameter)
        copy_weights(load_model(BASE), 0, network, plan.labels)
        _, directions = network(batch_of(plan))
        states.append(torch.stack(directions)[..., : Architecture.hidden_size])
    assert states[0].std() > 0.05
    torch.testing.assert_close(*states, atol=1e-4, rtol=0)
