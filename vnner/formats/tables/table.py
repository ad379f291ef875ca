"""Holds the rows of a table from any kind of file, and finds its heading."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from vnner.formats.headings import matching

_SAMPLE_ROWS = 30  # The heading is looked for in this many rows that are not blank.


class Row(NamedTuple):
    """Holds one row of a table, with each cell as a spreadsheet shows it."""

    line: int
    cells: list[str]
    # The row as its file stores it, which is what a changed row is written from.
    stored: Any = None
    # Whether its quotation marks break the rules of CSV, so that it was cut at every separator.
    is_misquoted: bool = False

    @property
    def filled(self) -> int:
        """Counts the cells that are not blank."""
        return sum(1 for cell in self.cells if cell.strip())


class Table:
    """A table is read once, from top to bottom. `separator` is empty unless it is CSV."""

    def __init__(
        self, rows: Iterable[Row], separator: str = "", is_idle: Callable[[], bool] = lambda: False
    ) -> None:
        """Reads the first rows, but does not wait for them once `is_idle` is true of a pipe."""
        self.separator = separator
        self.sample: list[Row] = []
        self._start, self._rest = list[Row](), iter(rows)
        for row in self._rest:
            self._start.append(row)
            if row.filled:
                self.sample.append(row)
            if len(self.sample) == _SAMPLE_ROWS or (self.sample and is_idle()):
                break

    def __iter__(self) -> Iterator[Row]:
        """Yields every row, with titles, the heading and blank rows."""
        return chain(self._start, self._rest)

    def heading(self, names: Sequence[str]) -> Row | None:
        """Returns the heading that has one of `names`, if there is one.

        A row with one cell is taken only if no wider row fits, since a title may be that name.
        """
        found = [
            row
            for index, row in enumerate(self.sample)
            if matching(tuple(row.cells), tuple(names)) and self._is_below_title(index, names)
        ]
        return min(found, key=lambda row: row.filled == 1, default=None)

    def first_full_row(self) -> Row | None:
        """Returns the first row below any title, which fills at most half of a full row."""
        most = max((row.filled for row in self.sample), default=0)
        return next((row for row in self.sample if 2 * row.filled > most), None)

    def _is_below_title(self, index: int, names: Sequence[str]) -> bool:
        row, above = self.sample[index], self.sample[:index]
        widest = max((title.filled for title in above), default=0)
        if widest < 2:
            return True
        # The rows above may be a letterhead. Or this is a record with a value such as `text`.
        stands_apart = row.filled > widest or row.line > above[-1].line + 1
        recurs = any(
            other.cells != row.cells and matching(tuple(other.cells), tuple(names))
            for other in self.sample
        )
        return stands_apart and not recurs and not any(map(str.isdecimal, row.cells))
