"""Gives each person or other entity one placeholder, across all the documents of a key."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, count

from vnner.masking.key import PlaceholderKey, parse_placeholder
from vnner.masking.repeats import canonical_number
from vnner.masking.words import folded, lowered, split_words
from vnner.values.names import Name, group_names

NAME_TYPES = ("PER", "ORG")  # Only these have short forms.


class Pseudonyms:
    """Assigns placeholders, and records them in `key`."""

    def __init__(self, key: PlaceholderKey) -> None:
        self.key = key
        self._by_text: dict[str, str] = {}
        # These index people and organisations by their folded words, and by each shorter ending.
        self._by_words: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._names: dict[str, Name] = {}
        for placeholder, text in key.texts.items():
            self._index(placeholder, Name(text, parse_placeholder(placeholder)[0]))

    def assign(self, mentions: Sequence[Name], may_group: Sequence[bool]) -> list[str]:
        """Returns the placeholder of each mention of one document.

        Mentions with equal texts share a placeholder. Where `may_group` is true, so do the long
        and short forms of one name.
        """
        positions = list(compress(count(), may_group))
        groups = group_names([_spaced(mentions[position]) for position in positions])
        fullest = {p: positions[g] for p, g in zip(positions, groups, strict=True) if g is not None}
        by_group: dict[int, str] = {}
        taken: set[str] = set()  # Two groups of one document are two people.
        placeholders = []
        for position, mention in enumerate(mentions):
            if (group := fullest.get(position)) is None:
                placeholder = self._by_text.get(_identity(mention.text)) or self._add(mention)
            elif (placeholder := by_group.get(group, "")) == "":
                placeholder = self._find(mentions[group], taken) or self._add(mentions[group])
                by_group[group] = placeholder
                taken.add(placeholder)
            placeholders.append(placeholder)
        return placeholders

    def _find(self, name: Name, taken: set[str]) -> str | None:
        """Looks for the same name in the key, or else for the only longer name that ends so."""
        words = _folded_words(name.text)
        longer = self._by_ending.get(words, [])
        groups = {}
        for placeholder in self._by_words.get(words, []) + (longer if len(longer) == 1 else []):
            known = self._names[placeholder]._replace(label=name.label)
            first, second = group_names([_spaced(known), _spaced(name)])
            if first == second and placeholder not in taken:
                groups[placeholder] = second
        exact = self._by_text.get(_identity(name.text), "")
        if len(groups) != 1:  # `Le Thi Hoa` may be either of `Lê Thị Hoa` and `Lê Thị Hòa`.
            return exact if exact in groups or exact not in self._names else None
        [(placeholder, fullest)] = groups.items()
        # The key restores the best spelling: with its accents and with its spaces.
        if fullest == 1 or name.text.count(" ") > self._names[placeholder].text.count(" "):
            self.key.texts[placeholder], self._names[placeholder] = name.text, name
        return placeholder

    def _add(self, name: Name) -> str:
        placeholder = self.key.add(name.label, name.text)
        self._index(placeholder, name)
        return placeholder

    def _index(self, placeholder: str, name: Name) -> None:
        self._by_text.setdefault(_identity(name.text), placeholder)
        if name.label in NAME_TYPES:
            words = _folded_words(name.text)
            self._names[placeholder] = name
            self._by_words[words].append(placeholder)
            for start in range(1, len(words)) if name.label == "PER" else ():
                self._by_ending[words[start:]].append(placeholder)


@lru_cache(2**14)
def _identity(text: str) -> str:
    """Returns a form of `text` that ignores its case, its spacing and how digits are grouped."""
    return canonical_number(text) or " ".join(map(lowered, text.replace("_", " ").split()))


def _folded_words(text: str) -> tuple[str, ...]:
    return tuple(map(folded, split_words(text)))


def _spaced(name: Name) -> Name:
    """Separates the words of a name such as `TranThiGiang`, so that it can be grouped."""
    if name.label == "PER" and name.text.isalpha() and len(split_words(name.text)) > 1:
        # In lower case it is the least tidy spelling, so any other is preferred as the fullest.
        return name._replace(text=" ".join(split_words(name.text)).lower())
    return name
