"""The plain CRF and its kernels, against brute force over all paths."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from vnner.kernels import tags
from vnner.model.folder import BASE, load_model
from vnner.tagging.decoder import Decoder
from vnner.training import fast_cpu, network
from vnner.training.losses import path_counts

LABELS = ["X", "Y"]
NAMES = tags.tag_names(LABELS)


def follows(before, after):
    if after[0] in "IE":
        return before[0] in "BI" and before[2:] == after[2:]
    return before[0] not in "BI"


def is_legal(path):
    return all(follows(*pair) for pair in pairwise(["O", *(NAMES[tag] for tag in path), "O"]))


PATHS = {
    length: [path for path in product(range(len(NAMES)), repeat=length) if is_legal(path)]
    for length in range(1, 5)
}


def spans_of(path):
    firsts = [i for i, tag in enumerate(path) if NAMES[tag][0] in "BS"]
    stops = [i + 1 for i, tag in enumerate(path) if NAMES[tag][0] in "ES"]
    return [[a, b, LABELS.index(NAMES[path[a]][2:])] for a, b in zip(firsts, stops, strict=True)]


def path_scores(emissions, transitions, paths):
    paths = torch.tensor(paths)
    moves = transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return emissions[torch.arange(len(emissions)), paths].sum(1) + moves


def random_scores(seed, length, spread):
    generator = torch.Generator().manual_seed(seed)
    return (
        (spread * torch.randn(length, len(NAMES), generator=generator)).requires_grad_(),
        torch.randn(len(NAMES), len(NAMES), generator=generator).requires_grad_(),
    )


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "fast"])
def crf_loss(request):
    return network.BiLstmCrf(load_model(BASE).vocabulary, len(NAMES), 0, request.param).loss


seeds, spreads = st.integers(0, 10**6), st.sampled_from([0.5, 3, 10])


@given(seeds, st.lists(st.integers(0, 1), min_size=1, max_size=4), spreads)
def test_best_path_and_probabilities(seed, starts_piece, spread):
    pieces = np.array([-1, *np.cumsum(starts_piece), -1])
    length = len(starts_piece)
    emissions, transitions = (scores.detach() for scores in random_scores(seed, length, spread))
    paths = [
        path
        for path in PATHS[length]
        if all(pieces[edge] != pieces[edge + 1] for span in spans_of(path) for edge in span[:2])
    ]
    chances = path_scores(emissions, transitions, paths).double().softmax(0)

    given_emissions = emissions.clone()
    found = Decoder(transitions.numpy()).decode(
        emissions.numpy(), np.array([0, length]), pieces, True
    )

    assert emissions.equal(given_emissions)
    assert found.spans.tolist() == spans_of(paths[chances.argmax()])
    for span, probability in zip(found.spans.tolist(), found.probabilities, strict=True):
        expected = chances[[span in spans_of(path) for path in paths]].sum().item()
        assert probability == pytest.approx(expected, abs=1e-3)


@given(seeds, st.integers(1, 4), spreads)
def test_viterbi_finds_the_best_path(seed, length, spread):
    scores = random_scores(seed, length, spread)
    best = PATHS[length][path_scores(*scores, PATHS[length]).argmax()]
    assert tuple(network.viterbi(*scores)) == best


@given(seeds, st.lists(st.integers(1, 4), min_size=1, max_size=3), spreads)
def test_loss_and_gradients(crf_loss, seed, lengths, spread):
    emissions, transitions = random_scores(seed, sum(lengths), spread)
    gold, expected = [], 0
    for length, sentence in zip(lengths, emissions.split(lengths), strict=True):
        choice = seed % len(PATHS[length])
        gold += PATHS[length][choice]
        expected -= path_scores(sentence, transitions, PATHS[length]).log_softmax(0)[choice]

    bounds = np.cumsum([0, *lengths])
    loss = crf_loss(emissions, transitions, path_counts(np.array(gold), bounds, len(NAMES)), bounds)

    assert loss.item() == pytest.approx(expected.item(), abs=1e-3)
    inputs = (emissions, transitions)
    gradients = torch.autograd.grad(loss, inputs), torch.autograd.grad(expected, inputs)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


@given(seeds, st.integers(1, 4))
def test_a_teachers_counts_give_the_cross_entropy_over_paths(crf_loss, seed, length):
    student, teacher = random_scores(seed, length, 3), random_scores(seed + 1, length, 1)
    chances = path_scores(*teacher, PATHS[length]).softmax(0)
    expected = -(chances * path_scores(*student, PATHS[length]).log_softmax(0)).sum()

    bounds, (emissions, transitions) = np.array([0, length]), (s.detach().numpy() for s in teacher)
    _, counts = Decoder(transitions).forward_backward(emissions, bounds)

    assert crf_loss(*student, counts, bounds).item() == pytest.approx(expected.item(), abs=1e-3)


@pytest.mark.parametrize("types", [15, 16, 79])
def test_the_kernels_match_the_plain_crf_with_more_types_than_a_vector_holds(types):
    count, bounds = tags.tags_for(types).total, np.array([0, 40])
    generator = torch.Generator().manual_seed(types)
    emissions = (4 * torch.randn(40, count, generator=generator)).requires_grad_()
    transitions = torch.randn(count, count, generator=generator).requires_grad_()

    def value_and_gradients(module):
        log_z = module.log_partition(emissions, transitions, bounds)
        return log_z, *torch.autograd.grad(log_z, (emissions, transitions))

    log_z, *_ = plain = value_and_gradients(network)
    torch.testing.assert_close(value_and_gradients(fast_cpu), plain, atol=1e-4, rtol=1e-4)

    emissions, transitions = emissions.detach(), transitions.detach()
    found = Decoder(transitions.numpy()).decode(emissions.numpy(), bounds, np.arange(42), True)
    path = tags.encode_spans(found.spans, 40, types).tolist()
    assert path == network.viterbi(emissions, transitions)
    for (first, stop, _), probability in zip(found.spans, found.probabilities, strict=True):
        only_this = emissions.clone()
        only_this[first:stop] -= 100 * (1 - torch.eye(count)[path[first:stop]])
        expected = (network.log_partition(only_this, transitions, bounds) - log_z).exp().item()
        assert probability == pytest.approx(expected, abs=3e-3)


def test_spans_encode_as_their_path():
    for path in PATHS[4]:
        spans = np.array(spans_of(path), np.int64).reshape(-1, 3)
        assert tuple(tags.encode_spans(spans, 4, len(LABELS))) == path
