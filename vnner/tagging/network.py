"""The network without torch: its weights rearranged for the kernels, and the calls to them.

The LSTM's gates are linear in its input, so they are a sum of three shares: the word's, its
phrase's, and that of its place in the phrase. Each is worked out once for each distinct value.
"""

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.kernels import LANES
from vnner.kernels.memory import aligned, aligned_empty, padded, rounded_up
from vnner.model.config import Architecture
from vnner.model.keys import Rows
from vnner.model.lexicon import CODEBOOK, Packed, Segmentation, unpack_vectors
from vnner.model.trained import LSTMS, Model, Weights, level_prefixes
from vnner.model.vocabulary import CHARACTERS, PLACE_SIZE, EncodedWords, embedding_name
from vnner.tagging.decoder import Decoder, Scores
from vnner.tagging.key_table import KeyTable
from vnner.tagging.matrices import GROUP, Floats, Integers, Projection, pack_matrix
from vnner.tagging.nesting import InnerLevel
from vnner.text.units import Offsets

Gates = NDArray[np.int16]  # [values, directions, 4 × hidden, which is padded to whole vectors]


def _gate_columns(weights: Weights, lstm: str, name: str) -> Floats:
    """An LSTM parameter, transposed. Sigmoid gates are halved, since the kernel has only tanh."""
    parameter = weights[f"{lstm}.{name}_l0"].T
    halves = np.array([[0.5], [0.5], [1], [0.5]], np.float32)
    gates = parameter.reshape(*parameter.shape[:-1], 4, -1) * halves
    return padded(gates, LANES).reshape(*parameter.shape[:-1], -1)


def _both_directions(weights: Weights, name: str) -> Floats:
    return np.hstack([_gate_columns(weights, lstm, name) for lstm in LSTMS])


def _largest(*tables: Floats) -> float:
    return max(1.0, *(float(max(table.max(), -table.min())) for table in tables))


def _character_table(weights: Weights, net: Architecture) -> Floats:
    """[characters, tallest, filters]: what each adds to every filter, in each row of a window."""
    characters, tallest = weights[embedding_name(CHARACTERS)], max(net.char_heights)
    tables = []
    for number, height in enumerate(net.char_heights):
        filters = weights[f"cnn.filters.{number}.weight"].reshape(-1, height, net.char_size)
        table = np.einsum("cd,fhd->chf", characters, filters)
        table[:, 0] += weights[f"cnn.filters.{number}.bias"]
        tables.append(padded(table, tallest, 1))
    return aligned(padded(np.concatenate(tables, axis=2), LANES))


class _WordEncoder:
    """One member's layers below the LSTM, for the first `size` inputs: those of the word itself."""

    def __init__(self, model: Model, weights: Weights, size: int) -> None:
        net = model.architecture
        embeddings = [weights[embedding_name(name)] for name in net.embedding_sizes]
        self._project = project = Projection(
            _both_directions(weights, "weight_ih")[:size],
            _both_directions(weights, "bias_ih") + _both_directions(weights, "bias_hh"),
            _largest(*embeddings),
        )
        self._embeddings = list(map(project.quantised, embeddings))
        self._codebook, self._padding = project.quantised(CODEBOOK), size % 2
        heights = np.repeat(net.char_heights, net.char_filters)  # of each filter
        self._filters = len(heights)
        if self._filters:
            is_taller = padded(heights, LANES) > np.arange(heights.max() + 1)[:, None]
            overhangs = np.where(is_taller, -np.inf, 0).astype(np.float32)
            self._cnn = _character_table(weights, net), overhangs

    def __call__(self, words: EncodedWords, *unit_vectors: Packed) -> Integers:
        count = len(words.lengths)
        parts = [table.take(words.rows[:, i], axis=0) for i, table in enumerate(self._embeddings)]
        if self._filters:
            out = np.empty((count, rounded_up(self._filters)), np.int16)
            kernels.convolve(words.characters, words.lengths, *self._cnn, out, self._project.scale)
            parts.append(out[:, : self._filters])
        parts += [unpack_vectors(packed, self._codebook) for packed in unit_vectors]
        parts.append(np.zeros((count, self._padding), np.int16))
        return self._project(np.concatenate(parts, axis=1))


