"""Defines the settings and their defaults: the shape of the network, and how it is trained."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, NamedTuple, get_args

from vnner.errors import UsageError
from vnner.model.features import FEATURES, LEXICAL
from vnner.text.layout import Unit

DecoderName = Literal["crf", "softmax"]
Preset = Literal["default", "best", "paper"]
Device = Literal["auto", "cpu", "cuda"]

_MAX_EPOCHS = 60
_USUAL_UNITS = 160_000  # a corpus of some 5,000 sentences
_MIN_SCALE = 0.5
MAX_LEVELS = 3  # of entities inside entities
RAW_TEACHERS = 3  # An ensemble makes fewer mistakes in its pseudo-labels than one network.


@dataclass(frozen=True)
class Architecture:
    """Holds every setting that fixes the meaning of a model's weights."""

    unit: Unit = "syllable"
    lexicon: bool = True  # whether it starts from `base`, the bundled pretrained network
    word_size: int = 32
    features: tuple[str, ...] = ("bare_word", "capitals", "number", "special")
    feature_size: int = 8
    columns: tuple[str, ...] = ()
    char_size: int = 24
    char_heights: tuple[int, ...] = (2, 3, 4)  # an empty tuple switches the character CNN off
    char_filters: int = 20  # of each height
    hidden_size: int = 96  # of each direction
    decoder: DecoderName = "crf"
    members: int = 1  # the networks of an ensemble, whose scores are averaged
    levels: int = 1  # the depth of nesting that is tagged; 1 is flat
    consistent_names: bool = False  # whether a name keeps one type throughout a document

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self) if field.type is int):
            _require(self, name, lambda value: 1 <= value <= 2048, "from 1 to 2048")
        _require(self, "levels", lambda value: value <= MAX_LEVELS, f"from 1 to {MAX_LEVELS}")
        _require(self, "char_heights", lambda value: min(value, default=1) >= 1, "1 or more each")
        require_one_of("unit", self.unit, get_args(Unit))
        require_one_of("decoder", self.decoder, get_args(DecoderName))
        for name in self.features:
            require_one_of("a feature", name, tuple(FEATURES)[1:])  # every model has `word`
        _require(self, "features", lambda value: len(set(value)) == len(value), "without repeats")

    @property
    def embedding_sizes(self) -> dict[str, int]:
        """Returns the width of each embedding table, in the order in which they are joined."""
        sizes = {"word": self.word_size}
        for name in self.features:
            sizes[name] = max(1, self.word_size // 3) if name in LEXICAL else self.feature_size
        for number in range(len(self.columns)):
            sizes[f"column{number}"] = 2 * self.feature_size
        return sizes


class Schedule(NamedTuple):
    """Holds the settings that a recipe gives for a corpus of a certain size."""

    epochs: int
    batch_units: int
    dropout: float
    lower_rate: float  # the factor on the learning rate of the layers below the output layer


@dataclass(frozen=True)
class Recipe:
    """Holds the training hyperparameters. Those left as None follow from the amount of data."""

    seed: int = 0
    epochs: int | None = None
    batch_units: int | None = None
    steps: int = 1500  # The default number of epochs gives this many steps on the usual corpus.
    learning_rate: float = 0.004
    # The steps grow as the corpus's size to this power. So does the learning rate of the pretrained
    # layers, up to the usual size: a few labels would otherwise overwrite what they know.
    size_power: float = 0.3
    # This multiplies the learning rate of the output layer and the CRF, if they have new types.
    top_rate: float = 8.0
    weight_decay: float = 0.1
    dropout: float | None = None
    most_dropout: float = 0.3
    noise: float = 0.25  # share of sentences that lose their case or accents
    swap: float = 0.3  # share of mentions replaced by another of their type
    language_loss: float = 0.0  # the weight of predicting the next word
    rehearsal: int = 6  # sentences added to each batch, when the model of --init is extended
    max_words: int = 20_000
    teachers: int = 0  # the size of an ensemble that is trained first, and then distilled

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_units", "steps", "learning_rate", "top_rate", "max_words"):
            _require(self, name, lambda value: value is None or 0 < value < math.inf, "above 0")
        for name in ("dropout", "most_dropout", "noise", "swap"):
            _require(self, name, lambda value: 0 <= (value or 0) < 1, "at least 0 and below 1")
        for name in (field.name for field in fields(self)):
            _require(self, name, lambda value: 0 <= (value or 0) < 2**63, "0 or more")

    def schedule(self, units: int) -> Schedule:
        """Returns the settings for a corpus. A larger one gets larger batches and less dropout."""
        scale = max((units / _USUAL_UNITS) ** self.size_power, _MIN_SCALE)
        batch_units = self.batch_units or min(max(round(2.5 * units**0.5), 64), 4096)
        # A few sentences are learned long before the steps are used up.
        epochs = max(min(round(scale * self.steps * batch_units / units), _MAX_EPOCHS), 2)
        dropout = self.dropout
        if dropout is None:
            dropout = max(0.35 + 0.15 * math.log10(200_000 / units), 0.2)
            dropout = round(min(dropout, self.most_dropout), 2)
        # Slower lower layers forget less, which matters most where a few records extend a model.
        lower_rate = round(min(scale, 1) ** (3 if self.rehearsal else 1), 2)
        return Schedule(self.epochs or epochs, batch_units, dropout, lower_rate)


PRESETS: dict[Preset, dict[str, Any]] = {
    "default": {},
    "best": {"teachers": 4, "hidden_size": 128},
    "paper": {
        "lexicon": False,
        "features": ("capitals", "number", "special"),
        "word_size": 96,
        "hidden_size": 80,
        "max_words": 50_000,
    },
}
# A network that is not pretrained needs more steps, and overfits sooner.
_FROM_SCRATCH: dict[str, Any] = {
    "steps": 3600,
    "learning_rate": 0.01,
    "size_power": 0.0,
    "top_rate": 1.0,
    "most_dropout": 0.5,
    "language_loss": 0.1,
}
# Under --init, smaller steps keep more of what the model knows.
_FINE_TUNING: dict[str, Any] = {"learning_rate": 0.003}


def configure(
    preset: Preset, settings: Mapping[str, Any], inherited: Architecture | None
) -> tuple[Architecture, Recipe]:
    """Combines a preset with the user's settings. Those that are None keep their defaults.

    The architecture has the most levels that may be learned. The data may need fewer.
    """
    require_one_of("preset", preset, tuple(PRESETS))
    given = {name: value for name, value in with_tuples(settings).items() if value is not None}
    shape = {field.name for field in fields(Architecture)}
    if inherited and preset == "paper":
        raise UsageError("--preset paper starts from random values. Leave out --init.")
    chosen = (_FINE_TUNING if inherited else {}) | PRESETS[preset] | given
    chosen.setdefault("levels", MAX_LEVELS)
    for name in given:
        require_one_of("a setting", name, (*sorted(shape), *(f.name for f in fields(Recipe))))
    for name, value in asdict(inherited).items() if inherited else ():
        if name in ("members", "levels"):
            chosen.setdefault(name, value)
        else:
            chosen[name] = value
            if given.get(name, value) != value:
                raise UsageError(f"the model of --init has {name} {value}. Leave {name} unset.")
    architecture = Architecture(**{k: v for k, v in chosen.items() if k in shape})
    chosen = ({} if architecture.lexicon else _FROM_SCRATCH) | chosen
    return architecture, Recipe(**{k: v for k, v in chosen.items() if k not in shape})


def with_tuples(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {k: tuple(value) if isinstance(value, list) else value for k, value in settings.items()}


def require_one_of(what: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{what} is {value!r}. Use one of: {', '.join(choices)}.")


def _require(config: object, name: str, holds: Callable[[Any], bool], wanted: str) -> None:
    if not holds(value := getattr(config, name)):
        raise UsageError(f"{name} is {value}. It must be {wanted}.")
