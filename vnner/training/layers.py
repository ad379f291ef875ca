"""The network: character CNN, word and feature embeddings, BiLSTM, and the scores of tags."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding

from vnner.model.config import Recipe
from vnner.model.features import LEXICAL
from vnner.model.folder import DIRECTIONS
from vnner.model.vocabulary import CHARACTERS, UNKNOWN, Vocabulary
from vnner.training.batches import Batch


def _embedding(rows: int, size: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(0.1 * torch.randn(rows, size), freeze=False)


class CharacterCNN(nn.Module):
    """Each filter's feature is its largest tanh(window · filter + bias) along the word."""

    def __init__(self, characters: int, size: int, heights: tuple[int, ...], filters: int) -> None:
        super().__init__()
        self.heights = heights
        self.embedding = _embedding(characters, size)
        self.filters = nn.ModuleList(nn.Linear(height * size, filters) for height in heights)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        # Every word has a first window, even under a filter taller than it: end marks fill it.
        # Only windows that start within a word are computed, so padding costs nothing.
        tallest, width = max(self.heights), characters.shape[1]
        reach = torch.arange(width + tallest - 1, device=characters.device)
        filled = characters.gather(1, reach.minimum(lengths[:, None] - 1))
        counts = (lengths - min(self.heights)).clamp(min=0) + 1
        word, start = (reach[:width] < counts[:, None]).nonzero(as_tuple=True)  # [windows]
        windows = self.embedding(filled.unfold(1, tallest, 1)[word, start])  # [windows, tallest, size]

        scores = []
        for height, filters in zip(self.heights, self.filters, strict=True):
            overhangs = (start > 0) & (start + height > lengths[word])
            scores.append(filters(windows[:, :height].flatten(1)) - 1e4 * overhangs[:, None])
        joined = torch.cat(scores, dim=1)  # [windows, features]
        best = joined.new_full((len(lengths), joined.shape[1]), -torch.inf)
        return best.scatter_reduce(0, word[:, None].expand_as(joined), joined, "amax").tanh()


class Network(nn.Module):
    def __init__(self, vocabulary: Vocabulary, tags: int, recipe: Recipe) -> None:
        super().__init__()
        net = vocabulary.architecture
        self.recipe = recipe
        self.embeddings = nn.ModuleDict(
            {name: _embedding(vocabulary.size(name), size) for name, size in net.embedding_sizes.items()}
        )
        self.cnn = (
            CharacterCNN(vocabulary.size(CHARACTERS), net.char_size, net.char_heights, net.char_filters)
            if net.char_heights
            else None
        )
        # Two LSTMs over sentences reversed within their length need no packing, which is slow.
        self.lstm = nn.ModuleDict({side: nn.LSTM(net.input_size, net.hidden_size) for side in DIRECTIONS})
        self.output = nn.Linear(2 * net.hidden_size, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # [from, to]
        self.neighbours = nn.ModuleList(nn.Linear(net.hidden_size, net.word_size) for _ in DIRECTIONS)
        self.odds = None

    def forward(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """The tags' scores [units, tags], and each direction's states [units, hidden]."""
        return self.above(self._word_vectors(batch), batch)

    def above(self, vectors, batch):
        r = self.recipe
        vectors = self.drop(vectors, r.dropout, batch)
        states = []
        for lstm, grid, cells in zip(self.lstm.values(), batch.grids, batch.cells, strict=True):
            outputs, _ = lstm(embedding(grid, vectors))  # [time, sentences, hidden]
            own = embedding(cells, outputs.flatten(0, 1))
            states.append(self.drop(own, r.dropout if r.out_dropout < 0 else r.out_dropout, batch))
        return self.output(torch.cat(states, dim=1)), states

    def drop(self, x, p, batch):
        if self.recipe.locked and self.training:
            n = batch.grids.shape[2]
            return x * dropout(x.new_ones(n, x.shape[1]), p)[batch.cells[0] % n]
        return dropout(x, p, self.training)

    def _word_vectors(self, batch: Batch) -> Tensor:
        rows = batch.rows[batch.words]  # [units, tables]
        p = self.recipe.word_dropout
        if self.recipe.rare_dropout:
            p = p + self.odds[rows[:, 1]]
        hidden = torch.rand(len(rows), device=rows.device) < p * self.training
        parts = []
        for (name, table), column in zip(self.embeddings.items(), rows.T, strict=True):
            if name == "bare_word" and self.recipe.weight_drop:
                hidden = hidden & (torch.rand(len(rows), device=rows.device) < self.recipe.weight_drop)
            parts.append(table(column.masked_fill(hidden, UNKNOWN) if name in LEXICAL else column))
        if self.cnn is not None:
            parts.append(embedding(batch.words, self.cnn(batch.characters, batch.lengths)))
        return torch.cat(parts, dim=1)
