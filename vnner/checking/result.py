"""Defines the result of `check`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vnner.document import Document, Entity
from vnner.errors import Place

# Below this many examples, a type is seldom learned.
FEW_EXAMPLES = 20


@dataclass
class FileSummary:
    """Says how a file was read, and what it holds. `types` counts its entities."""

    name: str
    format: str = "unread"
    records: int = 0
    # This counts the file's own tokens, or its words and punctuation marks if it has none.
    tokens: int = 0
    types: Counter[str] = field(default_factory=Counter)


class Note(NamedTuple):
    """A note is a warning, with every place that it applies to."""

    message: str
    places: list[Place]


class Use(NamedTuple):
    """Says how often a phrase has a label, and where it first does. None is no label."""

    label: str | None
    times: int
    first: Place


class Conflict(NamedTuple):
    """A conflict is a phrase that is labelled in different ways. The usual way is first."""

    phrase: str
    uses: list[Use]


@dataclass
class Overlap:
    """Lists the records of `file` whose text is also in `other`, with their places in both."""

    file: str
    other: str
    places: list[tuple[Place, Place]] = field(default_factory=list)
    # This many are identical. The others differ in spacing, or in how their accents are typed.
    identical: int = 0


@dataclass(frozen=True)
class Suspect:
    """A suspect is a record whose labels are probably wrong.

    Attributes:
        index: The record's position among those that were checked.
        document: The record, with its gold entities.
        suggested: All of the record's entities after the suggested correction.
        score: 1 minus the probability of its least likely gold tag.
    """

    index: int
    document: Document
    suggested: Sequence[Entity]
    score: float

    def to_dict(self) -> dict[str, Any]:
        return {
            **(self.document.place or Place(""))._asdict(),
            "text": self.document.text,
            "gold": [entity.to_dict() for entity in self.document.entities],
            "suggested": [entity.to_dict() for entity in self.suggested],
            "score": self.score,
        }


@dataclass
class CheckResult:
    """Holds what `check` found.

    Attributes:
        files: The format and the counts of each file.
        faults: The broken lines. The data can be trained on if there are none.
        notes: What was read on an assumption, or would be changed in training.
        conflicts: The phrases that are labelled in different ways.
        overlaps: The records that occur in more than one file.
        suspects: The probably wrong labels, likeliest first, if they were asked for.
    """

    files: list[FileSummary]
    faults: list[tuple[Place, str]]
    notes: list[Note]
    conflicts: list[Conflict]
    overlaps: list[Overlap]
    suspects: list[Suspect] | None = None

    @property
    def types(self) -> Counter[str]:
        """Counts the entities of each type, in all files."""
        return sum((file.types for file in self.files), Counter())

    @property
    def rare_types(self) -> dict[str, int]:
        """Lists the types with too few examples in the file that has most of them."""
        most = {label: max(file.types[label] for file in self.files) for label in self.types}
        return {label: count for label, count in sorted(most.items()) if count < FEW_EXAMPLES}

    def to_dict(self) -> dict[str, Any]:
        """Returns the object that `--json` prints."""
        fields: dict[str, Any] = {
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
        if self.suspects is not None:
            fields["suspects"] = [suspect.to_dict() for suspect in self.suspects]
        return fields
