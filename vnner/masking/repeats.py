"""Finding a document's names again, wherever else they stand in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vnner.masking.forms import LONG_NUMBER, Form, forms_of, letters_of
from vnner.masking.passages import Mention, Passage, in_batches
from vnner.model.keys import Keys
from vnner.model.rules import PREFIX, Rules
from vnner.rules.keys import UnitKeys, prefix_keys, unit_keys
from vnner.text.normal import unaccented
from vnner.text.units import Offsets, code_points, unit_offsets

_SALT = np.uint64(0x9E3779B97F4A7C15)
# How often a word may stand in a document for each time that it is taken for a name, or doubted.
_MOST_PER_FIND, _MOST_PER_DOUBT = 20, 4
_unaccented_keys = UnitKeys(lambda word: unaccented(word.casefold()))


@dataclass(slots=True, eq=False)
class _Sought:
    """One form of a name, in one document."""

    form: Form
    document: int
    label: str
    sure: bool
    times_found: int = 1


class Repeats:
    """The names of several documents."""

    def __init__(self, found: Iterable[tuple[int, Mention]]) -> None:
        """`found` has each mention that the tagger gave, after its document's number."""
        self._sought: dict[tuple[int, Form], _Sought] = {}
        self._numbers: dict[tuple[int, str], str] = {}  # to their labels
        self._accented: dict[tuple[int, str], str] = {}  # from the letters without accents
        for document, (_, _, label, text, sure) in found:
            # A doubt about a word in lower case is too weak to hide it everywhere.
            if sure or not text.islower():
                for form in forms_of(text, label):
                    self._add(form, document, label, sure)
        # A table keeps the last of equal forms: the surest, the least demanding, the first found.
        latest_first = list(self._sought.values())[::-1]
        ranked = sorted(latest_first, key=lambda each: (each.sure, not each.form.needs_capital))
        self._tables = (
            _Table([each for each in ranked if not each.form.any_accents], unit_keys),
            _Table([each for each in ranked if each.form.any_accents], _unaccented_keys),
        )

    def name_of(self, document: int, text: str) -> str:
        """What mentions must share to get one placeholder."""
        letters = letters_of(text)
        return self._accented.get((document, letters), letters)

    def find(self, passages: Sequence[Passage]) -> list[list[Mention]]:
        """For each passage, where the names of its document stand in it."""
        mentions: list[list[Mention]] = [[] for _ in passages]
        may_be_words: list[tuple[int, Mention, _Sought]] = []
        for at, mention, sought in self._matches(passages):
            if _may_be_word(mention):
                may_be_words.append((at, mention, sought))
            else:
                mentions[at].append(mention)
        # In a long document some common word is sure to be mistaken for a name once.
        times_seen = Counter(sought for _, _, sought in may_be_words)
        for at, mention, sought in may_be_words:
            most = _MOST_PER_FIND if sought.sure else _MOST_PER_DOUBT
            if times_seen[sought] <= most * sought.times_found:
                mentions[at].append(mention)
        numbered = {document for document, _ in self._numbers}
        for passage, own in zip(passages, mentions, strict=True):
            if passage.document in numbered:
                own += self._numbers_in(passage)
        return mentions

    def _matches(self, passages: Sequence[Passage]) -> Iterator[tuple[int, Mention, _Sought]]:
        first = 0
        for batch in in_batches(passages, lambda passage: passage.text):
            units = _Units([each.text for each in batch], [each.document for each in batch])
            for table in self._tables:
                for at, start, end, sought in table.find(units):
                    text = batch[at].text[start:end]
                    if not text.islower() or _fits_in_lower_case(text, sought):
                        yield (
                            first + at,
                            Mention(start, end, sought.label, text, sought.sure),
                            sought,
                        )
            first += len(batch)

    def _add(self, form: Form, document: int, label: str, sure: bool) -> None:
        if sought := self._sought.get((document, form)):
            sought.times_found += 1
            sought.sure |= sure
            return
        self._sought[document, form] = _Sought(form, document, label, sure)
        if LONG_NUMBER.fullmatch(form.letters):
            self._numbers.setdefault((document, form.letters), label)
        elif form.any_accents and not form.letters.isascii():
            self._accented.setdefault((document, unaccented(form.letters)), form.letters)

    def _numbers_in(self, passage: Passage) -> Iterator[Mention]:
        for number in LONG_NUMBER.finditer(passage.text):
            if label := self._numbers.get((passage.document, letters_of(number[0]))):
                yield Mention(*number.span(), label, number[0])


def _fits_in_lower_case(text: str, sought: _Sought) -> bool:
    """`Văn An` may be typed `van an`, and `Van An` may be `văn an`. But `vạn ẩn` is neither."""
    form = sought.form
    if not sought.sure:
        return False
    return text.isascii() or form.letters.isascii() or letters_of(text) == form.letters


def _may_be_word(mention: Mention) -> bool:
    text = mention.text
    is_weak = text.islower() or not mention.sure
    return is_weak and len(text.split()) < 3 and letters_of(text).isalpha()


class _Units:
    """Those of several texts, each of some document."""

    def __init__(self, texts: list[str], documents: list[int]) -> None:
        self.text = " ".join(texts)
        self.edges: Offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
        self.starts, self.ends = unit_offsets(self.text)
        self.bounds = self.starts.searchsorted(self.edges)
        initials = code_points(self.text)[self.starts]
        self.starts_lower = np.strings.islower(initials.view("<U1"))
        self._salts = (np.array(documents, np.uint64) * _SALT).repeat(np.diff(self.bounds))

    def keys(self, keys_of: UnitKeys) -> Keys:
        """Each holds in its own document alone."""
        return keys_of(self.text, self.starts, self.ends) + self._salts


class _Table:
    """Forms as phrases, keyed by their documents and their units."""

    def __init__(self, sought: list[_Sought], keys_of: UnitKeys) -> None:
        self._sought, self._keys_of = sought, keys_of
        units = _Units([each.form.text for each in sought], [each.document for each in sought])
        keys, bounds = units.keys(keys_of), units.bounds
        entries = np.full(len(keys), PREFIX, np.int32)
        filled = (bounds[1:] > bounds[:-1]).nonzero()[0]
        entries[bounds[filled + 1] - 1] = filled
        self._needs_capital = np.array([each.form.needs_capital for each in sought], bool)
        self._phrases = Rules.of(prefix_keys(keys, bounds), entries, (), ())

    def find(self, units: _Units) -> Iterable[tuple[int, int, int, _Sought]]:
        """For each match: which text, its start and end there, and the form."""
        if not self._sought:
            return ()
        matches = self._phrases.match_phrases(units.keys(self._keys_of), units.bounds)
        lacks_capital = self._needs_capital[matches[:, 2]] & units.starts_lower[matches[:, 0]]
        first, stop, entries = matches[~lacks_capital].T
        texts = units.bounds.searchsorted(first, "right") - 1
        starts, ends = units.starts[first], units.ends[stop - 1]
        offsets = units.edges[texts]
        places = (texts.tolist(), (starts - offsets).tolist(), (ends - offsets).tolist())
        return zip(*places, map(self._sought.__getitem__, entries.tolist()), strict=True)
