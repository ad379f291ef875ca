"""The network: character CNN, word and feature embeddings, BiLSTM, and the scores of tags."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from vnner.kernels import PLACES
from vnner.model.features import LEXICAL
from vnner.model.keys import UNKNOWN
from vnner.model.trained import LSTMS
from vnner.model.vocabulary import CHARACTERS, PLACE_SIZE, Vocabulary
from vnner.tagging.nesting import Parents
from vnner.training.batches import Batch
from vnner.training.lstm import Inputs, fastest_dtype, run_kernels, run_padded

EMBEDDING_SPREAD = 0.1  # the standard deviation of a new embedding
_MAX = 2  # among the modes of `torch.embedding_bag`


def _embedding(rows: int, size: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(EMBEDDING_SPREAD * torch.randn(rows, size), freeze=False)


def _max_pool(values: Tensor, counts: Tensor) -> Tensor:
    """[runs, columns]: the largest in each run of `counts` rows of `values`, with no padding."""
    rows = torch.arange(len(values), device=values.device)
    # A bag's own gradient is slower than that of `gather`, so it only finds the rows.
    *_, largest = torch.embedding_bag(values.detach(), rows, counts.cumsum(0) - counts, mode=_MAX)
    return values.gather(0, largest)


class CharacterCNN(nn.Module):
    """Each filter's feature is its largest tanh(window · filter + bias) along the word."""

    def __init__(self, characters: int, size: int, heights: tuple[int, ...], filters: int) -> None:
        super().__init__()
        self.heights = heights
        self.embedding = _embedding(characters, size)
        self.filters = nn.ModuleList(nn.Linear(height * size, filters) for height in heights)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        """[words, all filters], from `characters` [words, width] as `key_words` fills them up."""
        positions = torch.arange(characters.shape[1], device=characters.device)
        features = []
        for height, filters in zip(self.heights, self.filters, strict=True):
            # Every word has a first window, even under a taller filter: end marks fill it up.
            counts = (lengths - height).clamp(min=0) + 1  # [words]
            word, start = (positions < counts[:, None]).nonzero(as_tuple=True)  # [windows]
            windows = self.embedding(characters.unfold(1, height, 1)[word, start])
            scores = filters(windows.flatten(1))  # [windows, filters]
            features.append(_max_pool(scores, counts))
        return torch.cat(features, dim=1).tanh()


class InnerLevel(nn.Module):
    """The tags of the entities that lie inside others. See `vnner.tagging.nesting`."""

    def __init__(self, state_size: int, tags: int) -> None:
        super().__init__()
        self.output = nn.Linear(state_size, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # [from, to]
        self.parent_scores = nn.Parameter(torch.zeros(tags, tags))  # [parent's tag, tag]

    def forward(self, states: list[Tensor], parents: Parents) -> Tensor:
        """The tags' scores [the parents' units, tags], from each direction's states."""
        device = self.transitions.device
        units, tags = (torch.from_numpy(a).to(device) for a in (parents.units, parents.tags))
        inside = torch.cat([embedding(units, state) for state in states], dim=1)
        return self.output(inside) + embedding(tags, self.parent_scores)


class Network(nn.Module):
    """One member of a model, in torch. `vnner.tagging.network` runs its weights without torch."""

    def __init__(self, vocabulary: Vocabulary, tags: int, dropout_rate: float) -> None:
        super().__init__()
        net, input_size = vocabulary.architecture, sum(vocabulary.input_sizes.values())
        self.vocabulary, self.dropout_rate = vocabulary, dropout_rate
        # Dropping known words is what teaches the network about unknown ones.
        self.word_dropout = 0.8 * dropout_rate**2  # a tenth at the usual 0.35
        self.embeddings = nn.ModuleDict(
            {
                name: _embedding(vocabulary.size(name), size)
                for name, size in net.embedding_sizes.items()
            }
        )
        self.cnn = (
            CharacterCNN(
                vocabulary.size(CHARACTERS), net.char_size, net.char_heights, net.char_filters
            )
            if net.char_heights
            else None
        )
        self.places = _embedding(len(PLACES), PLACE_SIZE) if net.lexicon else None
        self.forward_lstm = nn.LSTM(input_size, net.hidden_size)
        self.backward_lstm = nn.LSTM(input_size, net.hidden_size)
        self.output = nn.Linear(2 * net.hidden_size, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # [from, to]
        # Only for the side loss: from a state to the embedding of the word that comes next.
        self.neighbours = nn.ModuleList(nn.Linear(net.hidden_size, net.word_size) for _ in LSTMS)
        self.inner = nn.ModuleList(
            InnerLevel(2 * net.hidden_size, tags) for _ in range(net.levels - 1)
        )

    def forward(
        self, batch: Batch, generator: torch.Generator | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """The outermost tags' scores [units, tags], and each direction's states [units, hidden].

        Args:
            batch: The sentences.
            generator: What dropout draws from, in place of torch's global generator.
        """
        learned, frozen = self._inputs(batch, generator)
        inputs = Inputs(
            self._dropout(learned, batch, generator),
            self._dropout(frozen, batch, generator),
            frozen_start=learned.shape[1] - PLACE_SIZE * (self.places is not None),
        )
        lstms = (self.forward_lstm, self.backward_lstm)
        if learned.is_cpu:
            dtype = fastest_dtype() if self.training else torch.float32
            states = run_kernels(lstms, inputs, batch.bounds, dtype)
        else:
            states = run_padded(lstms, inputs, batch.bounds)
        states = [self._dropout(state, batch, generator) for state in states]
        return self.output(torch.cat(states, dim=1)), states

    def _inputs(self, batch: Batch, generator: torch.Generator | None) -> tuple[Tensor, Tensor]:
        """The learned parts of `Vocabulary.input_sizes` and the lexicon's, each [units, size]."""
        rows = batch.rows[batch.words]  # [units, tables]
        chances = torch.rand(len(rows), generator=generator, device=rows.device)
        drop_mask = chances < self.word_dropout * self.training
        parts = [
            table(column.masked_fill(drop_mask, UNKNOWN) if name in LEXICAL else column)
            for (name, table), column in zip(self.embeddings.items(), rows.T, strict=True)
        ]
        if self.cnn is not None:
            parts.append(embedding(batch.words, self.cnn(batch.characters, batch.lengths)))
        if self.places is not None:
            parts.append(self.places(batch.places))
        return torch.cat(parts, dim=1), batch.vectors * (~drop_mask[:, None]).float()

    def _dropout(self, values: Tensor, batch: Batch, generator: torch.Generator | None) -> Tensor:
        """One mask for each sentence: one for each unit would take far longer to draw."""
        rate, shape = self.dropout_rate * self.training, (len(batch.bounds) - 1, values.shape[1])
        masks = (torch.rand(shape, generator=generator, device=values.device) >= rate) / (1 - rate)
        return values * masks.index_select(0, batch.sentences)
