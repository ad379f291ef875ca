"""Builds the table of administrative units that `vnner.values` ships.

The names and codes are public facts, issued by Vietnam's General Statistics Office. They are taken
from two collections under the MIT licence, which the data folder must hold:

- `units/old-to-new.csv.xz`, from tranngocminhhieu/vietnamadminunits at 780c279: every ward as it
  was just before the merger of 2025, with the wards that it became part of.
- `hanhchinhvn/`, a clone of madnh/hanhchinhvn: earlier lists, for units abolished since 2017.
"""

import csv
import json
import lzma
import subprocess
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import typer
from rapidfuzz.distance import Levenshtein

from vnner.values.units import TABLE, WARD, Era, search_key, split_kind

_EARLIER_LISTS = ("26729b1", "481e16a", "fb0a4af", "21d152e")  # of 2023, 2021, 2020 and 2017


@dataclass
class Node:
    name: str = ""
    code: str = ""
    era: Era = Era.CURRENT
    successors: set[str] = field(default_factory=set)  # the codes of today's units
    children: dict[str, "Node"] = field(default_factory=dict)

    def child(self, name: str, code: str, era: Era) -> "Node":
        """Returns the child with this name and code, which is added if it is new."""
        return self.children.setdefault(code + name, Node(name, code, era))

    def namesake(self, name: str, code: str) -> "Node | None":
        """Finds the child that an earlier list means. Its kind or spelling may have changed."""
        for child in self.children.values():
            keys = [search_key(split_kind(text)[1]) for text in (name, child.name)]
            is_respelled = code == child.code and not keys[0].isdigit() and _is_close(*keys)
            if keys[0] == keys[1] or is_respelled:
                return child
        return None

    def rows(self, level: int) -> Iterator[str]:
        for child in self.children.values():
            own_level = WARD if level and child.era is Era.CURRENT else level
            successors = " ".join(sorted(child.successors))
            yield f"{own_level}\t{child.era:d}\t{child.code}\t{child.name}\t{successors}\n"
            yield from child.rows(level + 1)


def _is_close(first: str, second: str) -> bool:
    return len(first) > 4 and Levenshtein.distance(first, second) == 1


def _add_merger(data: Path, today: Node, before: Node) -> None:
    with lzma.open(data / "units/old-to-new.csv.xz", "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            new_province = today.child(row["newProvince"], row["newProvinceCode"], Era.CURRENT)
            new_province.child(row["newWard"], row["newWardCode"], Era.CURRENT)
            province = before.child(row["province"], row["provinceCode"].zfill(2), Era.BEFORE_2025)
            province.successors.add(row["newProvinceCode"])
            unit = province.child(row["district"], row["districtCode"].zfill(3), Era.BEFORE_2025)
            if row["ward"]:  # Five island districts had no wards.
                code = row["wardCode"].removesuffix(".0").zfill(5)
                unit = unit.child(row["ward"], code, Era.BEFORE_2025)
            unit.successors.add(row["newWardCode"])


def _add_earlier_list(data: Path, commit: str, before: Node, last_wards: dict[str, Node]) -> None:
    command = ["git", "-C", str(data / "hanhchinhvn"), "show", f"{commit}:dist/xa_phuong.json"]
    for ward in json.loads(subprocess.check_output(command)).values():
        if not ward["code"]:  # It stands for an island district without wards.
            continue
        path = unicodedata.normalize("NFC", ward["path_with_type"]).split(",")
        name, district_name, province_name = (" ".join(part.split()) for part in path)
        name = name.replace("Phường 0", "Phường ")
        province = before.namesake(province_name, "")
        assert province, f"{province_name} is in no later list"
        district = province.namesake(district_name, ward["parent_code"]) or province.child(
            district_name, ward["parent_code"], Era.ABOLISHED_EARLIER
        )
        if not district.namesake(name, ward["code"]):
            added = district.child(name, ward["code"], Era.ABOLISHED_EARLIER)
            # A ward with the same code and name has only moved to another district.
            last = last_wards.get(ward["code"])
            if last and search_key(split_kind(last.name)[1]) == search_key(split_kind(name)[1]):
                added.successors = last.successors


def main(data: Path) -> None:
    today, before = Node(), Node()
    _add_merger(data, today, before)
    districts = [d for province in before.children.values() for d in province.children.values()]
    last_wards = {ward.code: ward for district in districts for ward in district.children.values()}
    # This is the only province that was abolished between 2017 and the merger.
    before.child("Tỉnh Thừa Thiên Huế", "46", Era.ABOLISHED_EARLIER).successors.add("46")
    for commit in _EARLIER_LISTS:
        _add_earlier_list(data, commit, before, last_wards)
    TABLE.write_bytes(lzma.compress("".join([*today.rows(0), *before.rows(0)]).encode()))


if __name__ == "__main__":
    typer.run(main)
