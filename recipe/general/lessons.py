"""Step 2: unlabelled sentences that the first tagger finds hard, as the teacher labels them."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from transformers import AutoModelForTokenClassification, AutoTokenizer

from recipe.general.teacher import DEVICE, LONGEST, Batch, by_length
from recipe.records import LABELS, Record, load, save, sentences
from recipe.sources import read_source
from vnner.model.folder import load_model
from vnner.tagging.decoder import Decoder, Scores
from vnner.tagging.network import Network
from vnner.text.layout import Layout
from vnner.text.spans import from_tokens
from vnner.text.units import unit_offsets, units

# For each source, the units that the teacher labels.
_UNITS = {
    "news": 1_150_000,
    "recent_news": 230_000,
    "wikipedia": 260_000,
    "web": 130_000,
    "laws": 40_000,
    "reviews": 130_000,
    "comments": 90_000,
    "forum": 110_000,
    "customers": 20_000,
    "jobs": 40_000,
}
_POOL = 9  # times as many are looked at
_MARKUP = re.compile(r"[=|{}<>^]|ISBN")
_TEACHERS_WEIGHT = 0.7  # in the mean of its log probabilities and the first tagger's
_LEAST_SCORE = 0.4  # a sentence with a less likely entity is left out
_CHUNK = 4000  # sentences


def _marginals(network: Network, records: Sequence[Record]) -> tuple[Scores, Any]:
    """[units, tags], and the sentences' bounds."""
    layout = Layout([from_tokens(units(record["text"])) for record in records], "syllable")
    return np.concatenate(list(network.marginals(layout))), layout.bounds


def _chunks(records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    return (records[start : start + _CHUNK] for start in range(0, len(records), _CHUNK))


def _pool(data: Path, source: str, measuring: set[str]) -> list[Record]:
    documents = [each for each in read_source(data, source) if not each.reserved]
    random.Random(0).shuffle(documents)
    pool: dict[str, Record] = {}
    size = 0
    for sentence in chain.from_iterable(sentences({"id": d.id, "text": d.text}) for d in documents):
        text = sentence["text"]
        length = len(units(text))
        if length <= LONGEST and text not in measuring and not _MARKUP.search(text):
            size += length * (pool.setdefault(text, sentence) is sentence)
        if size > _POOL * _UNITS[source]:
            break
    return list(pool.values())


def _hardest(pool: list[Record], network: Network, wanted: int) -> list[Record]:
    """By the doubt that a sentence holds for each unit that the teacher must read."""
    doubts, lengths = [], []
    for chunk in _chunks(pool):
        marginals, bounds = _marginals(network, chunk)
        doubts.append(np.add.reduceat(np.sqrt((1 - marginals.max(axis=1)).clip(0)), bounds[:-1]))
        lengths.append(np.diff(bounds))
    length = np.concatenate(lengths)
    order = (-np.concatenate(doubts) / (length + 15)).argsort()
    # The very hardest are mostly in other languages, or no sentences at all.
    order = order[len(order) // 200 :]
    return [pool[number] for number in order[: length[order].cumsum().searchsorted(wanted)]]


class Teachers:
    """The two know different things: XLM-R the world's names, the first tagger our conventions."""

    def __init__(self, teacher: Path, network: Network) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(teacher)
        model = AutoModelForTokenClassification.from_pretrained(teacher, dtype=torch.bfloat16)
        self._model, self._network = model.to(DEVICE), network
        self._decoder = Decoder(np.zeros((model.num_labels,) * 2, np.float32))

    @torch.inference_mode()
    def label(self, records: Sequence[Record]) -> Iterator[tuple[Record, float]]:
        """Each sentence with its labels, and the probability of the least likely of them."""
        for group in by_length(records, self._tokenizer, 2048):
            own = Batch(group, self._tokenizer).log_probabilities(self._model).cpu().numpy()
            marginals, bounds = _marginals(self._network, group)
            scores = _TEACHERS_WEIGHT * own + (1 - _TEACHERS_WEIGHT) * np.log(marginals + 1e-6)
            spans, chances = self._decoder.decode(scores, bounds, np.arange(len(own) + 2), True)
            owners = bounds.searchsorted(spans[:, 0], "right") - 1
            for number, record in enumerate(group):
                starts, ends = unit_offsets(record["text"])
                label = [
                    [
                        int(starts[first - bounds[number]]),
                        int(ends[stop - 1 - bounds[number]]),
                        LABELS[kind],
                    ]
                    for first, stop, kind in spans[owners == number]
                ]
                yield record | {"label": label}, chances[owners == number].min(initial=1)


def main(data: Path, first: Path, teacher: Path, output: Path) -> None:
    """Writes a file for each source in `output`, and leaves those that are there already."""
    network = Network(load_model(first))
    teachers = Teachers(teacher, network)
    measured = load(
        *data.glob("real/dev-*"), *data.glob("real/test-*"), *data.glob("general/[dt]e*")
    )
    measuring = {sentence["text"] for record in measured for sentence in sentences(record)}
    for source, wanted in _UNITS.items():
        if not (file := output / f"{source}.jsonl").exists():
            hard = _hardest(_pool(data, source, measuring), network, wanted)
            save((r for r, score in teachers.label(hard) if score >= _LEAST_SCORE), file)
            print(f"Labelled {len(hard):,} sentences of {source}.", flush=True)


if __name__ == "__main__":
    typer.run(main)
