"""Records that occur in more than one file, which makes a test score too good."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from vnner.checking.result import Overlap
from vnner.errors import Place
from vnner.text.phrases import Speller

# A line that thousands of files share is compared with the first few alone.
_MOST_FILES = 10


def overlaps(texts: Mapping[str, Iterable[tuple[str, Place]]], speller: Speller) -> list[Overlap]:
    """Each file against those before it. `texts` holds each file's records and their places."""
    if len(texts) < 2:
        return []
    # For the hash of each record's words, where it first occurs in each file.
    firsts: defaultdict[int, dict[str, Place]] = defaultdict(dict)
    own_texts = {file: {text for text, _ in records} for file, records in texts.items()}
    shared: dict[tuple[str, str], Overlap] = {}
    for file, records in texts.items():
        for text, place in records:
            if not (words := speller.phrase(text)):
                continue
            seen = firsts[hash(words)]
            for other, there in seen.items():
                if other != file:
                    overlap = shared.setdefault((file, other), Overlap(file, other))
                    overlap.places.append((place, there))
                    overlap.identical += text in own_texts[other]
            if len(seen) < _MOST_FILES:
                seen.setdefault(file, place)
    return list(shared.values())
