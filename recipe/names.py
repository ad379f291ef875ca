"""Labelled sentences again, with other names in them from public lists."""

import csv
import random
import re
from collections import defaultdict
from pathlib import Path

from recipe.records import NAMES, Record, rewritten
from vnner.text.normal import unaccented

_SURNAMES = (
    "Nguyễn Trần Lê Phạm Hoàng Huỳnh Phan Vũ Võ Đặng Bùi Đỗ Hồ Ngô Dương Lý Đinh Trịnh Đào Đoàn "
    "Mai Trương Lương Lâm Hà Cao Tô Tạ Chu Lưu Phùng Vương Châu Thái Kiều Quách Nông Lò Giàng Tăng"
)
SURNAMES = frozenset(_SURNAMES.split())
_MIDDLE_NAMES = ("", "", "Văn ", "Thị ")


class Names:
    def __init__(self, folder: Path, chance: random.Random) -> None:
        def lines(*names: str) -> list[str]:
            return [line for n in names for line in (folder / n).read_text("utf-8").splitlines()]

        def foreign(name: str) -> list[str]:
            with (folder / name).open(encoding="utf-8-sig") as rows:
                return [
                    row["Romanized Name"] for row in csv.DictReader(rows) if row["Romanized Name"]
                ]

        self._pick = chance.choice
        self._surnames = _SURNAMES.split()
        self._given = lines("given-female.txt", "given-male.txt")
        self._called = {name.split()[-1] for name in self._given}
        # By a syllable's bare spelling, those that could stand in its place in a name.
        self._alike = {
            unaccented(syllable).lower(): syllables
            for syllables in ([part for n in self._given for part in n.split()], self._surnames)
            for syllable in syllables
            if syllable not in ("Văn", "Thị")
        }
        self._syllables = set().union(*self._alike.values())
        self._forenames = foreign("common-forenames-by-country.csv")
        self._family_names = foreign("common-surnames-by-country.csv")
        brands = lines("nsi_orgs_global.txt") + 10 * lines("nsi_orgs_vn.txt")
        self._brands = [name for name in brands if re.fullmatch(r"[A-Z][\w ]+", name)]
        by_level: dict[str, list[str]] = defaultdict(list)
        for _, short, level, _ in csv.reader(lines("vn_admin_units.tsv"), delimiter="\t"):
            if " " in short and short.istitle():
                by_level[level].append(short)
        # A name that stands at several levels counts at the highest, which has the fewest names.
        levels = sorted(by_level.values(), key=len, reverse=True)
        self._peers = {name: names for names in levels for name in names}

    def is_place(self, name: str) -> bool:
        return name in self._peers

    def invented(self, syllables: int) -> str:
        """A Vietnamese name of at most this length."""
        name = f"{self._pick(self._surnames)} {self._pick(_MIDDLE_NAMES)}{self._pick(self._given)}"
        return " ".join(name.split()[-syllables:])

    def respelled(self, name: str) -> str:
        """With each Vietnamese syllable replaced, and typed as carelessly as it was."""

        def another(found: re.Match[str]) -> str:
            old = found[0]
            new = self._pick(self._alike.get(unaccented(old).lower(), [old]))
            if old.isascii() and old.title() not in self._syllables:
                new = unaccented(new)
            return new.lower() if old.islower() else new.upper() if old.isupper() else new

        return re.sub(r"[^\W\d_]{2,}", another, name)

    def swapped(self, record: Record) -> Record:
        return rewritten(record, self._another)

    def _another(self, name: str, label: str | None) -> str:
        """A name of the same build, or the same one where the lists have none such."""
        if label not in NAMES:
            return name
        words = name.split()
        if label == "PER":
            return self._person(words) or name
        for start in range(len(words)):
            if peers := self._peers.get(" ".join(words[start:])):
                return " ".join([*words[:start], self._pick(peers)])
        is_brand = label == "ORG" and len(words) <= 2 and name.isascii() and name.istitle()
        return self._pick(self._brands) if is_brand else name

    def _person(self, words: list[str]) -> str | None:
        if len(words) >= 3 and words[0] in SURNAMES:
            return self.invented(5)
        if len(words) <= 2 and words[-1] in self._called:
            return self.invented(len(words))
        if len(words) <= 2 and all(
            word.isascii() and word.istitle() and word.isalpha() for word in words
        ):
            return " ".join(
                [self._pick(self._forenames), self._pick(self._family_names)][-len(words) :]
            )
        return None
