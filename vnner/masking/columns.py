"""Judges a table by column, since the other cells of a column show what one cell is."""

import re
from collections import Counter
from collections.abc import Sequence

from vnner.formats.headings import TOKEN_KEYS, heading_key, matching
from vnner.masking.headings import implied_type
from vnner.masking.passages import Passage, Rewriter

Passages = list[Passage | None]  # One for each cell. None leaves the cell as it is.

_SAMPLE_CELLS = 60
_MAX_VALUE = 60  # A longer cell is prose, and never a value such as a name or a code.
# The bundled model gives these types to bare numbers and short words by mistake.
_MISTAKEN_TYPES = ("", "PER", "HOUSE", "ID", "PHONE", "MONEY", "DATE", "TIME", "DOC")
_NUMBER = re.compile(r"[-+$]?(\d{1,3}(?:[.,]\d{3})+|\d+)(?:[.,]\d+)? ?(?:%|đ|₫|VN[DĐ])?", re.I)
_AMOUNT_HEADING = re.compile(
    r"\b(luong|tien|gia|phi|thu nhap|phu cap|thuong|thuc (linh|nhan)|doanh (thu|so)|so du|tong"
    r"|stt|salary|price|amount|total|count)\b"
)
_GENDERS = frozenset(("nam", "nữ", "nu", "khác", "male", "female", "m", "f"))
_NOT_A_VALUE = re.compile(
    r"\W*(n/?a|nan|null|none|x|không( có| rõ)?|chưa có|(tổng )?cộng|tổng( số)?|)\W*", re.I
)
_TAGS = re.compile(r"(\W*+(O|[BIES]-[A-Z_]+)\b)++\W*")
_TOKEN_HEADINGS = (*TOKEN_KEYS, "word", "token", "từ")


class Column:
    """The verdict on one column, from its heading and a sample of its cells.

    A column may stay, or be hidden as one type. Cells that do not fit the verdict, and those of
    all other columns, are read as prose.
    """

    def __init__(self, heading: str, cells: Sequence[str], rewriter: Rewriter, hide: bool) -> None:
        self._heading, self._rewriter, self._hide = " ".join(heading.split()), rewriter, hide
        filled = [cell.strip() for cell in cells if not _NOT_A_VALUE.fullmatch(cell)]
        values = list(dict.fromkeys(filled))
        sample = values[:: len(values) // _SAMPLE_CELLS + 1]
        self._label, self._shapes, is_doubtful = self._vote(sample)
        implied = implied_type(heading)
        may_stay = not implied and self._label in _MISTAKEN_TYPES
        if implied in rewriter.labels and implied != "DATE":
            self._label = implied
            self._shapes.add((implied == "PER", implied != "PER", False))

        self._is_amount = bool(_AMOUNT_HEADING.search(heading_key(heading))) or _is_most(
            [value.endswith("000") or "," in value for value in sample]
        )
        self._is_quantity = may_stay and _is_most(list(map(self._fits_quantity, sample)))
        words = {value.lower() for value in values}
        is_gender = _is_most([word in _GENDERS for word in words]) and (
            bool(words & _GENDERS - {"nam"}) or heading_key(heading) in ("gioi tinh", "gender")
        )
        # A few values that recur, and of which the model is sure of none, are categories.
        is_category = is_doubtful and sample == values and 3 * len(values) <= len(filled)
        self._kept = {v for v in values if is_category or (is_gender and v.lower() in _GENDERS)}
        self._kept = self._kept if may_stay else set()
        if self._is_quantity or self._kept:
            self._label = ""
        is_headed_so = matching((heading,), _TOKEN_HEADINGS)
        self._is_tokens = bool(is_headed_so) and _is_most([" " not in value for value in sample])

    def _vote(self, sample: list[str]) -> tuple[str, set[tuple[bool, ...]], bool]:
        """Returns the type that most values are as a whole, and the shapes of those values.

        The third result is whether the model is sure of nothing in any value.
        """
        short = [value for value in sample if len(value) <= _MAX_VALUE]
        found = list(self._rewriter.mentions(Passage(v, heading=self._heading) for v in short))
        whole = {
            value: max(spans, key=lambda each: each.confident)
            for value, own in zip(short, found, strict=True)
            if (spans := [m for m in own if m.end - m.start == len(value) and m.label != "O"])
        }
        votes = Counter[str]()
        for mention in whole.values():
            votes[mention.label] += 2 if mention.confident else 1
        label = next((label for label, count in votes.most_common(1) if count > len(sample)), "")
        shapes = {_shape(value) for value, mention in whole.items() if mention.label == label}
        is_doubtful = short == sample and not any(m.confident for own in found for m in own)
        return label, shapes, is_doubtful

    def _fits_quantity(self, value: str) -> bool:
        """Tells whether this is a number too short to identify anyone, or else an amount."""
        if not (number := _NUMBER.fullmatch(value)):
            return False
        digits = re.sub("[.,]", "", number[1])
        if len(digits) > 2 and digits.startswith("0"):
            return False
        is_like_amount = len(digits) < 9 or digits.endswith("000") or "," in number[1]
        return len(digits) < 5 or (self._is_amount and is_like_amount)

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
        if value in self._kept:
            return None
        if (self._is_quantity and self._fits_quantity(value)) or _TAGS.fullmatch(value):
            return Passage(cell, is_prose=False)
        if self._label and len(value) <= _MAX_VALUE:
            if _NOT_A_VALUE.fullmatch(value):
                return None
            if _shape(value) in self._shapes and value.count(" ") < 6:
                return Passage(cell, heading=self._heading, label=self._label)
        return Passage(cell, heading=self._heading)

    def _token_passages(self, cells: Sequence[str]) -> Passages:
        """Reads a word in each row as running text, and hides each word of an entity."""
        [mentions] = self._rewriter.mentions([Passage(" ".join(cells))])
        labels = {at: m.label for m in mentions if m.label != "O" for at in range(m.start, m.end)}
        passages, start = Passages(), 0
        for cell in cells:
            label = next(filter(None, map(labels.get, range(start, start + len(cell)))), "")
            passages.append(Passage(cell, False, label=label) if cell.strip() else None)
            start += len(cell) + 1
        return passages


def _is_most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def _shape(value: str) -> tuple[bool, ...]:
    """Tells whether a value has letters, digits, and marks that part one thing from another."""
    return tuple(bool(re.search(kind, value)) for kind in (r"[^\W\d]", r"\d", r"[,;:(\[\n]| - "))
