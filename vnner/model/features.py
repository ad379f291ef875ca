"""Defines the handcrafted features. Each maps a word to a value that gets an embedding.

Saved models name the features that they use, so a feature's meaning never changes: add a new one.
"""

from collections.abc import Callable

from vnner.text.normal import unaccented

_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)


def word(spelling: str) -> str:
    lower = spelling.lower()
    return lower if lower.isalpha() else lower.translate(_DIGITS_AS_ZERO)


def bare_word(spelling: str) -> str:
    return unaccented(word(spelling))


def capitals(spelling: str) -> str:
    if spelling.islower():
        return "lower"
    if spelling.isupper():
        return "initial" if len(spelling) == 1 else "upper"
    if spelling.istitle():
        return "title"
    if spelling.lower() == spelling:
        return "none"
    return "mixed" if spelling[0].isupper() else "inner"


def number(spelling: str) -> str:
    if spelling.isalpha():
        return "no"
    if spelling.isdigit():
        return f"{min(len(spelling), 5)} digits"
    return "some digits" if any(map(str.isdigit, spelling)) else "no"


def special(spelling: str) -> str:
    if spelling.isalnum():
        return "no"
    return "some" if any(map(str.isalnum, spelling)) else "all"


FEATURES: dict[str, Callable[[str], str]] = {
    feature.__name__: feature for feature in (word, bare_word, capitals, number, special)
}
# The features that name the word itself: their values are many, and new text brings unseen ones.
LEXICAL = ("word", "bare_word")
