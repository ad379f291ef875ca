"""Renaming entity types, and noticing when gold and predictions name theirs differently."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from vnner.document import Document, Entity
from vnner.errors import DataError

logger = logging.getLogger(__name__)

# The new name under which a type is left out of the scores.
DROP = "O"


class Renaming:
    """What `--map` and `--types` do to the entities of gold and predictions alike.

    With `kept`, all other types are left out, but for those that get the same name as one of them.
    """

    def __init__(self, names: Mapping[str, str], kept: Collection[str] | None = None) -> None:
        self._names = names
        self._kept = {names.get(label, label) for label in kept or ()}
        self._unused, self._unmet = set(names), set(self._kept)

    def name(self, label: str) -> str:
        """The name under which a type is scored, or `DROP`."""
        self._unused.discard(label)
        name = self._names.get(label, label)
        self._unmet.discard(name)
        return name if not self._kept or name in self._kept else DROP

    def apply(self, documents: Iterable[Document]) -> Iterable[Document]:
        return map(self._renamed, documents) if self._names or self._kept else documents

    def warn_of_absent_types(self) -> None:
        for option, types in {"--map": self._unused, "--types": self._unmet}.items():
            for label in sorted(types):
                logger.warning("%s names the type %r, which occurs nowhere.", option, label)

    def _renamed(self, document: Document) -> Document:
        """Two types of one span may get the same name. They are then one, with the best score."""
        entities: dict[tuple[int, int, str], Entity] = {}
        for start, end, label, text, score in document.entities:
            if (name := self.name(label)) != DROP:
                twin = entities.get((start, end, name))
                if twin is None or (score or 0) > (twin.score or 0):
                    entities[start, end, name] = Entity(start, end, name, text, score)
        return document.with_entities(list(entities.values()))


def sharing_a_type(gold: Iterator[Document], types: Collection[str]) -> Iterator[Document]:
    """`gold` again, unless all its entities have types outside a model's `types`.

    It reads ahead only as far as the first shared type, so a mismatch stops before any tagging.
    """
    ahead = []
    found: set[str] = set()
    for document in gold:
        ahead.append(document)
        found.update(entity.label for entity in document.entities)
        if not found.isdisjoint(types):
            return chain(ahead, gold)
    if found:
        raise DataError(f"{no_shared_type(found, types)} Or name another model with -m.")
    return iter(ahead)


def no_shared_type(gold: Collection[str], predicted: Collection[str]) -> str:
    """What to tell a user whose two sets of types have none in common."""
    alike = [
        (old, new)
        for old in sorted(gold)
        for new in sorted(predicted)
        if old.casefold().startswith(new.casefold()) or new.casefold().startswith(old.casefold())
    ]
    options = " ".join(f"--map {old}={new}" for old, new in alike or [("LOCATION", "LOC")])
    return (
        f"the gold types ({_listed(gold)}) and the predicted types ({_listed(predicted)}) have "
        f"none in common. Rename those that mean the same, as in {options}."
    )


def _listed(types: Collection[str], limit: int = 12) -> str:
    return ", ".join(sorted(types)[:limit]) + (", ..." if len(types) > limit else "")