class Network:
    """The members' LSTMs as one list of directions, each adding its share to the tags' scores."""

    def __init__(self, model: Model) -> None:
        members = [model.member(number) for number in range(model.architecture.members)]
        self._hidden = rounded_up(model.architecture.hidden_size)
        self._lexicon = model.vocabulary.lexicon
        self.gate_shape = (len(LSTMS) * len(members), 4 * self._hidden)

        sizes = model.vocabulary.input_sizes
        word_size = sum(size for part, size in sizes.items() if part not in ("phrase", "place"))
        self._encoders = [_WordEncoder(model, weights, word_size) for weights in members]
        self._place_gates: Gates = np.zeros((1, *self.gate_shape), np.int16)
        if self._lexicon:
            inputs = [_both_directions(weights, "weight_ih")[word_size:] for weights in members]
            phrases = np.hstack([matrix[:-PLACE_SIZE] for matrix in inputs])
            self._project_phrases = Projection(phrases, np.zeros_like(phrases[0]))
            self._codebook = self._project_phrases.quantised(CODEBOOK)
            places = np.hstack(
                [w["places.weight"] @ m[-PLACE_SIZE:] for w, m in zip(members, inputs, strict=True)]
            )
            project = Projection(places, np.zeros_like(places[0]))
            one_hot = project.quantised(np.eye(len(places), dtype=np.float32))
            self._place_gates = self._table(project(one_hot))

        levels = level_prefixes(model.architecture)
        outputs = [np.vstack([w[f"{level}output.weight"] for level in levels]) for w in members]
        recurrent = [
            pack_matrix(
                np.hstack([_gate_columns(weights, lstm, "weight_hh"), out.T / len(members)])
            )
            for weights, output in zip(members, outputs, strict=True)
            for lstm, out in zip(LSTMS, np.hsplit(output, 2), strict=True)
        ]
        self._matrices = aligned(np.stack([packed.panels for packed in recurrent]))
        self._scales = aligned(np.stack([packed.scales for packed in recurrent]))

        def mean(name: str) -> Scores:
            return np.mean([weights[name] for weights in members], axis=0)

        self._bias = np.concatenate([mean(f"{level}output.bias") for level in levels])
        self._tags = tags = len(self._bias) // len(levels)
        self.decoder = Decoder(mean("transitions"))  # of the outermost level
        self.inner_levels = [
            InnerLevel(
                slice(depth * tags, (depth + 1) * tags),
                mean(f"{level}parent_scores"),
                Decoder(mean(f"{level}transitions")),
            )
            for depth, level in enumerate(levels[1:], 1)
        ]

    def word_gates(self, words: EncodedWords) -> Gates:
        vectors = []
        if lexicon := self._lexicon:
            vectors.append(lexicon.unit_vectors.take(lexicon.unit_rows(words.keys), axis=0))
        gates = [encode(words, *vectors) for encode in self._encoders]
        return self._table(np.hstack(gates) if len(gates) > 1 else gates[0])

    def emissions(self, table: Gates, rows: Rows, found: Segmentation, bounds: Offsets) -> Scores:
        """[units, levels × tags]: the scores of units whose words have the gates `table[rows]`."""
        emissions = np.empty((len(rows) + LANES, len(self._bias)), np.float32)
        kernels.run_lstm(
            table,
            rows,
            *self._phrase_gates(found.phrases),
            self._place_gates,
            found.places,
            bounds,
            (bounds[:-1] - bounds[1:]).argsort(),
            self._matrices,
            self._scales,
            self._bias,
            np.empty(GROUP, np.int64),
            np.empty((GROUP, self._hidden), np.float32),
            np.empty((GROUP, self._hidden), np.int16),
            aligned_empty((GROUP, self._scales.shape[1]), np.int32),
            np.empty(4 * self._hidden, np.float32),
            emissions,
        )
        return emissions[: len(rows)]

    def outermost(self, emissions: Scores) -> Scores:
        """[units, tags]: the first level's part. That of a flat model is all, and is not copied."""
        return np.ascontiguousarray(emissions[:, : self._tags])

    def _phrase_gates(self, phrases: Rows) -> tuple[Gates, Rows]:
        if not self._lexicon:
            return self._place_gates, phrases
        rows, firsts = KeyTable(len(phrases)).assign(phrases.astype(np.uint64))
        packed = self._lexicon.phrase_vectors.take(phrases[firsts], axis=0)
        return self._table(self._project_phrases(unpack_vectors(packed, self._codebook))), rows

    def _table(self, gates: Integers) -> Gates:
        return gates.reshape(-1, *self.gate_shape)
