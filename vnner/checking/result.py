"""What `check` finds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vnner.errors import Place

# Below this many examples, a type is seldom learned.
FEW_EXAMPLES = 20


@dataclass
class FileSummary:
    name: str
    format: str = "unread"
    records: int = 0
    # The file's own tokens, or its words and punctuation marks if it has none.
    tokens: int = 0
    types: Counter[str] = field(default_factory=Counter)


class Remark(NamedTuple):
    message: str
    places: list[Place]


class Use(NamedTuple):
    """How often a phrase has a label (None for no label at all), and where it first does."""

    label: str | None
    times: int
    first: Place


class Conflict(NamedTuple):
    phrase: str
    uses: list[Use]


@dataclass
class Overlap:
    """The records of `file` whose text is also in `other`: each place, and the one there."""

    file: str
    other: str
    places: list[tuple[Place, Place]] = field(default_factory=list)
    # How many are the same letter for letter. The rest differ in spacing or how marks are typed.
    identical: int = 0


@dataclass
class Checked:
    files: list[FileSummary]
    # Lines that would stop training.
    faults: list[tuple[Place, str]]
    # What was read on an assumption, or would be changed to fit tags.
    notes: list[Remark]
    conflicts: list[Conflict]
    overlaps: list[Overlap]

    @property
    def types(self) -> Counter[str]:
        return sum((file.types for file in self.files), Counter())

    @property
    def rare_types(self) -> dict[str, int]:
        """The types with too few examples in the file that has most of them."""
        most = {label: max(file.types[label] for file in self.files) for label in self.types}
        return {label: count for label, count in sorted(most.items()) if count < FEW_EXAMPLES}

    def to_dict(self) -> dict[str, Any]:
        return {
            "files": [vars(file) for file in self.files],
            "types": dict(self.types.most_common()),
            "faults": [{**place._asdict(), "message": message} for place, message in self.faults],
            "notes": [
                {"message": message, "places": [place._asdict() for place in places]}
                for message, places in self.notes
            ],
            "rare_types": self.rare_types,
            "conflicts": [
                {
                    "phrase": phrase,
                    "uses": [
                        {"label": u.label, "count": u.times, **u.first._asdict()} for u in uses
                    ],
                }
                for phrase, uses in self.conflicts
            ],
            "shared": [
                {
                    "file": overlap.file,
                    "other": overlap.other,
                    "count": len(overlap.places),
                    "identical": overlap.identical,
                    "places": [[str(here), str(there)] for here, there in overlap.places],
                }
                for overlap in self.overlaps
            ],
        }
