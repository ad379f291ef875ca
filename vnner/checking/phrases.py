"""Finds phrases that are labelled inconsistently."""

from collections import defaultdict
from collections.abc import Set
from itertools import compress, count, pairwise

from vnner.checking.result import Conflict, Use
from vnner.document import Document
from vnner.errors import Place
from vnner.text.normal import Phrase, Speller

_MAX_PHRASE_LENGTH = 8  # words
_GAP = " \0 "  # This replaces an entity, so that no phrase is found across one.


class PhraseUses:
    """Counts how often each entity's phrase has each label, or no label, anywhere in the data."""

    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        # This maps an entity's text and label to the places where it occurs.
        self._places: defaultdict[tuple[str, str], list[Place]] = defaultdict(list)
        # The words outside the entities are searched at the end, when every phrase is known.
        self._outside: list[tuple[Phrase, Place]] = []

    def add(self, document: Document, place: Place) -> int:
        """Adds a record whose entities cut no word, and returns its length in tokens or words."""
        text, position, outside, inside = document.text, 0, [], []
        for start, end, label, quote, _ in document.entities:
            self._places[quote, label].append(place)
            if end > position:
                outside.append(text[position:start])
                inside.append(quote if start >= position else text[position:end])
                position = end
        outside.append(text[position:])
        words = self._speller.phrase(_GAP.join(outside))
        self._outside.append((words, place))
        if document.tokens is not None:
            return len(document.tokens)
        # The words are counted here because normalising them twice would be slow.
        return len(words) - len(inside) + len(self._speller.phrase(" ".join(inside)))

    def conflicts(self) -> list[Conflict]:
        """Lists the conflicts. Those with the most exceptions to their usual label come first."""
        uses: defaultdict[Phrase, dict[str | None, Use]] = defaultdict(dict)
        written: dict[Phrase, str] = {}
        times: defaultdict[Phrase, int] = defaultdict(int)
        for (quote, label), places in self._places.items():
            phrase = self._speller.phrase(quote)
            written.setdefault(phrase, quote)
            _, before, first = uses[phrase].get(label) or (label, 0, places[0])
            uses[phrase][label] = Use(label, before + len(places), first)
            times[phrase] += len(places)
        sought = {
            each for each, n in times.items() if n > 1 and 0 < len(each) <= _MAX_PHRASE_LENGTH
        }
        for phrase, places in self._unlabelled(sought).items():
            # A phrase that often has no label is an ordinary word that is sometimes a name.
            if 2 * len(places) <= times[phrase]:
                uses[phrase][None] = Use(None, len(places), places[0])
        found = [
            Conflict(written[phrase], sorted(by_label.values(), key=lambda use: -use.times))
            for phrase, by_label in uses.items()
            if phrase and len(by_label) > 1
        ]
        return sorted(found, key=lambda conflict: -sum(use.times for use in conflict.uses[1:]))

    def _unlabelled(self, sought: Set[Phrase]) -> dict[Phrase, list[Place]]:
        """Finds where each phrase occurs outside all entities.

        Longer phrases are looked up by their first two words, since one alone is too common.
        """
        singles = {phrase[0] for phrase in sought if len(phrase) == 1}
        lengths: defaultdict[Phrase, set[int]] = defaultdict(set)
        for phrase in sought:
            lengths[phrase[:2]].add(len(phrase))
        openings = set(lengths)
        places: defaultdict[Phrase, list[Place]] = defaultdict(list)
        for words, place in self._outside:
            if not singles.isdisjoint(words):
                for word in filter(singles.__contains__, words):
                    places[word,].append(place)
            if not openings.isdisjoint(pairwise(words)):
                for start in compress(count(), map(openings.__contains__, pairwise(words))):
                    for length in lengths[words[start : start + 2]]:
                        phrase = words[start : start + length]
                        if len(phrase) == length and phrase in sought:
                            places[phrase].append(place)
        return places
