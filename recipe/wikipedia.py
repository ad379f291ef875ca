"""Wikipedia as clean sentences: all for the word vectors, and a choice for the teacher."""

import json
import lzma
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import typer

from recipe.records import Record, labelled, save
from vnner.text.sentences import sentence_starts

_MARKUP = re.compile(r"[=|{}<>^\[\]]|http|ISBN")
_OF_ONE_PATTERN = 3  # bots wrote thousands of stubs that differ only in names and numbers


def sentences(data: Path) -> Iterator[Record]:
    held_out = {record["text"] for split in ("dev", "test") for record in labelled(data, split)}
    seen: set[str] = set()
    patterns: Counter[int] = Counter()
    with lzma.open(data / "viwiki" / "articles.jsonl.xz", "rt", encoding="utf-8") as articles:
        for line in articles:
            article = unicodedata.normalize("NFC", json.loads(line)["text"])
            # Names of Vietnam's own people and places matter most, and are denser in such articles.
            domestic = article.count("Việt Nam") * 2500 > len(article)
            for start, end in pairwise([0, *sorted(sentence_starts(article)), len(article)]):
                words = article[start:end].split()
                text, plain = " ".join(words), [word for word in words if word.islower()]
                if not 5 <= len(words) <= 80 or _MARKUP.search(text):
                    continue
                if 3 * sum(not word.isascii() for word in words) < len(words):
                    continue  # references in other languages
                pattern = hash(tuple(plain))
                patterns[pattern] += 1
                if (
                    patterns[pattern] <= _OF_ONE_PATTERN
                    and text not in seen
                    and text not in held_out
                ):
                    seen.add(text)
                    yield {"text": text, "domestic": domestic}


def _is_chosen(text: str, domestic: bool) -> bool:
    """About 3 million words in all, most of them in sentences that may hold a name."""
    has_capitals = any(word[0].isupper() for word in text.split()[1:])
    share = (0.8 if domestic else 0.25) * (1 if has_capitals else 0.25)
    return zlib.crc32(text.encode()) < share * 2**32


def main(data: Path, everything: Path, chosen: Path) -> None:
    records = list(sentences(data))
    save(records, everything)
    save(({"text": record["text"]} for record in records if _is_chosen(**record)), chosen)


if __name__ == "__main__":
    typer.run(main)
