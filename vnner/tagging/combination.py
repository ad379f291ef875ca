"""What a tagger is made of: models, rules, and the types to keep."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import orjson
import safetensors.numpy

from vnner.errors import UsageError, listed, quoted
from vnner.model.rules import FORBIDDEN, Rules
from vnner.model.trained import Model


def check_spelling(rules: Rules | None, model_labels: Sequence[str]) -> None:
    """Refuses a new rule's `per` beside a model's `PER`, which would silently be another type."""
    spellings = {label.casefold(): label for label in model_labels}
    for label in rules.labels if rules else ():
        if label not in model_labels and (other := spellings.get(label.casefold())):
            raise UsageError(
                f"the rules' type {quoted(label)} is {quoted(other)} in the model. "
                "Spell it so in the rules."
            )


@dataclass(frozen=True)
class Combination:
    """It is plain data, so it can be sent to another process before any tagger is built."""

    models: tuple[Model, ...]
    rules: Rules | None = None  # those that the models hold, and any others
    types: tuple[str, ...] | None = None  # None keeps all

    def __post_init__(self) -> None:
        known = self.known_labels()
        for name in self.types or ():
            if name not in known:
                choices = f"Choose from {listed(known)}" if known else "Leave it out"
                raise UsageError(f"--types names {quoted(name)}, which nothing finds. {choices}.")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(each for each in self.known_labels() if not self.types or each in self.types)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(c for model in self.models for c in model.architecture.columns))

    def digest(self) -> str:
        """Of everything that can change a result."""
        digest = hashlib.sha256(orjson.dumps(self.types))
        for model in self.models:
            calibrations = [model.calibration, model.inner_calibration]
            digest.update(orjson.dumps([model.labels, model.architecture, calibrations]))
            digest.update(safetensors.numpy.save(model.weights | model.vocabulary.tables))
        if rules := self.rules:
            digest.update(ascii([rules.labels, rules.patterns]).encode())
            digest.update(rules.keys.tobytes() + rules.types.tobytes())
        return digest.hexdigest()

    def known_labels(self) -> list[str]:
        """Those that `types` leaves out too."""
        labels = [label for model in self.models for label in model.labels]
        labels += [each for each in self.rules.labels if each != FORBIDDEN] if self.rules else []
        return list(dict.fromkeys(labels))
