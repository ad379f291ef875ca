"""Step 1: stores all the unlabelled text, as distinct sentences of numbered forms."""

import json
import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray

from recipe.names import Names
from recipe.personal import Pseudonyms
from recipe.sources import SOURCES, read_source
from vnner.document import Document
from vnner.text.layout import Layout, batches
from vnner.text.units import Offsets

# The other sources are small, and in some people spell their numbers in ways that only labels find.
_SOURCES = ("news", "web", "wikipedia", "laws", "papers", "social", "reviews", "listings", "jobs")
_SHORTEST, _LONGEST = 2, 120  # in units. Longer sentences are tables and lists.
_SOURCE_POWER = 0.7  # A source's share of a sample is its size to this power.


class Text(NamedTuple):
    forms: list[str]
    units: NDArray[np.int32]  # [units]: which form
    bounds: Offsets  # [sentences + 1]
    sources: NDArray[np.int8]  # [sentences]: the position in _SOURCES

    @classmethod
    def load(cls, work: Path) -> "Text":
        arrays = np.load(work / "text.npz")
        forms = json.loads((work / "forms.json").read_text("utf-8"))
        return cls(forms, arrays["units"], arrays["bounds"], arrays["sources"])

    def words(self, sentence: int) -> list[str]:
        first, stop = self.bounds[sentence : sentence + 2]
        return [self.forms[form] for form in self.units[first:stop].tolist()]

    def sample(self, units: int, random: np.random.Generator) -> Offsets:
        """Samples sentences with about this many units in all. Small sources are oversampled."""
        lengths = np.diff(self.bounds)
        weights = np.bincount(self.sources, lengths) ** (_SOURCE_POWER - 1)
        order = (random.exponential(size=len(lengths)) / weights[self.sources]).argsort()
        return order[: lengths[order].cumsum().searchsorted(units)]


class _Numbering(dict[str, int]):
    def __missing__(self, form: str) -> int:
        self[form] = number = len(self)
        return number


def _documents(data: Path, source: str) -> Iterator[Document]:
    rng = random.Random(0)
    disguised = Pseudonyms(Names(data / "names", rng), rng)
    for _, text, reserved in read_source(data, source):
        if not reserved:
            streets = source in ("listings", "jobs")
            yield Document(disguised(text, streets=streets) if SOURCES[source].personal else text)


def main(data: Path, work: Path) -> None:
    numbering, seen = _Numbering(), set[int]()
    units, lengths, sources = [], [], []
    for number, source in enumerate(_SOURCES):
        for batch in batches(_documents(data, source)):
            layout = Layout(batch, "syllable")
            forms = np.fromiter(map(numbering.__getitem__, layout.forms(slice(None))), np.int32)
            sizes = np.diff(layout.bounds)
            kept = (sizes >= _SHORTEST) & (sizes <= _LONGEST)
            for sentence, (first, stop) in enumerate(pairwise(layout.bounds.tolist())):
                key = hash(forms[first:stop].tobytes())
                kept[sentence] &= key not in seen
                seen.add(key)
            units.append(forms[np.repeat(kept, sizes)])
            lengths.append(sizes[kept])
            sources.append(np.full(kept.sum(), number, np.int8))
        print(f"{sum(map(len, units)):,} units, up to {source}", flush=True)
    work.mkdir(parents=True, exist_ok=True)
    (work / "forms.json").write_text(json.dumps(list(numbering)), "utf-8")
    bounds = np.concatenate([[0], *lengths]).cumsum()
    np.savez(
        work / "text.npz",
        units=np.concatenate(units),
        bounds=bounds,
        sources=np.concatenate(sources),
    )


if __name__ == "__main__":
    typer.run(main)
