"""What an evaluation found."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from vnner.errors import Place
from vnner.evaluation.bootstrap import Difference, Interval
from vnner.evaluation.confidence import Threshold
from vnner.evaluation.pairing import MISTAKES, Kind, Outcome, Pair
from vnner.evaluation.scores import Scores


class WrongRecord(NamedTuple):
    """A record with at least one mistake. Its correct entities are among `pairs` too."""

    place: Place | None
    text: str
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class Comparison:
    """A second system, scored on the same gold."""

    second: "Evaluation"
    difference: Difference


@dataclass(frozen=True)
class Evaluation:
    """The scores of one model or file of predictions, from 0 to 1."""

    name: str
    # How predicted tags were read: "conlleval" or "strict".
    mode: str
    min_score: float
    records: int
    micro: Scores
    macro: Scores
    types: Mapping[str, Scores] = field(repr=False)
    # The bootstrap 95% interval of micro F1, if there are records enough.
    interval: Interval | None
    outcomes: Mapping[Outcome, int] = field(repr=False)
    # Only where the training data was given.
    seen: Scores | None
    unseen: Scores | None
    # Only where the predictions have scores.
    calibration_error: float | None
    thresholds: Sequence[Threshold] = field(repr=False)
    # Only where a report was asked for.
    wrong: Sequence[WrongRecord] = field(repr=False)
    comparison: Comparison | None = None

    @property
    def mistakes(self) -> dict[Kind, int]:
        """The number of mistakes of each of the four kinds."""
        return {
            kind: sum(count for outcome, count in self.outcomes.items() if outcome.kind is kind)
            for kind in MISTAKES
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        fields: dict[str, Any] = {
            "name": self.name,
            "mode": self.mode,
            "min_score": self.min_score,
            "records": self.records,
            "micro": asdict(self.micro) | {"interval": self.interval},
            "macro": asdict(self.macro),
            "types": {label: asdict(scores) for label, scores in self.types.items()},
            "mistakes": {kind.value: count for kind, count in self.mistakes.items()},
            "confusion": [
                {"kind": kind.value, "gold": gold, "predicted": predicted, "count": count}
                for (kind, gold, predicted), count in self.outcomes.items()
            ],
        }
        if self.seen and self.unseen:
            fields |= {"seen": asdict(self.seen), "unseen": asdict(self.unseen)}
        if self.calibration_error is not None:
            fields["calibration_error"] = self.calibration_error
        if self.comparison:
            difference = self.comparison.difference
            fields["comparison"] = {
                "difference": difference.f1,
                "interval": difference.interval,
                "p_value": difference.p_value,
                "significant": difference.significant,
                "second": self.comparison.second.to_dict(),
            }
        return fields
