"""Groups the mentions of people and organisations that a document makes under several names.

Masking gives each group one pseudonym, so a mention that fits two groups joins neither.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from vnner.text.normal import SYLLABLE, normalised, spelling, unaccented

NameWords = tuple[str, ...]
_Form = tuple[str, NameWords, str]  # a type, a name or short form, and "exact" or "unaccented"

_CONTEXT = 48  # characters on each side of a name
_LONGEST_NAME = 8  # words; a longer name of a person has no short forms
_WORD = re.compile(r"[^\W_]+")
_spelling, _unaccented = lru_cache(2**14)(spelling), lru_cache(2**14)(unaccented)
COMMON_SURNAMES = (
    "nguyễn trần lê phạm hoàng huỳnh phan vũ võ đặng bùi đỗ hồ ngô dương lý đinh trịnh đào đoàn "
    "mai trương lương lâm hà cao tô tạ chu lưu phùng vương châu thái kiều quách giang khổng vi"
)
_SURNAMES = set(unaccented(COMMON_SURNAMES).split())
_MISSING_ACCENTS = _SURNAMES.difference(COMMON_SURNAMES.split()) | {"van", "thi"}
# In the middle of a sentence, a capitalised "Anh" is Britain.
_TITLE = re.compile(
    r"\b(?<!ông )(?<!anh )(?<!cô )(?:(?P<man>(?i:ông|ong|chú|cậu|thầy|mr)|anh|(?<!\w )Anh)"
    r"|(?P<woman>(?i:bà|chị|cô|dì|mrs|ms)|chi))[.:]?$"
)
_NICKNAME_CUE = re.compile(
    r"\s*[(,]\s*(?:[^()]*[,;] )?(?:tức|tên (?:gọi khác|thường gọi|thật)"
    r"|(?:còn|thường|tự) gọi|biệt danh|nghệ danh)(?: là)?:?\s*[\"“']?"
)
_ABBREVIATION_CUE = re.compile(r"\s*\(\s*(?:[^()]*(?:tắt|gọi)(?: là)?:?\s*)?[\"“]?")
_ABBREVIATIONS = {
    "ubnd": "uy ban nhan dan",
    "hdnd": "hoi dong nhan dan",
    "tand": "toa an nhan dan",
    "vksnd": "vien kiem sat nhan dan",
    "tp": "thanh pho",
    "hcm": "ho chi minh",
    "tphcm": "thanh pho ho chi minh",
    "vn": "viet nam",
    "dh": "dai hoc",
    "bv": "benh vien",
    "clb": "cau lac bo",
    "cty": "cong ty",
    "cp": "co phan",
    "ctcp": "cong ty co phan",
    "tnhh": "trach nhiem huu han",
    "mtv": "mot thanh vien",
    "tmcp": "thuong mai co phan",
}
_OPTIONAL_WORDS = re.compile(
    r"\b(?:trach nhiem huu han|mot thanh vien|(?:thuong mai )?co phan|thanh pho|tinh|da khoa) "
)
_HEAD_NOUN = re.compile(
    "^(?:(?:tong )?cong ty|tap doan|ngan hang|cau lac bo|bao|doi|truong(?= dai hoc)) "
)


class Name(NamedTuple):
    """A name is a mention of a `PER` or an `ORG`, with the text on each side."""

    text: str
    label: str
    before: str = ""
    after: str = ""

    @classmethod
    def at(cls, text: str, start: int, end: int, label: str) -> "Name":
        """Returns the mention `text[start:end]`, with as much context as grouping reads."""
        before = text[max(0, start - _CONTEXT) : start]
        return cls(text[start:end], label, before, text[end : end + _CONTEXT])


@dataclass(eq=False, slots=True)
class _Group:
    fullest: int  # the index of the mention with the fullest name
    first: int  # the index of the first mention with that name
    genders: set[str]


def group_names(names: Sequence[Name]) -> list[int | None]:
    """Returns, for each mention, the index of the mention that has its fullest name.

    `names` are those of one document, in reading order. The result is None for a short form that
    fits several people or organisations. Names of other types join only if their words are equal.
    """
    mentions_of: dict[tuple[str, NameWords], list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        mentions_of[name.label, _words(name.text, name.label)].append(index)
    by_form: dict[_Form, list[_Group]] = defaultdict(list)
    groups: list[_Group | None] = [None] * len(names)

    # Full names come first, so that the groups exist by the time that their short forms are read.
    for label, words in sorted(mentions_of, key=_fullness, reverse=True):
        genders = {index: _gender(names[index], words) for index in mentions_of[label, words]}
        candidates = by_form.get((label, words, "exact"))
        if not candidates and (similar := by_form.get((label, words, "unaccented"))):
            candidates = similar if any(_lacks_accents(names[i], words) for i in genders) else None
        for index, chosen in _choose(candidates, genders) if candidates else ():
            groups[index] = chosen
            del genders[index]
        for members in _split_by_gender(genders):
            fullest = min(members, key=lambda index: _untidiness(names[index].text))
            group = _Group(fullest, members[0], set(map(genders.__getitem__, members)) - {""})
            for index in members:
                groups[index] = group
            for form in _forms(label, words):
                by_form[form].append(group)
    return [group.fullest if group else None for group in _follow_aliases(names, groups)]


def _follow_aliases(names: Sequence[Name], groups: list[_Group | None]) -> Iterator[_Group | None]:
    """Yields each mention's group, with that of an alias replaced by that of its full name."""
    full_names = dict(_aliases(names))
    meanings: dict[_Group | None, set[_Group | None]] = defaultdict(set)
    for alias, full_name in full_names.items():
        meanings[groups[alias]].add(groups[full_name])
    for index, group in enumerate(groups):
        if index in full_names:
            yield groups[full_names[index]]
        elif group and group in meanings:
            yield next(iter(meanings[group])) if len(meanings[group]) == 1 else None
        else:
            yield group


