"""A trained model, and the folder of JSON and safetensors that holds it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from vnner.errors import ModelError, Place, UsageError
from vnner.files import atomic_path
from vnner.model.calibration import Calibration
from vnner.model.config import Architecture, with_tuples
from vnner.model.vocabulary import CHARACTERS, Vocabulary
from vnner.text.normal import NORMALISATION

FORMAT_VERSION = 1
GENERAL = "general"
CONFIG, VOCABULARY, WEIGHTS, RECORD = FILES = (
    "model.json",
    "vocabulary.json",
    "weights.safetensors",
    "training.json",
)
DIRECTIONS = ("ahead", "behind")

Weights = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    labels: tuple[str, ...]
    weights: Weights
    calibration: Calibration = field(default_factory=Calibration)
    record: dict[str, Any] = field(default_factory=dict)  # how it was trained

    @property
    def architecture(self) -> Architecture:
        return self.vocabulary.architecture

    def member(self, number: int) -> Weights:
        prefix = f"{number}."
        return {k.removeprefix(prefix): v for k, v in self.weights.items() if k.startswith(prefix)}

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        """The names and shapes that the weights must have. LSTM gates are in torch's order."""
        net, tags = self.architecture, 4 * len(self.labels) + 1
        shapes: dict[str, tuple[int, ...]] = {
            "output.weight": (tags, 2 * net.hidden_size),
            "output.bias": (tags,),
            "transitions": (tags, tags),
        }
        for name, size in net.embedding_sizes.items():
            shapes[f"embeddings.{name}.weight"] = (self.vocabulary.size(name), size)
        for number, height in enumerate(net.char_heights):
            shapes["cnn.embedding.weight"] = (self.vocabulary.size(CHARACTERS), net.char_size)
            shapes[f"cnn.filters.{number}.weight"] = (net.char_filters, height * net.char_size)
            shapes[f"cnn.filters.{number}.bias"] = (net.char_filters,)
        gates = 4 * net.hidden_size
        for direction in DIRECTIONS:
            shapes[f"lstm.{direction}.weight_ih_l0"] = (gates, net.input_size)
            shapes[f"lstm.{direction}.weight_hh_l0"] = (gates, net.hidden_size)
            shapes[f"lstm.{direction}.bias_ih_l0"] = (gates,)
            shapes[f"lstm.{direction}.bias_hh_l0"] = (gates,)
        return {f"{m}.{name}": shape for m in range(net.members) for name, shape in shapes.items()}


def locate(model: str | Path) -> Path:
    """The folder that a user's name for a model stands for. `./general` is a folder of theirs."""
    return Path(__file__).parent.parent / GENERAL if model == GENERAL else Path(model)


def save_model(model: Model, folder: Path) -> None:
    config = {
        "format": FORMAT_VERSION,
        "normalisation": NORMALISATION,
        "labels": model.labels,
        "architecture": asdict(model.architecture),
        "calibration": asdict(model.calibration),
    }
    with atomic_path(folder) as scratch:
        scratch.mkdir()
        (scratch / CONFIG).write_text(json.dumps(config, indent=2) + "\n")
        (scratch / RECORD).write_text(json.dumps(model.record, indent=2) + "\n")
        (scratch / VOCABULARY).write_bytes(orjson.dumps(model.vocabulary.tables))
        (scratch / WEIGHTS).write_bytes(safetensors.numpy.save(model.weights))


def load_model(name: str | Path) -> Model:
    folder = locate(name)
    if not any((folder / file).exists() for file in FILES):
        raise ModelError(
            f"no model here. Give a folder that `vnner train` wrote, or `{GENERAL}`.",
            Place(str(folder)),
        )
    with _reading(folder / CONFIG) as content:
        config = orjson.loads(content)
        if config["format"] > FORMAT_VERSION or config["normalisation"] != NORMALISATION:
            raise ModelError(
                f"this model is in format {config['format']}, from a later vnner. Upgrade vnner.",
                Place(str(folder)),
            )
        architecture = Architecture(**with_tuples(config["architecture"]))
        labels = tuple(map(str, config["labels"]))
        calibration = Calibration(**{k: float(v) for k, v in config["calibration"].items()})
    with _reading(folder / VOCABULARY) as content:
        vocabulary = Vocabulary(architecture, orjson.loads(content))
    with _reading(folder / RECORD) as content:
        record = dict(orjson.loads(content))
    with _reading(folder / WEIGHTS) as content:
        model = Model(vocabulary, labels, safetensors.numpy.load(content), calibration, record)
        if {key: value.shape for key, value in model.weights.items()} != model.weight_shapes():
            raise ValueError(f"it does not fit {CONFIG} and {VOCABULARY}")
    return model


@contextmanager
def _reading(file: Path) -> Iterator[bytes]:
    remedy = "Copy the whole model folder again, or train it again."
    try:
        yield file.read_bytes()
    except FileNotFoundError:
        raise ModelError(f"this part of the model is missing. {remedy}", Place(str(file))) from None
    except (ValueError, KeyError, TypeError, AttributeError, SafetensorError, UsageError) as error:
        message = f"this part of the model is damaged ({error}). {remedy}"
        raise ModelError(message, Place(str(file))) from None
