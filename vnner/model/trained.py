"""Holds a trained model in memory."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vnner.kernels import PLACES
from vnner.kernels.tags import tags_for
from vnner.model.calibration import Calibration
from vnner.model.config import Architecture
from vnner.model.rules import Rules
from vnner.model.vocabulary import CHARACTERS, PLACE_SIZE, Vocabulary, embedding_name

LSTMS = ("forward_lstm", "backward_lstm")
TOP_LAYERS = ("output", "transitions", "inner")  # the layers that depend on the entity types

Weights = dict[str, NDArray[np.float32]]


def level_prefixes(architecture: Architecture) -> list[str]:
    """Returns the prefix of each level's weight names, the outermost first."""
    return ["", *(f"inner.{number}." for number in range(architecture.levels - 1))]


@dataclass(frozen=True)
class Model:
    """A model is the content of a model folder, as plain data. A `Tagger` runs it."""

    vocabulary: Vocabulary
    labels: tuple[str, ...]
    weights: Weights  # each name starts with its member's number
    calibration: Calibration = field(default_factory=Calibration)
    record: dict[str, Any] = field(default_factory=dict)  # how it was trained
    rules: Rules | None = None
    inner_calibration: Calibration = field(default_factory=Calibration)  # of nested entities

    @property
    def architecture(self) -> Architecture:
        return self.vocabulary.architecture

    def member(self, number: int) -> Weights:
        prefix = f"{number}."
        return {k.removeprefix(prefix): v for k, v in self.weights.items() if k.startswith(prefix)}

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        """Returns the names and shapes of `BiLstmCrf`'s weights, without importing torch."""
        config, vocabulary = self.architecture, self.vocabulary
        tags = tags_for(len(self.labels)).total
        shapes: dict[str, tuple[int, ...]] = {}
        for level in level_prefixes(config):
            shapes[f"{level}output.weight"] = (tags, 2 * config.hidden_size)
            shapes[f"{level}output.bias"] = (tags,)
            shapes[f"{level}transitions"] = (tags, tags)
            if level:
                shapes[f"{level}parent_scores"] = (tags, tags)
        for name, size in config.embedding_sizes.items():
            shapes[embedding_name(name)] = (vocabulary.size(name), size)
        for number, height in enumerate(config.char_heights):
            shapes[embedding_name(CHARACTERS)] = (vocabulary.size(CHARACTERS), config.char_size)
            shapes[f"cnn.filters.{number}.weight"] = (
                config.char_filters,
                height * config.char_size,
            )
            shapes[f"cnn.filters.{number}.bias"] = (config.char_filters,)
        if config.lexicon:
            shapes["places.weight"] = (len(PLACES), PLACE_SIZE)
        gates = 4 * config.hidden_size
        for lstm in LSTMS:
            shapes[f"{lstm}.weight_ih_l0"] = (gates, sum(vocabulary.input_sizes.values()))
            shapes[f"{lstm}.weight_hh_l0"] = (gates, config.hidden_size)
            shapes[f"{lstm}.bias_ih_l0"] = (gates,)
            shapes[f"{lstm}.bias_hh_l0"] = (gates,)
        return {
            f"{m}.{name}": shape for m in range(config.members) for name, shape in shapes.items()
        }
