"""Finds the public corpora in a data folder, and makes the benchmarks' inputs from them."""

import json
import lzma
import random
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import vnner
from vnner import Document, Entity
from vnner.files import atomic_text
from vnner.formats import write
from vnner.text.sentences import sentence_starts

_PATHS = {
    "phoner": "PhoNER_COVID19/data/syllable/{split}_syllable.conll",
    "phoner-words": "PhoNER_COVID19/data/word/{split}_word.conll",
    "vietbioner": "vietbioner/{split}.txt",
    "germeval": "germeval2014/{split}.tsv.xz",
}
_SPACE_THAT_PRINT_LACKS = re.compile(r" (?=[,.;:!?)%])|(?<=\() ")


class Corpora:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work

    def file(self, corpus: str, split: str) -> Path:
        if corpus != "phoatis":
            return self.data / _PATHS[corpus].format(split=split)
        folder = self.data / "JointIDSF" / "PhoATIS" / "syllable-level" / split
        words, tags = (
            (folder / name).read_text("utf-8").splitlines() for name in ("seq.in", "seq.out")
        )
        rows = (zip(a.split(), b.split(), strict=True) for a, b in zip(words, tags, strict=True))
        lines = ("".join(f"{word} {tag}\n" for word, tag in row) for row in rows)
        return self.made(f"phoatis-{split}.conll", lambda: lines)

    def made(self, name: str, lines: Callable[[], Iterator[str]]) -> Path:
        """Returns a file in the work folder, and writes it first if it is not there yet."""
        path = self.work / name
        if not path.exists():
            with atomic_text(path) as out:
                out.writelines(line + "\n" for line in lines())
        return path

    def sample(self, corpus: str, count: int, seed: int = 0) -> Path:
        """Samples training sentences. A seed's smaller samples are part of its larger ones."""
        path = self.work / f"{corpus}-random-{count}-seed{seed}.conll"
        if not path.exists():
            documents = sentences_of(self.file(corpus, "train"))
            random.Random(seed).shuffle(documents)
            write(documents[:count], path)
        return path

    def wikipedia(self, every: int = 1) -> Path:
        """Returns a file with one paragraph on each line, taking one paragraph in `every`."""

        def paragraphs() -> Iterator[str]:
            with lzma.open(self.data / "viwiki/articles.jsonl.xz", "rt", encoding="utf-8") as lines:
                for line in lines:
                    yield from filter(str.strip, json.loads(line)["text"].splitlines())

        chosen = (text for number, text in enumerate(paragraphs()) if number % every == 0)
        return self.made(f"wikipedia-{every}.txt", lambda: chosen)

    def retyped(self, file: Path, retype: Callable[[str], str], name: str) -> Path:
        """Writes the file's records as plain text, changed by `retype`, with their entities."""
        path = self.work / f"{file.stem}-{name}.jsonl"
        write((_retyped(document, retype) for document in vnner.read(file)), path)
        return path


def sentences_of(file: Path) -> list[Document]:
    """Reads sentences without their original lines, so that they can be reordered."""
    return [Document(d.text, d.entities, d.tokens) for d in vnner.read(file) if d.tokens]


def sentences_in(text: Path) -> Iterator[str]:
    """Yields the sentences of a file that has one paragraph on each line."""
    with text.open(encoding="utf-8") as paragraphs:
        for paragraph in map(str.strip, paragraphs):
            edges = [0, *sorted(sentence_starts(paragraph)), len(paragraph)]
            yield from (paragraph[start:end].strip() for start, end in pairwise(edges))


def as_printed(text: str) -> str:
    return _SPACE_THAT_PRINT_LACKS.sub("", text.replace("_", " "))


def _retyped(document: Document, retype: Callable[[str], str]) -> Document:
    text, done, entities = "", 0, []
    for entity in document.entities:
        text += retype(document.text[done : entity.start])
        name = retype(entity.text)
        entities.append(Entity(len(text), len(text) + len(name), entity.label, name))
        text, done = text + name, entity.end
    return Document(text + retype(document.text[done:]), entities)
