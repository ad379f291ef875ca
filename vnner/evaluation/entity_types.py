"""Decides which entity types are scored, and under which names."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence

from vnner.document import Document, Entity

logger = logging.getLogger(__name__)

DROP = "O"  # A type that is renamed to this is left out of the scores.
_MAX_LISTED = 12  # A message names at most this many types.


class Renaming:
    """Applies `--map` and `--types` to the gold and the predictions alike.

    Args:
        names: The new name of each type that is renamed.
        kept: The types to score, by their old names. Types that get the same new name stay too.
    """

    def __init__(self, names: Mapping[str, str], kept: Collection[str] | None = None) -> None:
        self._names = names
        self._kept = {names.get(label, label) for label in kept or ()}
        self._absent = {"--map": set(names), "--types": set(self._kept)}

    def name(self, label: str) -> str:
        """Returns the name under which a type is scored, or `DROP`."""
        name = self._names.get(label, label)
        self._absent["--map"].discard(label)
        self._absent["--types"].discard(name)
        return name if not self._kept or name in self._kept else DROP

    def apply(self, documents: Iterable[Document]) -> Iterable[Document]:
        return map(self._renamed, documents) if self._names or self._kept else documents

    def warn_of_absent_types(self) -> None:
        for option, types in self._absent.items():
            for label in sorted(types):
                logger.warning("%s names the type %r, which occurs nowhere.", option, label)

    def _renamed(self, document: Document) -> Document:
        """Renames the entities. Two that become the same are merged, with the higher score."""
        entities: dict[tuple[int, int, str], Entity] = {}
        for start, end, label, text, score in document.entities:
            if (name := self.name(label)) != DROP:
                twin = entities.get((start, end, name))
                if twin is None or (score or 0) > (twin.score or 0):
                    entities[start, end, name] = Entity(start, end, name, text, score)
        return document.with_entities(list(entities.values()))


def without_unused(
    types: Sequence[str], bundled: Collection[str], gold: Collection[str], renaming: Renaming
) -> Sequence[str]:
    """Removes from a tagger's `types` those of the bundled model that the gold never uses.

    Few files are labelled for all twelve types. If nothing would be left to score, all types stay.
    """
    unused = [label for label in types if label in bundled and renaming.name(label) not in gold]
    if not gold or len(unused) == len(types):
        return types
    if names := ", ".join(label for label in unused if renaming.name(label) != DROP):
        logger.info(
            "The gold never uses these types of `general`, so they are left out: %s. --types says "
            "which to score.",
            names,
        )
    return [label for label in types if label not in unused]


def type_mismatch(gold: Collection[str], predicted: Collection[str]) -> str | None:
    """Returns a message if the gold and the predictions have types, but none in common."""
    if not gold or not predicted or not set(gold).isdisjoint(predicted):
        return None
    similar = [
        (old, new)
        for old in sorted(gold)
        for new in sorted(predicted)
        if old.casefold().startswith(new.casefold()) or new.casefold().startswith(old.casefold())
    ]
    options = " ".join(f"--map {old}={new}" for old, new in similar or [("LOCATION", "LOC")])
    return (
        f"the gold types ({_listed(gold)}) and the predicted types ({_listed(predicted)}) have "
        f"none in common. Rename those that mean the same, as in {options}."
    )


def _listed(types: Collection[str]) -> str:
    return ", ".join(sorted(types)[:_MAX_LISTED]) + (", ..." if len(types) > _MAX_LISTED else "")
