"""The network: character CNN, word and feature embeddings, BiLSTM, and the scores of tags."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding

from vnner.kernels import PLACES
from vnner.model.features import LEXICAL
from vnner.model.keys import UNKNOWN
from vnner.model.trained import LSTMS
from vnner.model.vocabulary import CHARACTERS, PLACE_SIZE, Vocabulary
from vnner.tagging.nesting import Parents
from vnner.training.batches import Batch

EMBEDDING_SPREAD = 0.1  # the standard deviation of a new embedding


def _embedding(rows: int, size: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(EMBEDDING_SPREAD * torch.randn(rows, size), freeze=False)


class CharacterCNN(nn.Module):
    """Each filter's feature is its largest tanh(window · filter + bias) along the word."""

    def __init__(self, characters: int, size: int, heights: tuple[int, ...], filters: int) -> None:
        super().__init__()
        self.heights = heights
        self.embedding = _embedding(characters, size)
        self.filters = nn.ModuleList(nn.Linear(height * size, filters) for height in heights)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        # Every word has a first window, even under a taller filter: end marks fill it up.
        width = characters.shape[1]
        positions = torch.arange(max(width, *self.heights), device=characters.device)
        matrices = self.embedding(characters[:, positions.clamp(max=width - 1)])  # [words, m, d]
        features = []
        for height, filters in zip(self.heights, self.filters, strict=True):
            count = len(positions) - height + 1
            windows = torch.cat([matrices[:, i : i + count] for i in range(height)], dim=2)
            outside = positions[:count] > (lengths[:, None] - height).clamp(min=0)  # [words, count]
            scores = filters(windows).masked_fill(outside[:, :, None], -torch.inf)
            features.append(scores.max(dim=1).values)  # [words, filters]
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
        # Two LSTMs over sentences reversed within their length need no packing, which is slow.
        self.forward_lstm = nn.LSTM(input_size, net.hidden_size)
        self.backward_lstm = nn.LSTM(input_size, net.hidden_size)
        self.output = nn.Linear(2 * net.hidden_size, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # [from, to]
        # Only for the side loss: from a state to the embedding of the word that comes next.
        self.neighbours = nn.ModuleList(nn.Linear(net.hidden_size, net.word_size) for _ in LSTMS)
        self.inner = nn.ModuleList(
            InnerLevel(2 * net.hidden_size, tags) for _ in range(net.levels - 1)
        )

    def forward(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """The outermost tags' scores [units, tags], and each direction's states [units, hidden]."""
        vectors = self._dropout(self._inputs(batch), batch)  # [units, input size]
        states = []
        lstms = (self.forward_lstm, self.backward_lstm)
        for lstm, grid, cells in zip(lstms, batch.grids, batch.cells, strict=True):
            outputs, _ = lstm(embedding(grid, vectors))  # [time, sentences, hidden]
            states.append(self._dropout(embedding(cells, outputs.flatten(0, 1)), batch))
        return self.output(torch.cat(states, dim=1)), states

    def _inputs(self, batch: Batch) -> Tensor:
        """[units, input size], in the order of `Vocabulary.input_sizes`."""
        rows = batch.rows[batch.words]  # [units, tables]
        drop_mask = torch.rand(len(rows), device=rows.device) < self.word_dropout * self.training
        parts = [
            table(column.masked_fill(drop_mask, UNKNOWN) if name in LEXICAL else column)
            for (name, table), column in zip(self.embeddings.items(), rows.T, strict=True)
        ]
        if self.cnn is not None:
            parts.append(embedding(batch.words, self.cnn(batch.characters, batch.lengths)))
        if self.places is not None:
            parts += [batch.vectors * ~drop_mask[:, None], self.places(batch.places)]
        return torch.cat(parts, dim=1)

    def _dropout(self, values: Tensor, batch: Batch) -> Tensor:
        """One mask for each sentence: one for each unit would add a tenth to the time."""
        sentences = batch.grids.shape[2]
        masks = dropout(
            values.new_ones(sentences, values.shape[1]), self.dropout_rate, self.training
        )
        return values * embedding(batch.cells[0] % sentences, masks)
