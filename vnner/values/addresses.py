"""Reads the address that ends a text, from the province leftwards.

Each reading is a chain of units that lie inside one another, and the best score wins.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

import regex

from vnner.values.unit_names import Fit, Match, find_units, is_province_name, is_real_words
from vnner.values.units import PROVINCE, WARD, AdminUnit

_LONGEST_LEVEL = 8  # words
_LONGEST_GAP = 5  # words between two levels, such as a street or a garbled level
_GAP_PENALTY = 0.2  # for each character

# A change of case or a digit starts a word too, since spaces may be missing: TPHàNội, Q1.
_WORD = regex.compile(
    r"\d+|\p{Lu}?\p{M}*\p{Ll}(?:(?!tỉnh|huyện|quận)[\p{Ll}\p{M}])*|(?:\p{Lu}\p{M}*+(?!\p{Ll}))+"
)
_BREAK = re.compile(r"[,;|()]|(?<=\w\w\w)\.\s|(?<=\d) \d")  # No name runs across one.
# A street, a hamlet, an estate, a river or a person often has the name of a unit.
_NOT_A_UNIT_AFTER = re.compile(
    r"\b(?:(?:tỉnh|quận|huyện|phường|xã|trấn|[pqx]\.|thôn|ấp|sông|cầu|chợ|núi|kcn|kdc|cư|nghiệp"
    r"|anh|chị|ông|bà)\s*"
    r"|(?:đường|duong|(?<!thành )(?<!khu )phố|ngõ|hẻm|(?<![^\d/,\s] )\d[\w/]*) (?:[^\W\d]+ )?)$",
    re.IGNORECASE,
)


class Level(NamedTuple):
    """A level is one administrative unit of an address, at `text[start:end]`."""

    start: int
    end: int
    match: Match

    @property
    def unit(self) -> AdminUnit:
        return self.match.unit


class _Word(NamedTuple):
    start: int
    end: int
    longest: int  # the first word of the longest level that could end with this one


@lru_cache(2**14)
def parse_address(text: str, allows_typos: bool = True) -> list[Level]:
    """Returns the levels of the address that ends `text`, from the largest unit to the smallest.

    A level that fits several units equally well is left out, with those below it.
    """
    exact = parse_address(text, False) if allows_typos else []
    if exact and _is_complete(exact):
        return exact
    chains = [c for c in _chains(text, _words(text), [], allows_typos) if _is_address(c, text)]
    if len(chains) < 2:
        return chains[0] if chains else []
    scores = list(map(_score, chains))
    highest = max(scores)
    top = [chain for chain, score in zip(chains, scores, strict=True) if score == highest]
    best = max(top, key=_recency)
    if len(best) == 1 and best[0].unit.level == WARD:
        # With no province beside it, nothing says whether a ward is an old one or a new one.
        return best if len({chain[-1].unit.current for chain in top}) == 1 else []
    rivals = [{level.unit for level in chain} for chain in top if _recency(chain) == _recency(best)]
    return list(takewhile(lambda level: all(level.unit in units for units in rivals), best))


def _words(text: str) -> list[_Word]:
    words: list[_Word] = []
    part = 0
    for word in _WORD.finditer(text):
        start, end = word.span()
        if words and _BREAK.search(text, words[-1].end, start + 1):
            part = len(words)
        words.append(_Word(start, end, max(part, len(words) + 1 - _LONGEST_LEVEL)))
    return words


def _is_complete(chain: list[Level]) -> bool:
    """Returns whether a chain leaves no room for a further, mistyped level."""
    has_gap = any(a.start - b.end > len(" - ") for a, b in pairwise(chain))
    return chain[-1].match.has_kind and (len(chain) == 3 or (chain[-1].start == 0 and not has_gap))


def _score(chain: list[Level]) -> float:
    gaps = chain[0].end - chain[-1].start - sum(level.end - level.start for level in chain)
    return round(sum(level.match.score for level in chain) - _GAP_PENALTY * gaps, 3)


def _recency(chain: list[Level]) -> int:
    return sum(level.unit.era for level in chain)


def _chains(
    text: str, words: list[_Word], chain: list[Level], allows_typos: bool
) -> Iterator[list[Level]]:
    """Yields every way to continue `chain` with smaller units, in the `words` before it."""
    parent = chain[-1].unit if chain else None
    for gap in range(min(_LONGEST_GAP + 1 if parent else 1, len(words))):
        stop = len(words) - gap
        _, end, longest = words[stop - 1]
        for typos in (False, True) if allows_typos and gap <= 2 else (False,):
            for first in range(longest, stop):
                start, is_settled = words[first].start, False
                for match in find_units(text[start:end], parent, typos):
                    if gap and not match.has_kind and _name_goes_on(text, end):
                        continue
                    longer = [*chain, Level(start, end, match)]
                    yield longer
                    if first and match.unit.children:
                        yield from _chains(text, words[:first], longer, allows_typos)
                    if match.fit == Fit.EXACT and _starts_part(text, start):
                        is_settled |= bool(parent) or _is_address(longer, text)
                # A well-written level leaves no need to look for a shorter or a mistyped one.
                if is_settled:
                    return


def _name_goes_on(text: str, end: int) -> bool:
    """Returns whether a real word follows directly, as Hưng does in Phú Mỹ Hưng."""
    following = re.match(r" (\w{3,})", text[end:])
    return bool(following and is_real_words(following[1]))


def _starts_part(text: str, start: int) -> bool:
    return not text[:start].rstrip()[-1:].isalnum()


def _is_address(chain: list[Level], text: str) -> bool:
    """Returns whether a chain is an address, and not ordinary words that resemble units."""
    start, _, (unit, _, has_kind, fit) = chain[-1]
    if len(chain) == 1:
        least = Fit.MISTYPED if has_kind and unit.level != WARD else Fit.EXACT
        if fit < least or (unit.level == WARD and not has_kind):
            return False
    elif len(chain) == 2 and not any(
        match.fit >= Fit.MISTYPED and (match.has_kind or match.unit.level != WARD)
        for _, _, match in chain
    ):
        return False
    if has_kind:
        return True
    # The smallest unit has only its name to go by, and that may be the end of some other name.
    if _NOT_A_UNIT_AFTER.search(text, max(0, start - 24), start):
        return False
    if len(chain) == 2 and unit.level == WARD and chain[0].unit.level == PROVINCE:
        # `Long An, Đồng Nai` is a list of provinces, although Đồng Nai has a ward Long An.
        return fit >= Fit.MISTYPED and not is_province_name(unit.key)
    return fit >= Fit.MISTYPED or (len(chain) == 3 and _starts_part(text, start))
