"""Finding a document's names again, wherever else they stand in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.masking.forms import LONG_NUMBER, Form, forms_of, letters_of
from vnner.masking.mentions import Joined, Mentions
from vnner.masking.passages import Mention
from vnner.masking.search import Search, Sought, Units
from vnner.text.normal import unaccented
from vnner.text.units import Flags, Offsets

# In a long document some common word is sure to be mistaken for a name once. So a word may stand
# there only so often for each time that it is taken for a name, or doubted.
_MOST_PER_FIND, _MOST_PER_DOUBT = 20, 4
# And only so often in lower case, before its capital at the start of a sentence means nothing.
_MOST_IN_LOWER_CASE = 4
_NAME, _MAY_BE_WORD, _OTHER_WORD = range(3)  # the standings of a match


class _Matches(NamedTuple):
    starts: Offsets
    ends: Offsets
    entries: Offsets  # positions in the sought
    standings: NDArray[np.int8]
    mid_sentence: Flags


class Repeats:
    """The names of several documents."""

    def __init__(self, batches: Sequence[tuple[Joined, Mentions]]) -> None:
        """`batches` has the documents' passages, with the mentions that the tagger gave."""
        self._batches = [passages for passages, _ in batches]
        self._numbers: dict[int, dict[str, str]] = {}  # for each document, to their labels
        self._accented: dict[tuple[int, str], str] = {}  # from the letters without accents
        # Of equal forms the last counts: the surest, the least demanding, the first found.
        self._sought = self._forms(batches)[::-1]
        self._sought.sort(key=lambda each: 2 * each.sure - each.form.needs_capital)
        self._search = Search(self._sought)
        self._sure = np.array([each.sure for each in self._sought], bool)
        self._needs_capital = np.array([each.form.needs_capital for each in self._sought], bool)

    def name_of(self, document: int, text: str) -> str:
        """What mentions must share to get one placeholder."""
        letters = letters_of(text)
        return self._accented.get((document, letters), letters)

    def find(self) -> Iterator[Mentions]:
        """For each batch, where the names of its documents stand in it."""
        times_seen, times_lower = np.zeros((2, len(self._sought)), np.int64)
        all_matches = [self._matches(each, times_seen, times_lower) for each in self._batches]
        times_found = np.array([each.times_found for each in self._sought], np.int64)
        is_rare = times_seen <= np.where(self._sure, _MOST_PER_FIND, _MOST_PER_DOUBT) * times_found
        is_common_word = times_lower > _MOST_IN_LOWER_CASE * times_found
        labels = np.array([each.label for each in self._sought], object)
        for passages, own in zip(self._batches, all_matches, strict=True):
            matches = Mentions(own.starts, own.ends, labels[own.entries], self._sure[own.entries])
            stands_out = ~is_common_word[own.entries] | (matches.sure & own.mid_sentence)
            names = matches.take(stands_out & (own.standings == _NAME))
            is_rare_word = (own.standings == _MAY_BE_WORD) & is_rare[own.entries]
            words = matches.take(stands_out & is_rare_word)
            yield names.followed_by(words, self._numbers_in(passages))

    def _matches(self, passages: Joined, times_seen: Offsets, times_lower: Offsets) -> _Matches:
        """Counts each form where it may be a word, and where it lacks a capital that it needs."""
        matches = self._search(units := Units(passages))
        starts_lower = np.strings.islower(units.initials[matches[:, 0]])
        lacks_capital = self._needs_capital[matches[:, 2]] & starts_lower
        first, stop, entries = matches[~lacks_capital].T
        starts, ends = units.starts[first], units.ends[stop - 1]
        standings = np.full(len(entries), _NAME, np.int8)
        unclear = ~(self._sure[entries] & np.strings.isupper(units.initials[first]))
        sought = map(self._sought.__getitem__, entries[unclear].data)
        texts = passages.cut(starts[unclear], ends[unclear])
        standings[unclear] = list(map(_standing, texts, sought))
        np.add.at(times_seen, entries[standings == _MAY_BE_WORD], 1)
        np.add.at(times_lower, matches[lacks_capital, 2], 1)
        return _Matches(starts, ends, entries.copy(), standings, units.in_mid_sentence(first))

    def _forms(self, batches: Iterable[tuple[Joined, Mentions]]) -> list[Sought]:
        names: Counter[tuple[int, str, str, bool]] = Counter()
        for passages, (starts, ends, labels, are_sure) in batches:
            documents, texts = passages.documents_at(starts), passages.cut(starts, ends)
            names.update(zip(documents.data, texts, labels, are_sure.tolist(), strict=True))
        forms: dict[tuple[int, Form], Sought] = {}
        for (document, text, label, sure), count in names.items():
            # A doubt about a word in lower case is too weak to hide it everywhere.
            for form in forms_of(text, label) if sure or not text.islower() else ():
                new = Sought(form, document, label, sure, count)
                if (known := forms.setdefault((document, form), new)) is not new:
                    known.times_found += count
                    known.sure |= sure
                elif form.letters.isdigit() and LONG_NUMBER.fullmatch(form.letters):
                    self._numbers.setdefault(document, {}).setdefault(form.letters, label)
                elif form.any_accents and not form.letters.isascii():
                    self._accented.setdefault((document, unaccented(form.letters)), form.letters)
        return list(forms.values())

    def _numbers_in(self, passages: Joined) -> Mentions:
        extents = pairwise(passages.edges.data)
        numbers = [
            Mention(*number.span(), label)
            for document, (start, stop) in zip(passages.documents.data, extents, strict=True)
            if (labels := self._numbers.get(document))
            for number in LONG_NUMBER.finditer(passages.text, start, stop - 1)
            if (label := labels.get(letters_of(number[0])))
        ]
        return Mentions.of([numbers], passages.edges[:1])


def _standing(text: str, sought: Sought) -> int:
    if text.islower():
        if not _fits_in_lower_case(text, sought):
            return _OTHER_WORD
    elif sought.sure:
        return _NAME
    return _MAY_BE_WORD if len(text.split()) < 3 and letters_of(text).isalpha() else _NAME


def _fits_in_lower_case(text: str, sought: Sought) -> bool:
    """`Văn An` may be typed `van an`, and `Van An` may be `văn an`. But `vạn ẩn` is neither."""
    form = sought.form
    if not sought.sure:
        return False
    return text.isascii() or form.letters.isascii() or letters_of(text) == form.letters
