r"""Generates labelled records from the grammar in `written/templates/`.

These cover the mechanical parts of genres whose real text is private: accounts, codes, times,
receipt layouts and mistyped addresses. A rule is a line `name:` and then one alternative on each
line, up to a blank line. A file's first rule has the file's name and gives a whole record.

    {name}                   One of that rule's alternatives, or a name from `Names.slots`.
    {a|b|}                   One of these, where the last is empty.
    {1..28}, {01..28}        A number in that range. The second is padded with zeros.
    {upper:text}             Also `lower`, `bare` (without accents) and `typo`.
    [PER text]               An entity of that type.
    #, §                     A digit, and a capital letter.
    \n, \#, ¦                A line break, a # and a |.
"""

import random
import re
import string
from collections.abc import Callable
from functools import partial

from recipe.general.noise import mistype
from recipe.names import Names
from recipe.records import HERE, LABELS, Record
from vnner.text.normal import unaccented

_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_RANGE = re.compile(r"(\d+)\.\.(\d+)")
_PLACEHOLDER = re.compile(r"\\n|\\#|[#§]")
_CHARACTERS = {"#": string.digits, "§": string.ascii_uppercase, r"\n": "\n", r"\#": "#"}
_ENTITY = re.compile(rf"\[({'|'.join(LABELS)}) ([^][]+)\]", re.IGNORECASE)


class Templates:
    """Generates records of the genres in `written/templates/`."""

    def __init__(self, names: Names, rng: random.Random) -> None:
        self._rng, self._rules = rng, names.slots()
        for file in sorted((HERE / "written" / "templates").glob("*.txt")):
            _comment, *rules = file.read_text("utf-8").strip().split("\n\n")
            for name, *alternatives in map(str.splitlines, rules):
                self._rules[name.removesuffix(":")] = partial(rng.choice, alternatives)
        self._filters: dict[str, Callable[[str], str]] = {
            "upper": str.upper,
            "lower": str.lower,
            "bare": unaccented,
            "typo": partial(mistype, rng=rng),
        }

    def generate(self, genre: str) -> Record:
        before, *rest = _ENTITY.split(self._expand(f"{{{genre}}}").replace("¦", "|"))
        text, spans = before, []
        for label, mention, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            spans.append([len(text), len(text) + len(mention), label.upper()])
            text += mention + after
        return {"text": text, "label": spans}

    def _expand(self, template: str) -> str:
        template = _PLACEHOLDER.sub(self._character, template)
        while "{" in template:
            template = _INNERMOST_BRACES.sub(lambda found: self._evaluate(found[1]), template)
        return template

    def _evaluate(self, expression: str) -> str:
        name, _, argument = expression.partition(":")
        if name in self._filters:
            return self._filters[name](argument)
        if limits := _RANGE.fullmatch(expression):
            return str(self._rng.randint(int(limits[1]), int(limits[2]))).zfill(len(limits[1]))
        if "|" in expression:
            return self._rng.choice(expression.split("|"))
        return self._expand(self._rules[expression]())

    def _character(self, found: re.Match[str]) -> str:
        return self._rng.choice(_CHARACTERS[found[0]])
