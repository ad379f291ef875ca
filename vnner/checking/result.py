"""What `check` finds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vnner.errors import Place

# Below this many examples, a type is seldom learned.
FEW_EXAMPLES = 20


@dataclass
class FileSummary:
    """How a file was read, and what it holds. `types` counts its entities."""

    name: str
    format: str = "unread"
    records: int = 0
    # The file's own tokens, or its words and punctuation marks if it has none.
    tokens: int = 0
    types: Counter[str] = field(default_factory=Counter)


def count_types(files: Iterable[FileSummary]) -> Counter[str]:
    total: Counter[str] = Counter()
    for file in files:
        total.update(file.types)
    return total


class Note(NamedTuple):
    """A warning, and every place that it is about."""

    message: str
    places: list[Place]


class Use(NamedTuple):
    """How often a phrase has a label (None for no label at all), and where it first does."""

    label: str | None
    times: int
    first: Place


class Conflict(NamedTuple):
    """A phrase that is labelled in different ways, the usual way first."""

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
class CheckResult:
    """What `check` returns. The data can be trained on if there are no `faults`."""

    files: list[FileSummary]
    # Lines that would stop training.
    faults: list[tuple[Place, str]]
    # What was read on an assumption, or would be changed to fit tags.
    notes: list[Note]
    conflicts: list[Conflict]
    overlaps: list[Overlap]

    @property
    def types(self) -> Counter[str]:
        """The number of entities of each type, in all files."""
        return count_types(self.files)

    @property
    def rare_types(self) -> dict[str, int]:
        """The types with too few examples in the file that has most of them."""
        most: dict[str, int] = {}
        for file in self.files:
            for label, count in file.types.items():
                most[label] = max(most.get(label, 0), count)
        return {label: count for label, count in sorted(most.items()) if count < FEW_EXAMPLES}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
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
