"""Finding a document's names again, wherever else they stand in it."""

from collections import Counter
from itertools import compress

import numpy as np

from vnner.masking.forms import LONG_NUMBER, Form, forms_of, letters_of
from vnner.masking.mentions import Joined, Mentions, in_joined_batches
from vnner.masking.passages import Mention
from vnner.masking.search import Search, Sought, Units
from vnner.text.normal import unaccented

# In a long document some common word is sure to be mistaken for a name once. So a word may stand
# there only so often for each time that it is taken for a name, or doubted.
_MOST_PER_FIND, _MOST_PER_DOUBT = 20, 4
# And only so often in lower case, before its capital at the start of a sentence means nothing.
_MOST_IN_LOWER_CASE = 4
_NAME, _MAY_BE_WORD, _OTHER_WORD = range(3)  # the standings of a match


class Repeats:
    """The names of several documents, and as `mentions` where they stand."""

    def __init__(self, passages: Joined, found: Mentions) -> None:
        """`found` has the mentions that the tagger gave."""
        self._numbers: dict[tuple[int, str], str] = {}  # to their labels
        self._accented: dict[tuple[int, str], str] = {}  # from the letters without accents
        # Of equal forms the last counts: the surest, the least demanding, the first found.
        sought = self._forms(passages, found)[::-1]
        sought.sort(key=lambda each: 2 * each.sure - each.form.needs_capital)
        self.mentions = _matches(passages, sought).followed_by(self._long_numbers(passages))

    def name_of(self, document: int, text: str) -> str:
        """What mentions must share to get one placeholder."""
        letters = letters_of(text)
        return self._accented.get((document, letters), letters)

    def _forms(self, passages: Joined, found: Mentions) -> list[Sought]:
        forms: dict[tuple[int, Form], Sought] = {}
        documents = passages.documents[passages.owners(found.starts)]
        texts = passages.cut(found.starts, found.ends)
        names = Counter(zip(documents.data, texts, found.labels, found.sure.tolist(), strict=True))
        for (document, text, label, sure), count in names.items():
            # A doubt about a word in lower case is too weak to hide it everywhere.
            for form in forms_of(text, label) if sure or not text.islower() else ():
                new = Sought(form, document, label, sure, count)
                if (known := forms.setdefault((document, form), new)) is not new:
                    known.times_found += count
                    known.sure |= sure
                elif form.letters.isdigit() and LONG_NUMBER.fullmatch(form.letters):
                    self._numbers.setdefault((document, form.letters), label)
                elif form.any_accents and not form.letters.isascii():
                    self._accented.setdefault((document, unaccented(form.letters)), form.letters)
        return list(forms.values())

    def _long_numbers(self, passages: Joined) -> Mentions:
        numbered = np.isin(passages.documents, [document for document, _ in self._numbers])
        places = zip(passages.documents, passages.edges[:-1], passages.edges[1:] - 1, strict=True)
        numbers = [
            Mention(*number.span(), label)
            for document, start, end in compress(places, numbered)
            for number in LONG_NUMBER.finditer(passages.text, start, end)
            if (label := self._numbers.get((document, letters_of(number[0]))))
        ]
        return Mentions.of([numbers], passages.edges[:1])


def _matches(passages: Joined, sought: list[Sought]) -> Mentions:
    """Those that may be words come last."""
    sure = np.array([each.sure for each in sought], bool)
    needs_capital = np.array([each.form.needs_capital for each in sought], bool)
    times_lower = np.zeros(len(sought), np.int64)
    search, parts, offset = Search(sought), [], 0
    for batch in in_joined_batches(passages.parts):
        matches = search(units := Units(batch))
        starts_lower = np.strings.islower(units.initials[matches[:, 0]])
        lacks_capital = needs_capital[matches[:, 2]] & starts_lower
        np.add.at(times_lower, matches[lacks_capital, 2], 1)
        first, stop, entries = matches[~lacks_capital].T
        starts, ends = units.starts[first], units.ends[stop - 1]
        standings = np.full(len(entries), _NAME, np.int8)
        unclear = ~(sure[entries] & np.strings.isupper(units.initials[first]))
        texts = batch.cut(starts[unclear], ends[unclear])
        standings[unclear] = list(map(_standing, texts, [sought[n] for n in entries[unclear].data]))
        is_firm = sure[entries] & units.in_mid_sentence(first)
        parts.append((starts + offset, ends + offset, entries.copy(), standings, is_firm))
        offset += batch.edges[-1]
    starts, ends, entries, standings, is_firm = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()

    times_found = np.array([each.times_found for each in sought], np.int64)
    times_seen = np.bincount(entries[standings == _MAY_BE_WORD], minlength=len(sought))
    is_rare = times_seen <= np.where(sure, _MOST_PER_FIND, _MOST_PER_DOUBT) * times_found
    is_common_word = times_lower > _MOST_IN_LOWER_CASE * times_found
    standings[is_common_word[entries] & ~is_firm] = _OTHER_WORD
    standings[(standings == _MAY_BE_WORD) & ~is_rare[entries]] = _OTHER_WORD
    kept = np.concatenate([np.flatnonzero(standings == each) for each in (_NAME, _MAY_BE_WORD)])
    labels = np.array([each.label for each in sought], object)
    return Mentions(starts[kept], ends[kept], labels[entries[kept]], sure[entries[kept]])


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
