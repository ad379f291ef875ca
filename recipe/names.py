"""Invents names from public lists, and swaps them into labelled sentences."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from recipe.records import NAMES, Record, rewrite
from vnner.text.normal import unaccented

_SURNAMES = (
    "Nguyễn Trần Lê Phạm Hoàng Huỳnh Phan Vũ Võ Đặng Bùi Đỗ Hồ Ngô Dương Lý Đinh Trịnh Đào Đoàn "
    "Mai Trương Lương Lâm Hà Cao Tô Tạ Chu Lưu Phùng Vương Châu Thái Kiều Quách Nông Lò Giàng Tăng"
)
SURNAMES = frozenset(_SURNAMES.split())
_MIDDLE_NAMES = ("", "", "Văn ", "Thị ")


class Names:
    """Holds the lists of people, brands and administrative units in a data folder's `names/`."""

    def __init__(self, folder: Path, rng: random.Random) -> None:
        def lines(*names: str) -> list[str]:
            return [line for n in names for line in (folder / n).read_text("utf-8").splitlines()]

        def foreign(name: str) -> list[str]:
            with (folder / name).open(encoding="utf-8-sig") as rows:
                return [
                    row["Romanized Name"] for row in csv.DictReader(rows) if row["Romanized Name"]
                ]

        self._pick = rng.choice
        self._surnames = _SURNAMES.split()
        self._given = lines("given-female.txt", "given-male.txt")
        self._last_syllables = {name.split()[-1] for name in self._given}
        # This maps an unaccented syllable to those that can take its place in a name.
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
        self._units: dict[str, list[str]] = defaultdict(list)
        for _, short, level, _ in csv.reader(lines("vn_admin_units.tsv"), delimiter="\t"):
            if " " in short and short.istitle():
                self._units[level].append(short)
        # A name that several levels share belongs to the highest, which has the fewest names.
        levels = sorted(self._units.values(), key=len, reverse=True)
        self._same_level = {name: names for names in levels for name in names}

    def slots(self) -> dict[str, Callable[[], str]]:
        """Returns functions that draw a name of each kind, for use in templates."""
        lists = self._units | {"surname": self._surnames, "brand": self._brands}
        return {
            "person": lambda: self.invented(self._pick([3, 4, 5, 5])),
            "short_name": partial(self.invented, 2),
            "given": partial(self.invented, 1),
            **{kind: partial(self._pick, names) for kind, names in lists.items()},
        }

    def is_place(self, name: str) -> bool:
        return name in self._same_level

    def invented(self, syllables: int) -> str:
        """Returns a Vietnamese name of at most this many syllables."""
        name = f"{self._pick(self._surnames)} {self._pick(_MIDDLE_NAMES)}{self._pick(self._given)}"
        return " ".join(name.split()[-syllables:])

    def replace_syllables(self, name: str) -> str:
        """Replaces each Vietnamese syllable, and keeps its letter case or lack of accents."""

        def another(found: re.Match[str]) -> str:
            old = found[0]
            new = self._pick(self._alike.get(unaccented(old).lower(), [old]))
            if old.isascii() and old.title() not in self._syllables:
                new = unaccented(new)
            return new.lower() if old.islower() else new.upper() if old.isupper() else new

        return re.sub(r"[^\W\d_]{2,}", another, name)

    def swap(self, record: Record) -> Record:
        return rewrite(record, self._similar)

    def _similar(self, name: str, label: str | None) -> str:
        """Returns a name of the same form, or `name` itself if the lists have none."""
        if label not in NAMES:
            return name
        words = name.split()
        if label == "PER":
            return self._person(words) or name
        for start in range(len(words)):
            if others := self._same_level.get(" ".join(words[start:])):
                return " ".join([*words[:start], self._pick(others)])
        is_brand = label == "ORG" and len(words) <= 2 and name.isascii() and name.istitle()
        return self._pick(self._brands) if is_brand else name

    def _person(self, words: list[str]) -> str | None:
        if len(words) >= 3 and words[0] in SURNAMES:
            return self.invented(5)
        if len(words) <= 2 and words[-1] in self._last_syllables:
            return self.invented(len(words))
        if len(words) <= 2 and all(
            word.isascii() and word.istitle() and word.isalpha() for word in words
        ):
            return " ".join(
                [self._pick(self._forenames), self._pick(self._family_names)][-len(words) :]
            )
        return None
