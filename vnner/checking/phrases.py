"""Phrases that are labelled in different ways."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from vnner.checking.result import Conflict, Use
from vnner.document import Document
from vnner.errors import Place
from vnner.text.normal import spelling

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|[^\w\s]")
_LONGEST_SOUGHT = 8  # words

Phrase = tuple[str, ...]

_spelling = lru_cache(100_000)(spelling)


def words(text: str) -> Phrase:
    """The same for a text however it was tokenised, normalised or given its tone marks."""
    return tuple(map(_spelling, _WORD.findall(text)))


class Phrases:
    def __init__(self) -> None:
        self._labels: defaultdict[Phrase, Counter[str | None]] = defaultdict(Counter)
        self._firsts: dict[tuple[Phrase, str | None], Place] = {}
        self._written: dict[Phrase, str] = {}
        # The stretches between entities, to be searched once every phrase is known.
        self._outside: list[tuple[Phrase, Place]] = []

    def add(self, document: Document, place: Place) -> None:
        position = 0
        for entity in document.entities:
            phrase = words(entity.text)
            self._count(phrase, entity.label, place)
            self._written.setdefault(phrase, entity.text)
            self._outside.append((words(document.text[position : entity.start]), place))
            position = max(position, entity.end)
        self._outside.append((words(document.text[position:]), place))

    def conflicts(self) -> list[Conflict]:
        """Those with the most uses against their usual label come first."""
        self._count_unlabelled()
        found = []
        for phrase, labels in self._labels.items():
            # A phrase that mostly has no label is an ordinary word that is sometimes a name.
            if labels[None] * 3 > labels.total():
                del labels[None]
            if phrase and len(labels) > 1:
                uses = [
                    Use(label, n, self._firsts[phrase, label]) for label, n in labels.most_common()
                ]
                found.append(Conflict(self._written[phrase], uses))
        return sorted(found, key=lambda conflict: -sum(use.times for use in conflict.uses[1:]))

    def _count(self, phrase: Phrase, label: str | None, place: Place) -> None:
        self._labels[phrase][label] += 1
        self._firsts.setdefault((phrase, label), place)

    def _count_unlabelled(self) -> None:
        sought = {
            phrase
            for phrase, labels in self._labels.items()
            if labels.total() > 1 and 0 < len(phrase) <= _LONGEST_SOUGHT
        }
        lengths = defaultdict(set)
        for phrase in sought:
            lengths[phrase[0]].add(len(phrase))
        for stretch, place in self._outside:
            for start, word in enumerate(stretch):
                for length in lengths.get(word, ()):
                    phrase = stretch[start : start + length]
                    if len(phrase) == length and phrase in sought:
                        self._count(phrase, None, place)
        self._outside.clear()
