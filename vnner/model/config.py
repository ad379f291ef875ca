"""The one home of defaults: the shape of the network, and how it is trained."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, get_args

from vnner.errors import UsageError
from vnner.model.features import FEATURES, LEXICAL
from vnner.text.layout import Unit

Decoder = Literal["crf", "softmax"]
Preset = Literal["default", "best"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Architecture:
    """Everything that fixes the meaning of a model's weights."""

    unit: Unit = "syllable"
    word_size: int = 96
    features: tuple[str, ...] = ("bare_word", "capitals", "number", "special")
    feature_size: int = 8
    columns: tuple[str, ...] = ()
    char_size: int = 24
    char_heights: tuple[int, ...] = (2, 3, 4)  # none switches the character CNN off
    char_filters: int = 20  # of each height
    hidden_size: int = 128  # of each direction
    decoder: Decoder = "crf"
    members: int = 1  # networks trained side by side, whose scores are averaged

    def __post_init__(self) -> None:
        _require_positive(self)
        require_one_of("unit", self.unit, get_args(Unit))
        require_one_of("decoder", self.decoder, get_args(Decoder))
        for name in self.features:
            require_one_of("a feature", name, tuple(FEATURES))

    @property
    def embedding_sizes(self) -> dict[str, int]:
        """The width of each look-up table, in the order in which a word's vector joins them."""
        sizes = {"word": self.word_size}
        for name in self.features:
            sizes[name] = max(1, self.word_size // 3) if name in LEXICAL else self.feature_size
        for number in range(len(self.columns)):
            sizes[f"column{number}"] = 2 * self.feature_size
        return sizes

    @property
    def input_size(self) -> int:
        return sum(self.embedding_sizes.values()) + len(self.char_heights) * self.char_filters


@dataclass(frozen=True)
class Recipe:
    """How a network is trained. Epochs and batch size follow from the amount of data if unset."""

    seed: int = 0
    epochs: int | None = None
    batch_units: int | None = None
    steps: int = 3600  # what the epochs and the batch size aim at together
    learning_rate: float = 5e-3
    weight_decay: float = 0.05
    dropout: float = 0.35
    word_dropout: float = 0.1
    noise: float = 0.25  # share of sentences that lose their case or accents
    swap: float = 0.3  # share of mentions replaced by another of their type
    language_loss: float = 0.1
    max_words: int = 50_000
    average: float = 0.0
    rare_dropout: float = 0.0
    locked: bool = False
    out_dropout: float = -1.0
    beta2: float = 0.999
    cost: float = 0.0
    adversarial: float = 0.0
    embed_lr: float = 1.0
    weight_drop: float = 0.0

    def __post_init__(self) -> None:
        _require_positive(self, but=("seed",))
        if self.seed < 0 or not self.learning_rate > 0 or not 0 <= self.dropout < 1:
            raise UsageError(
                "the seed must be 0 or more, the learning rate above 0, and dropout from 0 up to 1."
            )

    def schedule(self, units: int) -> tuple[int, int]:
        """The epochs and the batch size for a corpus. Work grows as the root of its size."""
        batch_units = self.batch_units or min(max(round(2.5 * units**0.5), 64), 4096)
        return self.epochs or min(max(round(self.steps * batch_units / units), 2), self.steps // 36), batch_units


PRESETS: dict[Preset, dict[str, Any]] = {
    "default": {},
    "best": {"members": 4, "steps": 7200},
}


def configure(
    preset: Preset, settings: Mapping[str, Any], inherited: Architecture | None
) -> tuple[Architecture, Recipe]:
    """The preset under the user's settings, of which those that are None do not count."""
    require_one_of("preset", preset, tuple(PRESETS))
    given = {k: tuple(v) if type(v) is list else v for k, v in settings.items() if v is not None}
    shape = {field.name for field in fields(Architecture)}
    chosen = PRESETS[preset] | given
    for name in given:
        require_one_of("a setting", name, (*sorted(shape), *(f.name for f in fields(Recipe))))
    for name, value in asdict(inherited).items() if inherited else ():
        if name != "members":
            chosen[name] = value
            if given.get(name, value) != value:
                raise UsageError(f"the model of --init has {name} {value}. Leave {name} unset.")
    architecture = Architecture(**{k: v for k, v in chosen.items() if k in shape})
    return architecture, Recipe(**{k: v for k, v in chosen.items() if k not in shape})


def require_one_of(what: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{what} is {value!r}. Use one of: {', '.join(choices)}.")


def _require_positive(config: Any, but: tuple[str, ...] = ()) -> None:
    for field in fields(config):
        value = getattr(config, field.name)
        for number in value if isinstance(value, tuple) else [value]:
            if type(number) is int and "float" not in str(field.type):
                if number < 1 and field.name not in but:
                    raise UsageError(f"{field.name} is {number}. It must be 1 or more.")
