"""Replaces the names and contacts of private people with invented ones before any training."""

import random
import re

from recipe.names import SURNAMES, Names
from vnner.text.normal import unaccented

_EMAIL = re.compile(r"[\w.+-]+(?=@\w)")
_LONG_NUMBER = re.compile(r"(?<=[0+(])(?:[ .)-]{0,2}\d){7,}")
_CAPITAL = "[" + "".join(filter(str.isupper, map(chr, range(0x41, 0x1F00)))) + "]"
_NAME = rf"{_CAPITAL}\w*(?: {_CAPITAL}\w*){{0,3}}"
_ADDRESSED = re.compile(rf"\b((?i:anh|chị|em|cô|chú|bạn|gặp|a|c|e|mr|ms|mrs)\.? )({_NAME})")
_FULL_NAME = re.compile(rf"\b({_NAME})")


class Pseudonyms:
    """Pseudonymises unlabelled text by patterns, and labelled mentions by their types."""

    def __init__(self, names: Names, rng: random.Random) -> None:
        self._names, self._rng = names, rng

    def __call__(self, text: str, *, streets: bool) -> str:
        """Pseudonymises unlabelled text.

        With `streets`, a full name with no title before it is kept, as it likely names a street.
        """
        text = _EMAIL.sub(lambda _: f"user{self._rng.randrange(1000)}", text)
        text = _LONG_NUMBER.sub(lambda number: re.sub(r"\d", self._digit, number[0]), text)
        text = _ADDRESSED.sub(lambda found: found[1] + self._person(found[2]), text)
        return text if streets else _FULL_NAME.sub(self._full_name, text)

    def for_mention(self, text: str, label: str | None) -> str:
        """Pseudonymises one labelled mention. Types that are not personal are left as they are."""
        if label == "PER":
            return self._names.replace_syllables(text)
        if label == "EMAIL":
            return _EMAIL.sub(lambda _: self._account(), text)
        if label in ("PHONE", "ID"):
            return text[:2] + re.sub(r"\d", self._digit, text[2:])
        return text

    def _account(self) -> str:
        name = self._rng.choice(["", "", ".", "_"]).join(self._names.invented(2).split())
        return unaccented(name).lower() + self._rng.choice(["", str(self._rng.randrange(99))])

    def _digit(self, _: re.Match[str]) -> str:
        return str(self._rng.randrange(10))

    def _person(self, name: str) -> str:
        return self._names.invented(len(name.split()))

    def _full_name(self, found: re.Match[str]) -> str:
        words = found[0].split()
        if len(words) == 1 or SURNAMES.isdisjoint(words) or self._names.is_place(found[0]):
            return found[0]
        return self._person(found[0])
