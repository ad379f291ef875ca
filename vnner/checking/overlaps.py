"""Records that occur in more than one file, which makes a test score too good."""

from collections import defaultdict

from vnner.checking.phrases import Phrase
from vnner.checking.result import Overlap
from vnner.errors import Place

# A line that thousands of files share is compared with the first few alone.
_MOST_FILES = 10


class Overlaps:
    def __init__(self) -> None:
        # For the hash of each record's words, where it first occurs in each file.
        self._seen: defaultdict[int, dict[str, Place]] = defaultdict(dict)
        self._texts: set[int] = set()
        self._shared: dict[tuple[str, str], Overlap] = {}

    def add(self, file: str, text: str, words: Phrase, place: Place) -> None:
        if not words:
            return
        seen = self._seen[hash(words)]
        for other, there in seen.items():
            if other != file:
                overlap = self._shared.setdefault((file, other), Overlap(file, other))
                overlap.places.append((place, there))
                overlap.identical += hash((other, text)) in self._texts
        if len(seen) < _MOST_FILES:
            seen.setdefault(file, place)
        self._texts.add(hash((file, text)))

    def found(self) -> list[Overlap]:
        """Each file against those given before it."""
        return list(self._shared.values())
