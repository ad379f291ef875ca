"""A text as words that are the same however it was tokenised, normalised or given its tones."""

import re
from itertools import chain

from vnner.text.normal import INVISIBLE, spelling

Phrase = tuple[str, ...]

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|[^\w\s]")
_INVISIBLE = str.maketrans("\u200b", " ", INVISIBLE.replace("\u200b", ""))


class Speller(dict[str, Phrase]):
    """Remembers the words of each run of characters between spaces, as most runs recur."""

    def phrase(self, text: str) -> Phrase:
        return tuple(chain.from_iterable(map(self.__getitem__, text.split())))

    def __missing__(self, run: str) -> Phrase:
        if run.isalnum():
            words: Phrase = (spelling(run),)
        else:
            words = tuple(map(spelling, _WORD.findall(run.translate(_INVISIBLE))))
        self[run] = words
        return words
