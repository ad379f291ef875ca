"""Keeps the key, a table of placeholders and the texts that they stand for, and restores those.

The file is CSV in UTF-8 with the columns `placeholder`, `type`, `text` and `count`. A placeholder
has a row for each way that it was written, and its first row has the text that `unmask` restores.
Every later release must be able to read this format.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from vnner.errors import DataError, Place
from vnner.files import atomic_path, guarded_output
from vnner.formats.documents.pieces import Replacement
from vnner.masking.passages import Passage, Rewriter

_COLUMNS = ("placeholder", "type", "text", "count")
# A spreadsheet may have saved the key again, with another separator or a title.
_HEADING = re.compile(r'(?im)^[ "]*placeholder[ "]*([,;\t])\W*type\W+text\W+count\b')
# Excel would run such a cell as a formula or read it as a number, unless an apostrophe is first.
_NEEDS_APOSTROPHE = re.compile(r"[\s'=+\-@＝＋－＠]|[\d.,/:%()eE-]+$")
# Most texts have no placeholder, and this is far quicker to search for than a whole one.
_END_OF_PLACEHOLDER = re.compile(r"_\d|\](?<=[\d \\]\])")
_BAD_ROW = "this row needs a placeholder such as [PER_1], a type, a text and a count. Correct it."


class PlaceholderKey:
    """Records the placeholders that have been given out.

    Attributes:
        texts: The text to restore for each placeholder.
        counts: How often each pair of a placeholder and a text was hidden.
        last_numbers: The highest number of each type.
        reserved: The placeholders, in upper case, that the input already had.
    """

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.counts: Counter[tuple[str, str]] = Counter()
        self.last_numbers: Counter[str] = Counter()
        self.reserved: set[str] = set()
        # A reviewer's own columns are written back. Their headings are under the key None.
        self._notes: dict[tuple[str, str] | None, list[str]] = {}

    def add(self, label: str, text: str) -> str:
        """Returns a new placeholder for `text`."""
        number = self.last_numbers[label] + 1
        while (placeholder := f"[{label}_{number}]").upper() in self.reserved:
            number += 1
        self.last_numbers[label], self.texts[placeholder] = number, text
        return placeholder

    @classmethod
    def read(cls, path: Path) -> "PlaceholderKey":
        key, place = cls(), Place(str(path))
        try:
            content = path.read_bytes().decode("utf-8-sig", "surrogatepass")
        except OSError as error:
            raise DataError(f"the key cannot be read: {error.strerror}.", place) from None
        except UnicodeError:
            raise DataError('the key is not UTF-8. Save it as "CSV UTF-8".', place) from None
        if not content.strip():
            return key
        if not (heading := _HEADING.search(content)):
            raise DataError(f"this is not a key, whose columns are {', '.join(_COLUMNS)}.", place)
        lines = io.StringIO(content[heading.start() :], newline="")
        rows = csv.reader(lines, delimiter=heading[1], skipinitialspace=True)
        try:
            key._notes[None] = next(rows)[len(_COLUMNS) :]
            for placeholder, _, cell, count, *notes in filter(any, rows):
                if not cell:
                    raise ValueError
                (label, number), text = parse_placeholder(placeholder), cell.removeprefix("'")
                key.last_numbers[label] = max(key.last_numbers[label], number)
                key.texts.setdefault(placeholder, text)
                key.counts[placeholder, text] += int(count or 0)
                key._notes[placeholder, text] = notes
        except (ValueError, csv.Error):
            line = content.count("\n", 0, heading.start()) + rows.line_num
            raise DataError(_BAD_ROW, place._replace(line=line)) from None
        return key

    def write(self, path: Path) -> None:
        """Writes the key atomically. Only its owner can read a new one."""
        # The sort is stable, so the text to restore stays first.
        rows = sorted(
            dict.fromkeys([*self.texts.items(), *self.counts]),
            key=lambda row: parse_placeholder(row[0]),
        )
        with guarded_output(path, ()), atomic_path(path) as draft:
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8-sig", errors="surrogatepass", newline="") as out:
                writer = csv.writer(out)
                writer.writerow([*_COLUMNS, *self._notes.get(None, ())])
                for row in rows:
                    cells = row[0], _safe_cell(parse_placeholder(row[0])[0]), _safe_cell(row[1])
                    writer.writerow([*cells, self.counts[row], *self._notes.get(row, ())])


class Unmasker(Rewriter):
    """Restores the placeholders of a key.

    Attributes:
        unknown: The placeholders met so far that the key lacks. They are left as they are.
    """

    def __init__(self, key: PlaceholderKey) -> None:
        self._texts = {placeholder.upper(): text for placeholder, text in key.texts.items()}
        self._labels = list(key.last_numbers)
        self.unknown: set[str] = set()

    def replacements(self, passages: Iterable[Passage]) -> Iterator[list[Replacement]]:
        for passage in passages:
            found = list(find_placeholders(passage.text, self._labels))
            self.unknown.update(name for _, _, name in found if name not in self._texts)
            known = ((a, b, self._texts[name]) for a, b, name in found if name in self._texts)
            if part := passage.name_part:
                known = ((a, b, " ".join(text.split()[slice(*part)])) for a, b, text in known)
            yield list(known)


def find_placeholders(text: str, labels: Iterable[str]) -> Iterator[Replacement]:
    r"""Yields each placeholder of these types, with its standard form in upper case as the text.

    A language model may write `[PER_1]` as `PER_1`, `[Per 1]` or, in Markdown, `\[PER\_1\]`.
    """
    if not _END_OF_PLACEHOLDER.search(text):
        return
    names = "|".join(re.escape(label).replace("_", r"\\?_") for label in sorted(labels)) or "PER"
    in_brackets = rf"\\?\[ ?(?i:({names}))(?:\\?_|[ -])?(\d{{1,9}}) ?\\?\]"
    bare = rf"(?<![^\W_])({names})\\?_(\d{{1,9}})(?![^\W_])"
    for match in re.finditer(f"{in_brackets}|{bare}", text):
        label, number = filter(None, match.groups())
        yield match.start(), match.end(), f"[{label}_{int(number)}]".replace("\\", "").upper()


def parse_placeholder(placeholder: str) -> tuple[str, int]:
    """Returns the type and the number of a placeholder such as `[PER_1]`."""
    if not (match := re.fullmatch(r"\[(.+)_([0-9]{1,9})\]", placeholder)):
        raise ValueError(placeholder)
    return match[1], int(match[2])


def _safe_cell(text: str) -> str:
    return f"'{text}" if _NEEDS_APOSTROPHE.match(text) else text
