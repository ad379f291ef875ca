"""Defines the model in plain torch: a character CNN, embeddings, a BiLSTM and a CRF.

It follows Ngo Xuan Bach, Phan Duc Thanh and Tran Thi Oanh (2020):

    x[t] = embedding of word t ⊕ embeddings of its features ⊕ CNN(its characters)
    h[t] = forward LSTM(x)[t] ⊕ backward LSTM(x)[t]
    emissions[t] = W h[t] + b

    score(y) = Σ over t of  emissions[t, y[t]] + transitions[y[t - 1], y[t]]
    P(y) = exp(score(y)) / Z,  where Z sums exp(score) over all legal tag sequences

A *unit* is what the paper calls a word: by default a syllable or a punctuation mark. The sentences
of a batch are concatenated, and sentence i is the units from bounds[i] up to bounds[i + 1].
`vnner.tagging.predictor` runs the trained weights without torch, and is tested against this file.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from vnner.kernels import IMPOSSIBLE, PLACES
from vnner.kernels.tags import tags_for, types_among
from vnner.model.features import LEXICAL
from vnner.model.keys import UNKNOWN
from vnner.model.vocabulary import CHARACTERS, PLACE_SIZE, Vocabulary
from vnner.tagging.decoder import Counts
from vnner.tagging.nesting import Parents
from vnner.text.units import Offsets
from vnner.training import fast_cpu
from vnner.training.batches import Batch

EMBEDDING_STD = 0.1


class CharacterCNN(nn.Module):
    """Slides each filter, of height w, over the word's matrix of character embeddings, C:

    feature = max over i of  tanh(⟨C[i : i + w], filter⟩ + bias),  ⟨⟩ being the Frobenius product
    """

    def __init__(self, characters: int, size: int, heights: tuple[int, ...], filters: int) -> None:
        super().__init__()
        self.heights = heights
        self.embedding = _new_embedding(characters, size)
        self.filters = nn.ModuleList(nn.Linear(height * size, filters) for height in heights)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        """Returns [words, all filters] for `characters` [words, width], padded with end marks."""
        positions = torch.arange(characters.shape[1], device=characters.device)
        features = []
        for height, filters in zip(self.heights, self.filters, strict=True):
            # A word that is shorter than the filter has one window, which includes padding.
            counts = (lengths - height).clamp(min=0) + 1  # [words]
            word, start = (positions < counts[:, None]).nonzero(as_tuple=True)  # [windows]
            windows = self.embedding(characters.unfold(1, height, 1)[word, start])
            scores = filters(windows.flatten(1))  # [windows, filters]
            features.append(torch.segment_reduce(scores, "max", lengths=counts))
        return torch.cat(features, dim=1).tanh()  # tanh is monotonic, so it can follow the max.


class BiLstmCrf(nn.Module):
    """This is the whole network. With `fast`, CPU kernels replace its LSTM and CRF."""

    def __init__(self, vocabulary: Vocabulary, tags: int, dropout: float, fast: bool) -> None:
        super().__init__()
        # This is the only switch. The fast and the plain versions give equal values and gradients.
        self.bilstm = fast_cpu.bilstm if fast else bilstm
        self.log_partition = fast_cpu.log_partition if fast else log_partition

        config, input_size = vocabulary.architecture, sum(vocabulary.input_sizes.values())
        self.vocabulary, self.dropout = vocabulary, dropout
        # Replacing known words by UNKNOWN teaches the network to handle new ones.
        self.word_dropout = 0.8 * dropout**2
        self.embeddings = nn.ModuleDict()
        for name, size in config.embedding_sizes.items():
            self.embeddings[name] = _new_embedding(vocabulary.size(name), size)
        if config.char_heights:
            shape = config.char_size, config.char_heights, config.char_filters
            self.cnn = CharacterCNN(vocabulary.size(CHARACTERS), *shape)
        if config.lexicon:
            self.places = _new_embedding(len(PLACES), PLACE_SIZE)
        self.forward_lstm = nn.LSTM(input_size, config.hidden_size, batch_first=True)
        self.backward_lstm = nn.LSTM(input_size, config.hidden_size, batch_first=True)
        self.output = nn.Linear(2 * config.hidden_size, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # [from, to]
        self.inner = nn.ModuleList(
            InnerOutput(2 * config.hidden_size, tags) for _ in range(config.levels - 1)
        )

    def forward(
        self, batch: Batch, generator: torch.Generator | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """Returns the emissions [units, tags], and each direction's states [units, hidden].

        Dropout draws from `generator`, so that each thread can have its own random numbers.
        """
        inputs = [self._dropout(part, batch, generator) for part in self.embed(batch, generator)]
        states = self.bilstm(self.forward_lstm, self.backward_lstm, inputs, batch.bounds)
        states = [self._dropout(state, batch, generator) for state in states]
        return self.output(torch.cat(states, dim=1)), states

    def embed(self, batch: Batch, generator: torch.Generator | None) -> list[Tensor]:
        """Returns the parts of x, each [units, size]."""
        config = self.vocabulary.architecture
        rows = batch.rows[batch.words]  # [units, tables]
        draws = torch.rand(len(rows), generator=generator, device=rows.device)
        dropped = draws < self.word_dropout * self.training
        parts = [
            table(column.masked_fill(dropped, UNKNOWN) if name in LEXICAL else column)
            for (name, table), column in zip(self.embeddings.items(), rows.T, strict=True)
        ]
        if config.char_heights:  # The CNN reads each distinct word once.
            parts.append(embedding(batch.words, self.cnn(batch.characters, batch.lengths)))
        words = torch.cat(parts, dim=1)
        if not config.lexicon:
            return [words]
        # The paper has no lexicon. It adds frozen vectors, and each unit's place in its phrase.
        return [words, batch.vectors * (~dropped[:, None]).float(), self.places(batch.places)]

    def loss(self, emissions: Tensor, transitions: Tensor, gold: Counts, bounds: Offsets) -> Tensor:
        """Returns -log P(y) = log Z - score(y), summed over the sentences.

        `gold` says how often y uses each tag and transition. With a teacher's expected counts in
        their place, the same formula is the cross-entropy with the teacher's distribution.
        """
        tag_counts, transition_counts = (torch.from_numpy(each).to(emissions) for each in gold)
        if self.vocabulary.architecture.decoder == "softmax":
            return cross_entropy(emissions, tag_counts, reduction="sum")
        score = (emissions * tag_counts).sum() + (transitions * transition_counts).sum()
        return self.log_partition(emissions, transitions, bounds) - score

    def _dropout(self, values: Tensor, batch: Batch, generator: torch.Generator | None) -> Tensor:
        """Applies variational dropout: all units of a sentence share one mask."""
        rate, shape = self.dropout * self.training, (len(batch.bounds) - 1, values.shape[1])
        masks = (torch.rand(shape, generator=generator, device=values.device) >= rate) / (1 - rate)
        return values * masks.index_select(0, batch.sentences)


def bilstm(
    forward: nn.LSTM, backward: nn.LSTM, inputs: list[Tensor], bounds: Offsets
) -> list[Tensor]:
    """Returns the forward and the backward states, each [units, hidden]."""

    def read(lstm: nn.LSTM, units: Tensor, lengths: Offsets) -> Tensor:
        sentences, mask = _padded(units, lengths)
        return lstm(sentences)[0][mask]

    x, lengths = torch.cat(inputs, dim=1), np.diff(bounds)
    return [read(forward, x, lengths), read(backward, x.flip(0), lengths[::-1]).flip(0)]


def log_partition(emissions: Tensor, transitions: Tensor, bounds: Offsets) -> Tensor:
    """Returns log Z, summed over the sentences, by the forward algorithm:

    α[t, j] = emissions[t, j] + log Σ over i of  exp(α[t - 1, i]) · exp(transitions[i, j])
    """
    scores, mask = _padded(emissions.double(), np.diff(bounds))  # [sentences, time, tags]
    start, transitions, stop = constrained(transitions.double())
    weights = transitions.exp()
    alpha = start + scores[:, 0]
    for t in range(1, scores.shape[1]):
        # As a matrix product, the sum needs no tensor of [sentences, tags, tags].
        shift = alpha.detach().amax(dim=1, keepdim=True)
        sums = ((alpha - shift).exp() @ weights).clamp(min=1e-300)
        alpha = torch.where(mask[:, t, None], scores[:, t] + shift + sums.log(), alpha)
    return (alpha + stop).logsumexp(dim=1).sum().float()


def viterbi(emissions: Tensor, transitions: Tensor) -> list[int]:
    """Returns the tag sequence with the highest score, for one sentence:

    best[t, j] = emissions[t, j] + max over i of  (best[t - 1, i] + transitions[i, j])
    """
    start, transitions, stop = constrained(transitions)
    best, back_pointers = start + emissions[0], []
    for scores in emissions[1:]:
        best, previous = (best[:, None] + transitions + scores).max(dim=0)
        back_pointers.append(previous)
    path = [int((best + stop).argmax())]
    for previous in reversed(back_pointers):
        path.append(int(previous[path[-1]]))
    return path[::-1]


def constrained(transitions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the scores of starting with each tag, of each transition, and of ending with each.

    What BIOES forbids, such as O before I-PER, scores IMPOSSIBLE. `vnner.kernels.tags` has the
    order of the tags.
    """
    tags = tags_for(types_among(len(transitions)))
    penalties = torch.full_like(transitions, IMPOSSIBLE)
    penalties[tags.single : tags.inside, : tags.end] = 0  # from S, O or E to B, S or O
    types = torch.arange(tags.types)
    for source in (types, tags.inside + types):  # from B or I to E or I of the same type
        penalties[source, tags.end + types] = penalties[source, tags.inside + types] = 0
    # A sentence starts as if after an O, and ends as if before one.
    return penalties[tags.outside], transitions + penalties, penalties[:, tags.outside]


