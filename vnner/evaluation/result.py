"""Defines the result of an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from vnner.errors import Place
from vnner.evaluation.bootstrap import Difference, Interval, RecordCounts, f1_interval, paired_test
from vnner.evaluation.pairing import MISTAKES, Kind, Outcome, Pair
from vnner.evaluation.scores import Confidence, Scores, calibration_error, threshold_curve


class WrongRecord(NamedTuple):
    """Holds a record with at least one mistake. `pairs` includes its correct entities."""

    place: Place | None
    text: str
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class Comparison:
    """Holds the scores of a second system on the same gold, and the paired test."""

    second: "Evaluation"
    difference: Difference


@dataclass(frozen=True)
class Evaluation:
    """Holds the scores of one model or file of predictions. Figures run from 0 to 1.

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
        record_counts: The counts of each record, which the bootstrap resamples.
        confidences: The confidence of every prediction. Empty unless all have one.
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
    confidences: Sequence[Confidence] = field(repr=False)
    wrong: Sequence[WrongRecord] = field(repr=False)
    comparison: Comparison | None = None

    @cached_property
    def interval(self) -> Interval | None:
        """Returns the bootstrap 95% interval of micro F1, if there are enough records."""
        return f1_interval(self.record_counts)

    @cached_property
    def calibration_error(self) -> float | None:
        """Returns the expected calibration error of the predictions, if they have scores."""
        counted = [(score, hit) for score, hit in self.confidences if score >= self.min_score]
        return calibration_error(*zip(*counted, strict=True)) if counted else None

    @cached_property
    def thresholds(self) -> Mapping[float, Scores]:
        """Returns the micro scores at each `min_score`, if the predictions have scores."""
        return threshold_curve(self.confidences, self.micro.support)

    @cached_property
    def mistakes(self) -> dict[Kind, int]:
        """Counts the mistakes of each of the four kinds."""
        return {
            kind: sum(count for outcome, count in self.outcomes.items() if outcome.kind is kind)
            for kind in MISTAKES
        }

    def compared_with(self, second: "Evaluation") -> "Evaluation":
        """Returns a copy with a `comparison` against a second system on the same records."""
        difference = paired_test(self.record_counts, second.record_counts)
        return replace(self, comparison=Comparison(second, difference))

    def to_dict(self) -> dict[str, Any]:
        """Returns the object that `--json` prints."""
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