def _choose(candidates: list[_Group], genders: dict[int, str]) -> list[tuple[int, _Group | None]]:
    """Pairs each mention that fits some candidate with its group, or with None if it fits two.

    Of several candidates, one still counts if it is the only one that has been named so far.
    """
    candidates = sorted(candidates, key=lambda group: group.first)
    fitting = {
        gender: [g for g in candidates if not gender or not g.genders or gender in g.genders]
        for gender in set(genders.values())
    }
    return [
        (index, own[0] if len(own) == 1 or own[0].first < index < own[1].first else None)
        for index, gender in genders.items()
        if (own := fitting[gender])
    ]


def _split_by_gender(genders: dict[int, str]) -> list[list[int]]:
    """Splits mentions by their titles: `anh Minh` and `chị Minh` are two people."""
    if "man" in genders.values() and "woman" in genders.values():
        return [[i for i in genders if genders[i] == gender] for gender in ("man", "woman")]
    return [list(genders)] if genders else []


@lru_cache(2**14)
def _words(text: str, label: str) -> NameWords:
    """Returns the words by which names are compared, whatever their case and Unicode form."""
    words = list(map(_spelling, _WORD.findall(normalised("NFKC", text).lower())))
    if label == "ORG":
        # These names are long enough to tell apart without their accents.
        words = " ".join(_ABBREVIATIONS.get(word, word) for word in map(_unaccented, words)).split()
    return tuple(words) or (text,)


def _fullness(name: tuple[str, NameWords]) -> tuple[int, int, bool]:
    letters = "".join(words := name[1])
    return len(words), len(letters), not letters.isascii()


@lru_cache(2**14)
def _untidiness(text: str) -> tuple[bool, bool, int]:
    """Orders the spellings of one name: with accents, in mixed case, and least abbreviated."""
    return text.isascii(), text.isupper() or text.islower(), -len(text.split())


def _gender(name: Name, words: NameWords) -> str:
    if name.label != "PER":
        return ""
    if len(words) > 2 and words[1] == "thị":
        return "woman"
    before = normalised("NFC", name.before[-16:]).rstrip()
    title = _TITLE.search(before, len(before) - len("thầy:"))
    return (title and title.lastgroup) or ""


def _lacks_accents(name: Name, words: NameWords) -> bool:
    """Returns whether the writer left accents out. Among accented words, `Thanh` is not `Thành`."""
    if len(words) > 1 and not _MISSING_ACCENTS.isdisjoint(words):
        return True
    if len(words) > 2 and name.text.isascii() and not name.text.istitle():
        return True
    context = f"{name.before} {name.after}"
    return context.isascii() and len(context.split()) > 2


@lru_cache(2**14)
def _forms(label: str, words: NameWords) -> set[_Form]:
    """Returns the keys under which later mentions find the group of this name."""
    exact = _short_forms(words, label)
    plain = {tuple(map(_unaccented, form)) for form in exact} - exact
    return {(label, form, "exact") for form in exact} | {(label, f, "unaccented") for f in plain}


def _short_forms(words: NameWords, label: str) -> set[NameWords]:
    """Returns the name itself, and the shorter names that may stand for it."""
    if label == "ORG":
        name = " ".join(words)
        shorter = _OPTIONAL_WORDS.sub("", name)
        forms = (name, shorter, _HEAD_NOUN.sub("", name), _HEAD_NOUN.sub("", shorter))
        return {tuple(form.split()) for form in forms}
    if label != "PER" or len(words) > _LONGEST_NAME:
        return {words}
    plain = list(map(_unaccented, words))
    if all(len(word) == 1 or SYLLABLE.fullmatch(word) for word in plain):
        # A Vietnamese name loses words from the front. What still starts with a surname and has
        # three words is somebody else's full name.
        starts = [i for i, word in enumerate(plain) if len(words) - i < 3 or word not in _SURNAMES]
        endings = {words[start:] for start in (0, *starts)}
        # Chinese and Korean people are called by their surname: ông Tập, for Tập Cận Bình.
        return endings | {words[:1]} if len(words) == 3 and plain[0] not in _SURNAMES else endings
    # Of any other name, one word, an ending, or the first and last words may be used.
    single_words = {(word,) for word in words if len(word) > 1}
    endings = {words[start:] for start in range(len(words))}
    return single_words | endings | {(words[0], words[-1]), (words[0][0], words[-1])}


def _aliases(names: Sequence[Name]) -> Iterator[tuple[int, int]]:
    """Yields the index of each abbreviation or nickname that the text defines, and of its name."""
    for index, (first, second) in enumerate(pairwise(names)):
        if first.label != second.label or not first.after.lstrip().startswith(("(", ",")):
            continue
        _, adjacent, between = second.before.rpartition(first.text[-8:])
        if not adjacent or not first.after.startswith(between):
            continue
        shorter, longer = sorted((index, index + 1), key=lambda i: len(names[i].text))
        between = normalised("NFC", between)
        if first.label == "PER" and _NICKNAME_CUE.fullmatch(between):
            yield shorter, longer
        elif first.label == "ORG" and _ABBREVIATION_CUE.fullmatch(between):
            # A Vietnamese name in brackets is the parent body: Cục Thuế (Bộ Tài chính).
            short = names[shorter].text
            is_abbreviation = short.isascii() or (short.isupper() and " " not in short)
            if is_abbreviation and second.after.lstrip('"” ').startswith(")"):
                yield shorter, longer
