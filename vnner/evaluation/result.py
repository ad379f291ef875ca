"""What an evaluation found."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from vnner.errors import Place
from vnner.evaluation.bootstrap import Difference, Interval, RecordCounts, f1_interval
from vnner.evaluation.confidence import Confidences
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
    """What `evaluate` returns: the scores of one model or file of predictions, from 0 to 1.

    Attributes:
        name: The model or the file.
        mode: How predicted tags were read: "conlleval" or "strict".
        min_score: Predictions with a lower score did not count.
        records: How many gold records were scored.
        micro: The scores of all entities together.
        macro: The mean of the scores of the types.
        types: The scores of each type.
        depths: The scores by depth, from 1 for the outermost. Empty if nothing nests.
        seen: The scores of entities that are in the training data, if that was given.
        unseen: The scores of the others.
        outcomes: The confusion matrix.
        record_counts: What the bootstrap resamples.
        confidences: The scores of the predictions, if all have one.
        wrong: The records with mistakes, if a report was asked for.
        comparison: The second system, if there were two.
    """

    name: str
    mode: str
    min_score: float
    records: int
    micro: Scores
    macro: Scores
    types: Mapping[str, Scores] = field(repr=False)
    depths: Mapping[int, Scores] = field(repr=False)
    seen: Scores | None
    unseen: Scores | None
    outcomes: Mapping[Outcome, int] = field(repr=False)
    record_counts: Sequence[RecordCounts] = field(repr=False)
    confidences: Confidences | None = field(repr=False)
    wrong: Sequence[WrongRecord] = field(repr=False)
    comparison: Comparison | None = None

    @cached_property
    def interval(self) -> Interval | None:
        """The bootstrap 95% interval of micro F1, if there are records enough."""
        return f1_interval(self.record_counts)

    @cached_property
    def calibration_error(self) -> float | None:
        """The mean gap between the predictions' scores and their precision, if they have scores."""
        return self.confidences.calibration_error(self.min_score) if self.confidences else None

    @cached_property
    def thresholds(self) -> Mapping[float, Scores]:
        """The micro scores that each `min_score` would give, if the predictions have scores."""
        return self.confidences.thresholds(self.micro.support) if self.confidences else {}

    @cached_property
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
        if self.depths:
            fields["depths"] = {str(depth): asdict(row) for depth, row in self.depths.items()}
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
