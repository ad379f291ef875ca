"""Classifies each column of a table, because one short cell alone is ambiguous."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from vnner.formats.headings import TOKEN_KEYS, matching
from vnner.masking.headings import field_key, implied_type
from vnner.masking.passages import Passage, Rewriter
from vnner.masking.plain_names import is_name_syllable

Passages = list[Passage | None]  # One for each cell. None leaves the cell as it is.
Shape = tuple[bool, ...]  # Whether a value has letters, digits and separating punctuation.

_SAMPLE_CELLS = 60
_MAX_VALUE = 60  # A longer cell is prose, and never a value such as a name or a code.
# The bundled model gives these types to bare numbers and short words by mistake.
_MISTAKEN_TYPES = ("", "PER", "HOUSE", "ID", "PHONE", "MONEY", "DATE", "TIME", "DOC")
_NUMBER = re.compile(r"[-+$]?(\d{1,3}(?:[.,]\d{3})+|\d+)(?:[.,]\d+)? ?(?:%|đ|₫|VN[DĐ])?", re.I)
_AMOUNT_HEADING = re.compile(
    r"\b(luong|tien|gia|phi|thu nhap|phu cap|thuong|thuc (linh|nhan)|doanh (thu|so)|so du|tong"
    r"|salary|price|amount|total|count)\b"
)
_CATEGORY_HEADING = re.compile(
    r"(gioi tinh|gender|sex|dan toc|ton giao|xep loai|hoc luc|hanh kiem|trinh do|chuc (vu|danh)"
    r"|phong ban|bo phan|trang thai|status|don vi tinh|dvt|lop$)\b"
)
_LETTER, _DIGIT, _MARK = map(re.compile, (r"[^\W\d]", r"\d", r"[,;:(\[\n]| - "))
# A value is hidden by its heading alone if it has the shape of one of these, or else of a number.
_EXAMPLES = {"PER": ["An"], "LOC": ["Huế", "1"], "ID": ["1", "A1", "A"], "HOUSE": ["1", "1A"]}
_GENDERS = frozenset(("nam", "nữ", "nu", "khác", "male", "female", "m", "f"))
# What people type for a missing value, in the row of totals, and in a row that numbers the columns.
_FILLER = re.compile(
    r"(?i)\W*(n/?a|nan|null|none|x|không( có| rõ)?|chưa có|(tổng )?cộng|tổng( số)?|\(\d\d?\)|)\W*"
)
_TAGS = re.compile(r"(\W*+(O|[BIES]-[A-Z_]+)\b)++\W*")
_TOKEN_HEADINGS = (*TOKEN_KEYS, "word", "token")


class Column:
    """Decides from its heading and a sample of its cells how a column is masked.

    Quantities and categories stay, and a column of one type is hidden whole. Any cell that does not
    fit its column is read as prose.
    """

    def __init__(self, heading: str, cells: Sequence[str], rewriter: Rewriter, hide: bool) -> None:
        self._heading, self._rewriter, self._hide = " ".join(heading.split()), rewriter, hide
        distinct = dict.fromkeys(cell.strip() for cell in cells)
        values = [value for value in distinct if not _FILLER.fullmatch(value)]
        sample = values[:: len(values) // _SAMPLE_CELLS + 1]
        has_token_heading = bool(matching((heading,), _TOKEN_HEADINGS))
        self._is_tokens = has_token_heading and _is_most(" " not in value for value in sample)
        self._allows_long = _is_counting(values) or _are_amounts(heading, values)
        self._is_quantity, self._categories = False, set[str]()
        # The type as which values are hidden whole, and the shapes of the values that fit it.
        self._label, self._shapes = self._vote(sample)

        if (implied := _implied_label(heading, sample)) in rewriter.field_labels:
            self._shapes = _shapes_of(implied) | (self._shapes if self._label == implied else set())
            self._label = implied
        elif not implied and self._label in _MISTAKEN_TYPES:
            self._overrule_vote(values)

    def _overrule_vote(self, values: list[str]) -> None:
        """Leaves quantities and categories unmasked. Money is hidden if MONEY was asked for."""
        if _is_most(_is_quantity(value, self._allows_long) for value in values):
            is_money = _are_amounts(self._heading, values) and _is_most(len(v) > 4 for v in values)
            if is_money and "MONEY" in self._rewriter.named_labels:
                self._label, self._shapes = "MONEY", set(map(_shape, values))
            else:
                self._label, self._is_quantity = "", True
        elif categories := self._find_categories(values):
            self._label, self._categories = "", categories

    def _vote(self, sample: list[str]) -> tuple[str, set[Shape]]:
        """Returns the type that the models give to most values as a whole, and their shapes."""
        short = [value for value in sample if len(value) <= _MAX_VALUE]
        found = self._rewriter.mentions(Passage(value, heading=self._heading) for value in short)
        votes, shapes = Counter[str](), defaultdict[str, set[Shape]](set)
        for value, mentions in zip(short, found, strict=True):
            whole = [each for each in mentions if each.end - each.start == len(value)]
            if best := max(whole, key=lambda each: each.confident, default=None):
                is_sure = best.confident or (best.label == "PER" and is_name_syllable(value))
                votes[best.label] += 2 if is_sure else 1
                shapes[best.label].add(_shape(value))
        winners = (label for label, count in votes.most_common(1) if count > len(sample))
        return (label := next(winners, "")), shapes[label]

    def _find_categories(self, values: list[str]) -> set[str]:
        """Returns the values that are a gender, a grade or the like."""
        if _CATEGORY_HEADING.match(field_key(self._heading)):
            values = [value for value in values if value.count(" ") < 3 and "[" not in value]
        else:
            genders = {value for value in values if value.lower() in _GENDERS}
            has_other = any(each.lower() != "nam" for each in genders)  # Nam alone may be a name.
            values = list(genders) if has_other and 2 * len(genders) > len(values) else []
        # The models mistake many single words for names, so only rules check single words.
        found = self._rewriter.mentions(Passage(value, is_prose=" " in value) for value in values)
        return {
            v for v, own in zip(values, found, strict=True) if not any(m.confident for m in own)
        }

    def passages(self, cells: Sequence[str]) -> Passages:
        if self._is_tokens and not self._hide:
            return self._token_passages(cells)
        distinct = {cell: self._passage(cell) for cell in set(cells)}
        return [distinct[cell] for cell in cells]

    def _passage(self, cell: str) -> Passage | None:
        if not (value := cell.strip()):
            return None
        if self._hide:
            return Passage(cell, label=self._label or "TEXT")
        if value in self._categories:
            return None
        is_number = self._is_quantity and _is_quantity(value, self._allows_long, may_be_total=True)
        if is_number or _TAGS.fullmatch(value):
            return Passage(cell, is_prose=False) if self._rewriter.has_rules else None
        if self._label and _FILLER.fullmatch(value):
            return None
        label = self._label if self._label and _fits(value, self._shapes) else ""
        return Passage(cell, heading=self._heading, label=label)

    def _token_passages(self, cells: Sequence[str]) -> Passages:
        """Reads a word in each row as running text, and hides each word of an entity."""
        [mentions] = self._rewriter.mentions([Passage(" ".join(cells))])
        labels = {at: m.label for m in mentions for at in range(m.start, m.end)}
        passages, start = Passages(), 0
        for cell in cells:
            label = next(filter(None, map(labels.get, range(start, start + len(cell)))), "")
            passages.append(Passage(cell, False, label=label) if cell.strip() else None)
            start += len(cell) + 1
        return passages


def field_passage(heading: str, text: str, rewriter: Rewriter) -> Passage:
    """Returns the passage for a value that has a heading but no column, as under a JSON key."""
    label = _implied_label(heading, [text])
    if label in rewriter.field_labels and _fits(text, _shapes_of(label)):
        return Passage(text, heading=heading, label=label)
    is_category = text.isalpha() and _CATEGORY_HEADING.match(field_key(heading))
    return Passage(text, not is_category, heading)


def _implied_label(heading: str, values: list[str]) -> str:
    if field_key(heading) == "ten" and _is_most(" " not in value for value in values):
        return "PER"  # Longer values under `Tên` may be goods.
    label = implied_type(heading)
    # Short numbers are no phones: `DT` is also an area, and an allowance may be for a phone.
    return label if label != "PHONE" or _is_most(len(value) > 7 for value in values) else ""


def _shapes_of(label: str) -> set[Shape]:
    return set(map(_shape, _EXAMPLES.get(label, ["1"])))


def _fits(value: str, shapes: set[Shape]) -> bool:
    is_short = len(value) <= _MAX_VALUE and value.count(" ") < 6
    return is_short and _shape(value) in shapes and not _FILLER.fullmatch(value)


def _is_most(flags: Iterable[bool]) -> bool:
    return sum(1 if flag else -1 for flag in flags) > 0


def _is_quantity(value: str, allows_long: bool, may_be_total: bool = False) -> bool:
    """Tells whether this is a number too short to identify anyone, or else an amount."""
    if not (number := _NUMBER.fullmatch(value)):
        return False
    digits = number[1].replace(".", "").replace(",", "")
    if len(digits) > 2 and digits.startswith("0"):
        return False
    is_like_amount = len(digits) < 9 or digits.endswith("000") or "," in number[1]
    return len(digits) < 5 or (allows_long and (is_like_amount or may_be_total))


def _is_counting(values: list[str]) -> bool:
    return values[:3] in (["0", "1", "2"], ["1", "2", "3"])


def _are_amounts(heading: str, values: list[str]) -> bool:
    is_round = _is_most(value.endswith("000") or "," in value for value in values)
    return is_round or bool(_AMOUNT_HEADING.search(field_key(heading)))


def _shape(value: str) -> Shape:
    return bool(_LETTER.search(value)), bool(_DIGIT.search(value)), bool(_MARK.search(value))
