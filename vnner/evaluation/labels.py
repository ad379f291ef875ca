"""Renaming entity types, and noticing when gold and predictions name theirs differently."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from vnner.document import Document
from vnner.errors import DataError

# The new name under which a type is left out of the scores.
DROP = "O"


class Renaming:
    """New names for entity types. It remembers which old names it never met.

    With `kept`, all other types are left out, but for those that get the same name as one of them.
    """

    def __init__(self, names: Mapping[str, str], kept: Collection[str] | None = None) -> None:
        self._names = names
        self._kept = {names.get(label, label) for label in kept or ()}
        self.unused, self.unmet = set(names), set(self._kept)

    def labels(self, labels: Iterable[str]) -> set[str]:
        return set(map(self._name, labels)) - {DROP}

    def apply(self, documents: Iterable[Document]) -> Iterable[Document]:
        return map(self._renamed, documents) if self._names or self._kept else documents

    def _renamed(self, document: Document) -> Document:
        entities = (each._replace(label=self._name(each.label)) for each in document.entities)
        return document.with_entities([each for each in entities if each.label != DROP])

    def _name(self, label: str) -> str:
        self.unused.discard(label)
        name = self._names.get(label, label)
        self.unmet.discard(name)
        return name if not self._kept or name in self._kept else DROP


def sharing_a_type(gold: Iterator[Document], labels: Collection[str]) -> Iterator[Document]:
    """`gold` again, unless all its entities have types outside a model's `labels`.

    It reads ahead only as far as the first shared type, so a mismatch stops before any tagging.
    """
    ahead = []
    found: set[str] = set()
    for document in gold:
        ahead.append(document)
        found.update(entity.label for entity in document.entities)
        if not found.isdisjoint(labels):
            return chain(ahead, gold)
    if found:
        raise DataError(no_shared_type(found, labels))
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


def _listed(labels: Collection[str], limit: int = 12) -> str:
    return ", ".join(sorted(labels)[:limit]) + (", ..." if len(labels) > limit else "")
