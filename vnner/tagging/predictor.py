"""Runs one model without torch: from a batch of text to tag scores, and from those to spans.

The LSTM's gates are linear in its input, so each is a sum of three terms: one for the word, one
for its phrase in the lexicon, and one for its place in that phrase. Each term is computed once for
each distinct value, and the LSTM kernel only looks them up.

`vnner.training.network` is the same model in plain torch. Read that file first.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from vnner import kernels
from vnner.kernels import GATE_SCALE, LANES
from vnner.kernels.memory import aligned, aligned_empty, rounded_up
from vnner.kernels.tags import tags_for
from vnner.model.keys import Keys, Rows
from vnner.model.lexicon import CODEBOOK, Segmentation, unpack_vectors
from vnner.model.trained import LSTMS, Model, Weights, level_prefixes
from vnner.model.vocabulary import PLACE_SIZE, EncodedWords, Words, key_words
from vnner.tagging.consistency import unify_name_types
from vnner.tagging.decoder import Decoder, Floats
from vnner.tagging.gate_cache import GateCache, KeyTable
from vnner.tagging.nesting import InnerLevel
from vnner.tagging.span_arrays import SpanArrays, sort_by_position
from vnner.tagging.weights import (
    GROUP,
    INT8,
    Gates,
    PackedMatrix,
    Projection,
    WordEncoder,
    both_directions,
    gate_columns,
    pack_matrix,
)
from vnner.text.layout import Layout
from vnner.text.units import Offsets, code_points

_MAX_CHUNK_UNITS = 2**14  # This bounds the memory that the tag scores take.


class _Chunk(NamedTuple):
    """A chunk is a run of consecutive sentences, with their tag scores."""

    first_unit: int
    bounds: Offsets  # [sentences + 1], counted from `first_unit`
    emissions: Floats  # [units, levels × tags]


class Predictor:
    """Runs a trained model. The members of an ensemble run as one list of LSTMs."""

    def __init__(self, model: Model) -> None:
        self.model, self.unit = model, model.architecture.unit
        members = [model.member(number) for number in range(model.architecture.members)]
        self._hidden = rounded_up(model.architecture.hidden_size)
        self._gate_shape = (len(LSTMS) * len(members), 4 * self._hidden)
        self._cache = GateCache(self._gate_shape, _MAX_CHUNK_UNITS)
        self._prepare_inputs(members)
        self._prepare_outputs(members)

    def predict(self, layout: Layout, *, scored: bool) -> SpanArrays:
        """Returns the spans on each sentence's best path. Their scores are 1 unless `scored`."""
        spans = self._decode(layout, self._chunks(layout), scored)
        if self.model.architecture.consistent_names:
            unify_name_types(spans, layout, self.model.labels)
        return spans

    def candidates(self, layout: Layout, bonuses: Sequence[Mapping[str, float]]) -> SpanArrays:
        """Decodes once with each of `bonuses`, and returns each distinct span once.

        A bonus is added to a type's log odds. A span's score is minus the bonus that it needed.
        """
        chunks, tags, parts = list(self._chunks(layout)), tags_for(len(self.model.labels)), []
        for by_label in bonuses:
            by_type = np.array([by_label.get(label, 0) for label in self.model.labels], np.float32)
            by_tag = np.zeros(tags.total, np.float32)
            by_tag[: tags.outside] = np.tile(by_type, 2)  # Each entity has one B tag or one S tag.
            by_column = np.tile(by_tag, 1 + len(self.inner_levels))
            raised = (chunk._replace(emissions=chunk.emissions + by_column) for chunk in chunks)
            parts.append(spans := self._decode(layout, raised, scored=False))
            spans.scores[:] = -by_type[spans.types]
        spans = SpanArrays.concatenate(parts)
        keys = (spans.starts * (len(layout.text) + 1) + spans.ends) * tags.types + spans.types
        return spans.take(np.unique(keys, return_index=True)[1])

    def marginals(self, layout: Layout) -> Iterator[Floats]:
        """Yields the probability of each outermost tag, [units, tags], one chunk at a time."""
        for _, bounds, emissions in self._chunks(layout):
            yield self.decoder.forward_backward(self.outermost(emissions), bounds)[1].marginals

    def word_gates(self, words: EncodedWords) -> Gates:
        """Returns each word's own term of the LSTM gates."""
        vectors = []
        if lexicon := self.model.vocabulary.lexicon:
            vectors.append(lexicon.unit_vectors.take(lexicon.unit_rows(words.keys), axis=0))
        gates = [encode(words, *vectors) for encode in self._encoders]
        return (np.hstack(gates) if len(gates) > 1 else gates[0]).reshape(-1, *self._gate_shape)

    def emissions(self, table: Gates, rows: Rows, phrases: Segmentation, bounds: Offsets) -> Floats:
        """Runs the LSTMs on the words `table[rows]`, and returns scores [units, levels × tags]."""
        emissions = np.empty((len(rows) + LANES, len(self._bias)), np.float32)
        kernels.run_lstm(
            table,
            rows,
            *self._phrase_gates(phrases.phrases),
            self._place_gates,
            phrases.places,
            bounds,
            (bounds[:-1] - bounds[1:]).argsort(),
            *self._recurrent,
            self._bias,
            np.empty(GROUP, np.int64),
            np.empty((GROUP, self._hidden), np.float32),
            np.empty((GROUP, self._hidden), INT8.input_type),
            aligned_empty((GROUP, self._recurrent.scales.shape[1]), np.int32),
            np.empty(4 * self._hidden, np.float32),
            emissions,
        )
        return emissions[: len(rows)]

    def outermost(self, emissions: Floats) -> Floats:
        """Returns the first level's scores, [units, tags]. For a flat model nothing is copied."""
        return np.ascontiguousarray(emissions[:, : self._tags])

    def _chunks(self, layout: Layout) -> Iterator[_Chunk]:
        """Computes the tag scores: it looks up each unit's word and phrase, and runs the LSTMs."""
        vocabulary = self.model.vocabulary
        columns = [layout.column(name) for name in vocabulary.architecture.columns]
        # A word is cached under a 64-bit hash of its form and its column values.
        keys = np.zeros(len(layout.starts), np.uint64)
        if columns:
            keys[:] = np.array([hash(row) for row in zip(*columns, strict=True)], np.int64)
        kernels.hash_spans(code_points(layout.text), layout.starts, layout.ends, keys)

        def encode_words(first: int, positions: Offsets) -> tuple[Gates, Keys]:
            units = first + positions
            words = Words(layout.forms(units), [[c[unit] for unit in units] for c in columns])
            encoded = vocabulary.encode(key_words(words, vocabulary.architecture))
            return self.word_gates(encoded), encoded.keys

        remaining = layout.bounds
        while len(remaining) > 1:
            first = remaining[0]
            count = remaining.searchsorted(first + _MAX_CHUNK_UNITS, "right")
            bounds, remaining = remaining[:count] - first, remaining[count - 1 :]
            table, rows, lexicon_keys = self._cache.look_up(
                keys[first : remaining[0]], partial(encode_words, first)
            )
            phrases = vocabulary.segment(lexicon_keys, bounds)
            yield _Chunk(first, bounds, self.emissions(table, rows, phrases, bounds))

    def _decode(self, layout: Layout, chunks: Iterable[_Chunk], scored: bool) -> SpanArrays:
        """Runs Viterbi on each level, and returns spans of characters with calibrated scores."""
        all_tokens, parts = np.concatenate([[-1], layout.piece_of_unit, [-1]]), []
        for first, bounds, emissions in chunks:
            tokens = all_tokens[first : first + len(emissions) + 2]
            levels = [self.decoder.decode(self.outermost(emissions), bounds, tokens, scored)]
            for level in self.inner_levels:
                levels.append(level.decode(emissions, levels[-1].spans, tokens, scored))
            for depth, (rows, probabilities) in enumerate(levels):
                if first:
                    rows[:, :2] += first
                parts.append(spans := SpanArrays.of_units(rows, layout))
                if len(probabilities):
                    calibration = self.model.inner_calibration if depth else self.model.calibration
                    spans.scores[:] = calibration(probabilities).round(4)
                if self.inner_levels:
                    spans.depths[:], spans.can_nest[:] = depth, True
        spans = SpanArrays.concatenate(parts)
        if self.unit == "syllable+newline":  # A line break alone is not an entity.
            spans = spans.take(spans.starts < spans.ends)
        return sort_by_position(spans) if self.inner_levels else spans

    def _phrase_gates(self, phrases: Rows) -> tuple[Gates, Rows]:
        """Returns the phrases' term of the gates as a table, and each unit's row in it."""
        if not (lexicon := self.model.vocabulary.lexicon):
            return self._place_gates, phrases
        rows, firsts = KeyTable(len(phrases)).assign(phrases.astype(np.uint64))
        packed = lexicon.phrase_vectors.take(phrases[firsts], axis=0)
        gates = self._project_phrases(unpack_vectors(packed, self._codebook))
        return gates.reshape(-1, *self._gate_shape), rows

    def _prepare_inputs(self, members: list[Weights]) -> None:
        """Splits the LSTMs' input weights into the terms of the word, the phrase and the place."""
        sizes = self.model.vocabulary.input_sizes
        word_size = sum(size for part, size in sizes.items() if part not in ("phrase", "place"))
        self._encoders = [WordEncoder(self.model.architecture, each, word_size) for each in members]
        self._place_gates: Gates = np.zeros((1, *self._gate_shape), np.int16)
        if not self.model.vocabulary.lexicon:
            return
        inputs = [both_directions(weights, "weight_ih")[word_size:] for weights in members]
        phrases = np.hstack([matrix[:-PLACE_SIZE] for matrix in inputs])
        bias, largest = np.zeros_like(phrases[0]), np.abs(CODEBOOK).max()
        self._project_phrases = Projection(phrases, bias, INT8, largest)
        self._codebook = self._project_phrases.quantise(CODEBOOK)
        places = np.hstack(
            [
                np.matmul(weights["places.weight"], matrix[-PLACE_SIZE:], dtype=np.float64)
                for weights, matrix in zip(members, inputs, strict=True)
            ]
        )
        gates = np.rint(places * GATE_SCALE).clip(-32767, 32767).astype(np.int16)
        self._place_gates = gates.reshape(-1, *self._gate_shape)

    def _prepare_outputs(self, members: list[Weights]) -> None:
        """Joins each LSTM's recurrent and output weights, so that a step takes one product."""
        levels = level_prefixes(self.model.architecture)
        outputs = [np.vstack([w[f"{level}output.weight"] for level in levels]) for w in members]
        recurrent = [
            np.hstack([gate_columns(weights, lstm, "weight_hh"), out.T / len(members)])
            for weights, output in zip(members, outputs, strict=True)
            for lstm, out in zip(LSTMS, np.hsplit(output, 2), strict=True)
        ]
        packed = zip(*(pack_matrix(matrix, INT8) for matrix in recurrent), strict=True)
        self._recurrent = PackedMatrix._make(aligned(np.stack(arrays)) for arrays in packed)

        def mean(name: str) -> Floats:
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
