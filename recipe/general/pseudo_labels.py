"""Step 2: pseudo-labels the raw sentences that the first tagger is least sure of."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import typer

from recipe.general.teacher import MAX_UNITS, TAGS
from recipe.records import LABELS, Record, load, save, sentences
from recipe.sources import SOURCES, read_source
from vnner.model.folder import load_model
from vnner.tagging.decoder import Decoder, Floats
from vnner.tagging.predictor import Predictor
from vnner.text.layout import Layout
from vnner.text.spans import from_tokens
from vnner.text.units import Offsets, unit_offsets, units
from vnner.training.encoder import Encoder

# Each source has two sample sizes, in units. Both models label the first sample, which is the most
# uncertain. The teacher is slow, so the first tagger labels the second alone, in genres it knows.
_UNITS = {
    "judgments": (25_000, 0),
    "stories": (75_000, 0),
    "products": (30_000, 0),
    "comments": (50_000, 60_000),
    "forum": (60_000, 100_000),
    "reviews": (30_000, 80_000),
    "customers": (10_000, 20_000),
    "recent_news": (40_000, 130_000),
    "wikipedia": (0, 120_000),
    "web": (0, 50_000),
    "laws": (0, 20_000),
    "jobs": (0, 40_000),
    "news": (50_000, 450_000),
}
_POOL_FACTOR = 12  # The sentences are chosen from a pool that is this many times larger.
_MARKUP = re.compile(r"[=|{}<>^]|ISBN")
# These weigh the teacher's log probabilities against the first tagger's, and were tuned on the dev
# sets. A genre is new to the first tagger if it has no second sample.
_TEACHER_WEIGHT, _TEACHER_WEIGHT_IN_NEW_GENRES = 0.4, 0.75
_MIN_CONFIDENCE = 0.4  # A sentence with a less likely entity is left out.
_CHUNK_SENTENCES = 4000


def _marginals(predictor: Predictor, records: Sequence[Record]) -> tuple[Floats, Offsets]:
    """Returns the tags' probabilities, [units, tags], and the bounds of the sentences."""
    layout = Layout([from_tokens(units(record["text"])) for record in records], "syllable")
    return np.concatenate(list(predictor.marginals(layout))), layout.bounds


def _chunks(records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    return (records[at : at + _CHUNK_SENTENCES] for at in range(0, len(records), _CHUNK_SENTENCES))


def _pool(data: Path, source: str, held_out: set[str]) -> list[Record]:
    documents = [each for each in read_source(data, source) if not each.reserved]
    random.Random(0).shuffle(documents)
    pool: dict[str, Record] = {}
    size = 0
    for document in documents:
        for each in sentences({"id": document.id, "text": document.text}, SOURCES[source].wrapped):
            text, length = each["text"], len(units(each["text"]))
            is_new = text not in held_out and text not in pool
            if is_new and length <= MAX_UNITS and not _MARKUP.search(text):
                pool[text] = each
                size += length
        if size > _POOL_FACTOR * sum(_UNITS[source]):
            break
    return list(pool.values())


def _most_uncertain(
    pool: list[Record], predictor: Predictor, sizes: Sequence[int]
) -> list[list[Record]]:
    """Returns a sample of each size in units, the most uncertain first.

    Uncertainty is counted per unit, since the teacher's time goes with a sentence's length.
    """
    uncertainties, lengths = [], []
    for chunk in _chunks(pool):
        marginals, bounds = _marginals(predictor, chunk)
        by_unit = np.sqrt((1 - marginals.max(axis=1)).clip(0))
        uncertainties.append(np.add.reduceat(by_unit, bounds[:-1]))
        lengths.append(np.diff(bounds))
    length = np.concatenate(lengths)
    order = (-np.concatenate(uncertainties) / (length + 15)).argsort()
    # The most uncertain of all are mostly in other languages, or are not sentences.
    order = order[len(order) // 200 :]
    samples = np.split(order, length[order].cumsum().searchsorted(np.cumsum(sizes)))
    return [[pool[number] for number in sample] for sample in samples[:-1]]


def label(
    records: Sequence[Record], first: Predictor, teacher: Encoder, teacher_weight: float
) -> Iterator[Record]:
    """Yields the sentences that the models label with confidence.

    They are combined because the teacher knows more names, and the first tagger our conventions.
    """
    decoder = Decoder(np.zeros((TAGS, TAGS), np.float32))
    for chunk in _chunks(records):
        marginals, bounds = _marginals(first, chunk)
        scores = np.log(marginals + 1e-6)
        if teacher_weight:
            taught = np.concatenate(teacher.log_probabilities([units(r["text"]) for r in chunk]))
            scores = teacher_weight * taught + (1 - teacher_weight) * scores
        spans, confidences = decoder.decode(scores, bounds, np.arange(len(scores) + 2), True)
        owners = bounds.searchsorted(spans[:, 0], "right") - 1
        for number, (record, offset) in enumerate(zip(chunk, bounds, strict=False)):
            if confidences[owners == number].min(initial=1) >= _MIN_CONFIDENCE:
                starts, ends = unit_offsets(record["text"])
                labels = [
                    [int(starts[start - offset]), int(ends[stop - offset - 1]), LABELS[type_]]
                    for start, stop, type_ in spans[owners == number]
                ]
                yield record | {"label": labels}


def main(data: Path, first: Path, teacher: Path, output: Path) -> None:
    """Writes a file for each source in OUTPUT. Files that are there already are kept."""
    predictor, encoder = Predictor(load_model(first)), Encoder(teacher, TAGS)
    measured = load(
        *data.glob("real/dev-*"), *data.glob("real/test-*"), *data.glob("general/[dt]e*")
    )
    held_out = {sentence["text"] for record in measured for sentence in sentences(record)}
    for source, sizes in _UNITS.items():
        if not (file := output / f"{source}.jsonl").exists():
            hard, easier = _most_uncertain(_pool(data, source, held_out), predictor, sizes)
            weight = _TEACHER_WEIGHT if easier else _TEACHER_WEIGHT_IN_NEW_GENRES
            by_both = label(hard, predictor, encoder, weight)
            save([*by_both, *label(easier, predictor, encoder, 0)], file)
            print(f"Labelled {len(hard) + len(easier):,} sentences of {source}.", flush=True)


if __name__ == "__main__":
    typer.run(main)
