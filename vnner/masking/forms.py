"""The spellings in which a name may come again."""

import re
from functools import lru_cache
from typing import NamedTuple

from vnner.text.normal import spelling, unaccented

# A phone's, a card's or an account's, however its digits are grouped.
LONG_NUMBER = re.compile(r"[0-9](?:[ .-]?[0-9]){8,}")

_SHORTEST_NUMBER = 5  # digits; a house's 45 is no reason to hide 45 minutes
_SHORTEST_JOINED = 7  # letters; `Lo An` is no reason to hide `loan`


class Form(NamedTuple):
    text: str
    letters: str
    # Alone and in lower case, most Vietnamese names are ordinary words.
    needs_capital: bool = False
    any_accents: bool = False


@lru_cache(2**16)
def letters_of(text: str) -> str:
    """The same whatever the case, spacing, Unicode form or place of the tone marks."""
    letters = "".join(map(_letters_of_word, _words(text)))
    if letters[-1:].isdigit() and LONG_NUMBER.fullmatch(letters.removeprefix("+")):
        return re.sub("^84", "0", re.sub(r"\D", "", letters))
    return letters


@lru_cache(2**14)
def forms_of(text: str, label: str) -> tuple[Form, ...]:
    """The first is `text` itself. A short number has none."""
    letters, words = letters_of(text), _words(text)
    if len(words) < 2:
        if letters.isdigit() and len(letters) < _SHORTEST_NUMBER:
            return ()
        return _one_word(text, letters.isalpha() and not text.islower())
    forms = [Form(text, letters, any_accents=True)]
    if letters.isalpha() and len(letters) >= _SHORTEST_JOINED:
        forms.append(Form("".join(words), letters, any_accents=True))
    if label == "PER" and words[-1][0].isupper():
        forms += _one_word(words[-1], needs_capital=True)
    return tuple(forms)


def _words(text: str) -> list[str]:
    return text.replace("_", " ").split()


@lru_cache(2**15)
def _letters_of_word(word: str) -> str:
    return spelling(word).casefold()


@lru_cache(2**12)
def _one_word(word: str, needs_capital: bool) -> tuple[Form, ...]:
    """With other accents it is another word: Hằng may be typed Hang, but not Hàng."""
    own, bare = Form(word, letters_of(word), needs_capital), unaccented(word)
    return (own,) if bare == word else (own, Form(bare, letters_of(bare), needs_capital=True))
