"""Saves a model folder in the newest format, and loads one in any format."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import safetensors.numpy
from safetensors import SafetensorError

from vnner.errors import ModelError, Place, UsageError
from vnner.files import atomic_path, guarded_output
from vnner.model import migration
from vnner.model.calibration import Calibration
from vnner.model.config import Architecture, with_tuples
from vnner.model.lexicon import Lexicon
from vnner.model.rules import Pattern, Rules
from vnner.model.trained import Model
from vnner.model.vocabulary import Vocabulary
from vnner.text.normal import NORMALISATION

FORMAT_VERSION = 4
GENERAL = "general"
BASE = Path(__file__).parent.parent / "base"
CONFIG, VOCABULARY, LEXICON, WEIGHTS, RECORD, RULES, RULE_KEYS, CHECKSUMS = FILES = (
    "model.json",
    "vocabulary.safetensors",
    "lexicon.safetensors",
    "weights.safetensors",
    "training.json",
    "rules.json",
    "rules.safetensors",
    "checksums.json",
)


def locate(model: str | Path) -> Path:
    """Returns a model's folder. `general` is the bundled model, and `./general` is a path."""
    return BASE.with_name(GENERAL) if model == GENERAL else Path(model)


def save_model(model: Model, folder: Path) -> None:
    config = {
        "format": FORMAT_VERSION,
        "normalisation": NORMALISATION,
        "labels": model.labels,
        "architecture": asdict(model.architecture),
        "calibration": asdict(model.calibration),
        "inner_calibration": asdict(model.inner_calibration),
    }
    contents = {
        CONFIG: _as_json(config),
        VOCABULARY: safetensors.numpy.save(model.vocabulary.tables),
        WEIGHTS: safetensors.numpy.save(model.weights),
        RECORD: _as_json(model.record),
    }
    if lexicon := model.vocabulary.lexicon:
        contents[LEXICON] = safetensors.numpy.save(asdict(lexicon))
    if rules := model.rules:
        values = list(rules.values.items())
        stored = {"labels": rules.labels, "patterns": rules.patterns, "values": values}
        contents[RULES] = _as_json(stored)
        contents[RULE_KEYS] = safetensors.numpy.save({"keys": rules.keys, "types": rules.types})
    contents[CHECKSUMS] = _as_json({name: _checksum(name, c) for name, c in contents.items()})
    with guarded_output(folder, ()), atomic_path(folder) as scratch:
        scratch.mkdir()
        for name, content in contents.items():
            (scratch / name).write_bytes(content)


def load_model(name: str | Path) -> Model:
    folder = locate(name)
    if not any((folder / file).exists() for file in FILES):
        raise ModelError(
            f"no model here. Give a folder that `vnner train` wrote, or `{GENERAL}`.",
            Place(str(folder)),
        )
    version, checksums = _format_version(folder), None
    if version > 1:
        with _reading(folder / CHECKSUMS) as content:
            checksums = dict(orjson.loads(content))
    with _reading(folder / CONFIG, checksums) as content:
        config = orjson.loads(content)
        architecture = Architecture(**with_tuples({"lexicon": False} | config["architecture"]))
        labels = tuple(map(str, config["labels"]))
        calibration, inner_calibration = (
            Calibration(**{name: float(value) for name, value in line.items()})
            for line in (config["calibration"], config.get("inner_calibration", {}))
        )
    with _reading(folder / RECORD, checksums) as content:
        record = dict(orjson.loads(content))
    rules = _load_rules(folder, checksums) if checksums and RULES in checksums else None
    lexicon = None
    if architecture.lexicon:
        with _reading(folder / LEXICON, checksums) as content:
            lexicon = Lexicon(**safetensors.numpy.load(content))
    with _reading(
        folder / (VOCABULARY if version > 1 else migration.VOCABULARY), checksums
    ) as content:
        if version > 1:
            tables = safetensors.numpy.load(content)
        else:
            tables = migration.keyed_tables(orjson.loads(content), architecture)
        vocabulary = Vocabulary(architecture, {n: np.sort(k) for n, k in tables.items()}, lexicon)
    with _reading(folder / WEIGHTS, checksums) as content:
        weights = safetensors.numpy.load(content)
        if not all(w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values()):
            raise ValueError("not all of its values are finite 32-bit floats")
        if version == 1:
            weights = migration.migrated_weights(weights, tables)
        model = Model(vocabulary, labels, weights, calibration, record, rules, inner_calibration)
        if {key: value.shape for key, value in weights.items()} != model.weight_shapes():
            raise ValueError(f"it does not fit {CONFIG} and the vocabulary")
    return model


def _load_rules(folder: Path, checksums: dict[str, str]) -> Rules:
    with _reading(folder / RULES, checksums) as content:
        stored = orjson.loads(content)
        labels, patterns = tuple(stored["labels"]), tuple(Pattern(*p) for p in stored["patterns"])
        values = dict(stored.get("values", ()))
    with _reading(folder / RULE_KEYS, checksums) as content:
        arrays = safetensors.numpy.load(content)
        return Rules(arrays["keys"], arrays["types"], labels, patterns, values)


def _format_version(folder: Path) -> int:
    with _reading(folder / CONFIG) as content:
        config = orjson.loads(content)
        if config["format"] > FORMAT_VERSION or config["normalisation"] != NORMALISATION:
            raise ModelError(
                f"this model is in format {config['format']}, from a later vnner. Upgrade vnner.",
                Place(str(folder)),
            )
        return int(config["format"])


def _as_json(value: Any) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def _checksum(name: str, content: bytes) -> str:
    # git on Windows changes the line ends of text files, which harms nothing.
    content = content.replace(b"\r\n", b"\n") if name.endswith(".json") else content
    return hashlib.sha256(content).hexdigest()


@contextmanager
def _reading(file: Path, checksums: dict[str, str] | None = None) -> Iterator[bytes]:
    remedy = "Copy the whole model folder again, or train it again."
    try:
        content = file.read_bytes()
        if checksums is not None and checksums.get(file.name) != _checksum(file.name, content):
            raise ValueError(f"it does not match {CHECKSUMS}")
        yield content
    except FileNotFoundError:
        raise ModelError(f"this part of the model is missing. {remedy}", Place(str(file))) from None
    except (ValueError, KeyError, TypeError, AttributeError, SafetensorError, UsageError) as error:
        message = f"this part of the model is damaged ({error}). {remedy}"
        raise ModelError(message, Place(str(file))) from None