class InnerOutput(nn.Module):
    """Scores the tags of nested entities. The paper has no such layer: see `tagging.nesting`."""

    def __init__(self, state_size: int, tags: int) -> None:
        super().__init__()
        self.output = nn.Linear(state_size, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # [from, to]
        self.parent_scores = nn.Parameter(torch.zeros(tags, tags))  # [parent's tag, tag]

    def forward(self, states: list[Tensor], parents: Parents) -> Tensor:
        """Returns the emissions [units inside the parents, tags]."""
        device = self.transitions.device
        units, tags = (torch.from_numpy(a).to(device) for a in (parents.units, parents.tags))
        inside = torch.cat([embedding(units, state) for state in states], dim=1)
        return self.output(inside) + embedding(tags, self.parent_scores)


def _new_embedding(rows: int, size: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(EMBEDDING_STD * torch.randn(rows, size), freeze=False)


def _padded(units: Tensor, lengths: Offsets) -> tuple[Tensor, Tensor]:
    """Returns the sentences as [sentences, time, size], and a mask that is true at real units."""
    mask = torch.from_numpy(np.arange(lengths.max(initial=1)) < lengths[:, None]).to(units.device)
    sentences = units.new_zeros(*mask.shape, units.shape[1])
    sentences[mask] = units
    return sentences, mask
