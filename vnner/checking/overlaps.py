"""Finds records that occur in more than one file. Such leakage inflates a test score."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from vnner.checking.result import Overlap
from vnner.errors import Place
from vnner.text.normal import Speller

# A line that thousands of files share is compared only with the first few.
_MOST_FILES = 10


def overlaps(texts: Mapping[str, Iterable[tuple[str, Place]]], speller: Speller) -> list[Overlap]:
    """Compares each file with those before it. `texts` holds the records of each file."""
    if len(texts) < 2:
        return []
    # This maps the hash of a record's words to its first place in each file.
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
