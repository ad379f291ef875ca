"""Finding a document's names again, wherever else they stand in it."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np

from vnner.masking.forms import LONG_NUMBER, Form, forms_of, letters_of
from vnner.masking.mentions import Flags, Joined, Mentions, in_joined_batches
from vnner.masking.passages import Mention
from vnner.model.keys import Keys
from vnner.model.rules import PREFIX, Rules
from vnner.rules.keys import UnitKeys, prefix_keys, unit_keys
from vnner.text.normal import unaccented
from vnner.text.units import Offsets, code_points, unit_offsets

_SALT = np.uint64(0x9E3779B97F4A7C15)
# How often a word may stand in a document for each time that it is taken for a name, or doubted.
_MOST_PER_FIND, _MOST_PER_DOUBT = 20, 4
_NAME, _MAY_BE_WORD, _OTHER_WORD = range(3)  # the standings of a match
_unaccented_keys = UnitKeys(lambda word: unaccented(word.casefold()))


@dataclass(slots=True, eq=False)
class _Sought:
    """One form of a name, in one document."""

    form: Form
    document: int
    label: str
    sure: bool
    times_found: int


class Repeats:
    """The names of several documents."""

    def __init__(self, passages: Joined, found: Mentions) -> None:
        """`found` has the mentions that the tagger gave."""
        self._passages = passages
        self._numbers: dict[tuple[int, str], str] = {}  # to their labels
        self._accented: dict[tuple[int, str], str] = {}  # from the letters without accents
        # A table keeps the last of equal forms: the surest, the least demanding, the first found.
        latest_first = self._forms(found)[::-1]
        self._sought = sorted(latest_first, key=lambda s: 2 * s.sure - s.form.needs_capital)
        self._tables = [_Table(self._sought, any_accents) for any_accents in (False, True)]

    def name_of(self, document: int, text: str) -> str:
        """What mentions must share to get one placeholder."""
        letters = letters_of(text)
        return self._accented.get((document, letters), letters)

    def find(self) -> Mentions:
        """Where the names of each document stand in it."""
        sought = self._sought
        sure = np.array([each.sure for each in sought], bool)
        starts, ends, entries, standings = self._matches(sure)
        # In a long document some common word is sure to be mistaken for a name once.
        times_seen = np.bincount(entries[standings == _MAY_BE_WORD], minlength=len(sought))
        times_found = np.array([each.times_found for each in sought], np.int64)
        is_rare = times_seen <= np.where(sure, _MOST_PER_FIND, _MOST_PER_DOUBT) * times_found
        labels = np.array([each.label for each in sought], object)
        matches = Mentions(starts, ends, labels[entries], sure[entries])
        words = matches.take((standings == _MAY_BE_WORD) & is_rare[entries])
        return matches.take(standings == _NAME).followed_by(words, self._long_numbers())

    def _forms(self, found: Mentions) -> list[_Sought]:
        passages, forms = self._passages, dict[tuple[int, Form], _Sought]()
        documents = passages.documents[passages.owners(found.starts)]
        texts = passages.cut(found.starts, found.ends)
        names = Counter(zip(documents.data, texts, found.labels, found.sure.tolist(), strict=True))
        for (document, text, label, sure), count in names.items():
            # A doubt about a word in lower case is too weak to hide it everywhere.
            for form in forms_of(text, label) if sure or not text.islower() else ():
                new = _Sought(form, document, label, sure, count)
                if (known := forms.setdefault((document, form), new)) is not new:
                    known.times_found += count
                    known.sure |= sure
                elif form.letters.isdigit() and LONG_NUMBER.fullmatch(form.letters):
                    self._numbers.setdefault((document, form.letters), label)
                elif form.any_accents and not form.letters.isascii():
                    self._accented.setdefault((document, unaccented(form.letters)), form.letters)
        return list(forms.values())

    def _matches(self, sure: Flags) -> Offsets:
        """[(start, end, position in the sought, standing), matches]."""
        parts = [np.empty((4, 0), np.int64)]
        offset = 0
        for batch in in_joined_batches(self._passages.parts if self._sought else ()):
            units = _Units(batch)
            first, stop, entries = np.concatenate([table.find(units) for table in self._tables]).T
            starts, ends = units.starts[first], units.ends[stop - 1]
            standings = np.full(len(entries), _NAME)
            unclear = ~(sure[entries] & np.strings.isupper(units.initials[first]))
            texts = batch.cut(starts[unclear], ends[unclear])
            sought = map(self._sought.__getitem__, entries[unclear].data)
            standings[unclear] = list(map(_standing, texts, sought))
            rows = np.array([starts + offset, ends + offset, entries, standings])
            parts.append(rows[:, standings != _OTHER_WORD])
            offset += batch.edges[-1]
        return np.concatenate(parts, axis=1)

    def _long_numbers(self) -> Mentions:
        passages = self._passages
        numbered = np.isin(passages.documents, [document for document, _ in self._numbers])
        places = zip(passages.documents, passages.edges[:-1], passages.edges[1:] - 1, strict=True)
        numbers = [
            Mention(*number.span(), label)
            for document, start, end in compress(places, numbered)
            for number in LONG_NUMBER.finditer(passages.text, start, end)
            if (label := self._numbers.get((document, letters_of(number[0]))))
        ]
        return Mentions.of([numbers], passages.edges[:1])


def _standing(text: str, sought: _Sought) -> int:
    if text.islower():
        if not _fits_in_lower_case(text, sought):
            return _OTHER_WORD
    elif sought.sure:
        return _NAME
    return _MAY_BE_WORD if len(text.split()) < 3 and letters_of(text).isalpha() else _NAME


def _fits_in_lower_case(text: str, sought: _Sought) -> bool:
    """`Văn An` may be typed `van an`, and `Van An` may be `văn an`. But `vạn ẩn` is neither."""
    form = sought.form
    if not sought.sure:
        return False
    return text.isascii() or form.letters.isascii() or letters_of(text) == form.letters


class _Units:
    def __init__(self, texts: Joined) -> None:
        self._text = texts.text
        self.starts, self.ends = unit_offsets(texts.text)
        self.bounds = self.starts.searchsorted(texts.edges)
        self.initials = code_points(texts.text)[self.starts].view("<U1")
        self._salts = (texts.documents.view(np.uint64) * _SALT).repeat(np.diff(self.bounds))

    def keys(self, keys_of: UnitKeys) -> Keys:
        """Each holds in its own document alone."""
        return keys_of(self._text, self.starts, self.ends) + self._salts


class _Table:
    """The forms that take `any_accents`, or the others, keyed by their documents and units."""

    def __init__(self, sought: list[_Sought], any_accents: bool) -> None:
        self._keys_of = _unaccented_keys if any_accents else unit_keys
        self._needs_capital = np.array([each.form.needs_capital for each in sought], bool)
        is_own = [each.form.any_accents == any_accents for each in sought]
        own = compress(sought, is_own)
        keys, counts = [np.empty(0, np.uint64)], [np.empty(0, np.int64)]
        for batch in in_joined_batches((each.form.text, each.document) for each in own):
            units = _Units(batch)
            keys.append(prefix_keys(units.keys(self._keys_of), units.bounds))
            counts.append(np.diff(units.bounds))
        lengths = np.concatenate(counts)
        entries = np.full(lengths.sum(), PREFIX, np.int32)
        entries[lengths.cumsum()[lengths > 0] - 1] = np.flatnonzero(is_own)[lengths > 0]
        self._phrases = Rules.of(np.concatenate(keys), entries, (), ())

    def find(self, units: _Units) -> Offsets:
        """[matches, (first unit, stop unit, position in the sought)]."""
        matches = self._phrases.match_phrases(units.keys(self._keys_of), units.bounds)
        starts_lower = np.strings.islower(units.initials[matches[:, 0]])
        return matches[~(self._needs_capital[matches[:, 2]] & starts_lower)]
