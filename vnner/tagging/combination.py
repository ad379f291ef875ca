"""Loads what a tagger is made of: its models, its rules and the entity types to keep."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Protocol

import orjson
import safetensors.numpy

from vnner.arguments import as_list, type_and_path, type_names
from vnner.errors import UsageError, listed, quoted
from vnner.model.folder import load_model, locate
from vnner.model.rules import FORBIDDEN, Rules, merge_rules
from vnner.model.trained import Model


class _Tagger(Protocol):
    combination: "Combination"


ModelName = str | Path | _Tagger
ModelNames = ModelName | Iterable[ModelName]
RulesFiles = str | Path | Iterable[str | Path]
Types = str | Iterable[str] | None


@dataclass(frozen=True)
class Combination:
    """Holds the loaded models, rules and types as plain data, which can be sent to a worker."""

    models: tuple[Model, ...]
    rules: Rules | None = None  # the rules stored in the models, merged with any others
    types: tuple[str, ...] | None = None  # None keeps every type
    files: tuple[Path, ...] = ()  # the files that it was loaded from, which no output may replace

    def __post_init__(self) -> None:
        known = self.known_labels()
        for name in self.types or ():
            if name not in known:
                choices = f"Choose from {listed(known)}" if known else "Leave it out"
                raise UsageError(
                    f"--types names {quoted(name)}, which no model or rule finds. {choices}."
                )

    @classmethod
    def load(
        cls, model: ModelName | None, also: ModelNames, rules: RulesFiles, types: Types
    ) -> "Combination":
        """Loads the models and rules that are named. The arguments are those of `vnner.load`."""
        parts = [cls._of_model(name) for name in [*as_list(model), *as_list(also)]]
        rules = as_list(rules)
        given = load_rules(rules)
        check_spelling(given, [label for part in parts for label in part.labels])
        # The rules given here have the highest priority, and then those of the first model.
        merged = merge_rules(*(part.rules for part in reversed(parts)), given)
        if types is None and any(part.types for part in parts):
            types = [label for part in [*parts, cls((), given)] for label in part.labels]
        models = tuple(each for part in parts for each in part.models)
        rules_files = _files_in(type_and_path(each)[1] for each in rules)
        files = (*(file for part in parts for file in part.files), *rules_files)
        return cls(models, merged, None if types is None else type_names(types), files)

    @classmethod
    def _of_model(cls, name: ModelName) -> "Combination":
        if not isinstance(name, str | PathLike):
            return name.combination
        model = load_model(name)
        return cls((model,), model.rules, files=_files_in([locate(name)]))

    @property
    def labels(self) -> tuple[str, ...]:
        """Returns the entity types that are reported."""
        return tuple(each for each in self.known_labels() if not self.types or each in self.types)

    @property
    def columns(self) -> tuple[str, ...]:
        """Returns the extra input columns that the models need."""
        return tuple(dict.fromkeys(c for model in self.models for c in model.architecture.columns))

    def known_labels(self) -> list[str]:
        """Returns every type of the models and rules, including those that `types` leaves out."""
        labels = [label for model in self.models for label in model.labels]
        labels += [each for each in self.rules.labels if each != FORBIDDEN] if self.rules else []
        return list(dict.fromkeys(labels))

    def digest(self) -> str:
        """Returns a hash of everything that can change a prediction."""
        digest = hashlib.sha256(orjson.dumps(self.types))
        for model in self.models:
            calibrations = [model.calibration, model.inner_calibration]
            digest.update(orjson.dumps([model.labels, model.architecture, calibrations]))
            digest.update(safetensors.numpy.save(model.weights | model.vocabulary.tables))
        if rules := self.rules:
            digest.update(ascii([rules.labels, rules.patterns, rules.values]).encode())
            digest.update(rules.keys.tobytes() + rules.types.tobytes())
        return digest.hexdigest()


def load_rules(files: RulesFiles) -> Rules | None:
    if not files:
        return None
    # Imported here so that tagging without rules does not wait for the file readers.
    from vnner.rules.reading import read_rules

    return read_rules(as_list(files))


def check_spelling(rules: Rules | None, model_labels: Sequence[str]) -> None:
    """Refuses a rule's type `per` beside a model's `PER`, which would silently be a second type."""
    spellings = {label.casefold(): label for label in model_labels}
    for label in rules.labels if rules else ():
        if label not in model_labels and (other := spellings.get(label.casefold())):
            raise UsageError(
                f"the rules' type {quoted(label)} is {quoted(other)} in the model. "
                "Use that spelling in the rules."
            )


def _files_in(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
