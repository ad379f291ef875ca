"""Step 1: fine-tunes the teacher, XLM-R large, on the labelled text."""

import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

import vnner
from recipe.labelled import TRAINING_GENRES, public_sentences, real_text, written_text
from recipe.records import LABELS, Record, sentences
from recipe.sources import source_of
from vnner.kernels.tags import encode_spans, tags_for
from vnner.text.units import unit_offsets, units
from vnner.training.encoder import Encoder

TAGS = tags_for(len(LABELS)).total
MAX_UNITS = 150  # Longer sentences are mostly tables and lists.

# To suit a CPU, only the first 18 of the 24 layers are used, and the first 12 are frozen.
_LAYERS, _FROZEN_LAYERS = 18, 12
_UNITS_PER_SOURCE = 20_000
_LEARNING_RATE = 1e-4
_SHARDS = 4  # The teacher is saved after each shard, so an interrupted run loses at most one.
_EMPTY_SHARE = 0.25  # This share is kept of the sentences without an entity, which teach the least.


def _tags(record: Record) -> NDArray[np.int64]:
    starts, ends = unit_offsets(record["text"])
    spans, done = [], 0
    for start, end, label in sorted(record["label"]):
        first, stop = max(ends.searchsorted(start, "right"), done), starts.searchsorted(end)
        if first < stop:
            spans.append((first, done := stop, LABELS.index(label)))
    return encode_spans(np.array(spans, np.int64).reshape(-1, 3), len(starts), len(LABELS))


def _training_sentences(data: Path, first: Path, rng: random.Random) -> list[Record]:
    # These genres are long and regular, and the teacher will label none of them.
    real = real_text(data, rng, sorted(set(TRAINING_GENRES) - {"contacts", "listings", "papers"}))
    found = [each for r in real for each in sentences(r, source_of(r["id"]).wrapped)]
    for record in written_text() + public_sentences(data, vnner.load(first)):
        found += sentences(record)
    kept, taken = [], Counter[str]()
    distinct = list({each["text"]: each for each in found}.values())
    for sentence in rng.sample(distinct, len(distinct)):
        source, length = sentence.get("id", "").partition("/")[0], len(units(sentence["text"]))
        is_useful = length <= MAX_UNITS and (sentence["label"] or rng.random() < _EMPTY_SHARE)
        if is_useful and taken[source] < _UNITS_PER_SOURCE:
            kept.append(sentence)
            taken[source] += length
    return rng.sample(kept, len(kept))


def fine_tune(examples: list[Record], pretrained: str, output: Path) -> None:
    """Makes one pass over `examples`, and resumes from a checkpoint beside `output` if any."""
    checkpoints = [output.with_name(f"{output.name}-{shard}") for shard in range(_SHARDS)]
    done = max((n + 1 for n, folder in enumerate(checkpoints) if folder.exists()), default=0)
    # One pass cannot overfit, so dropout would only slow it down.
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    start = checkpoints[done - 1] if done else pretrained
    encoder = Encoder(start, TAGS, None, num_hidden_layers=_LAYERS, **no_dropout)
    body = encoder.network.base_model
    for module in (body.embeddings, *body.encoder.layer[:_FROZEN_LAYERS]):
        module.requires_grad_(False)
    for shard in range(done, _SHARDS):
        part = examples[shard::_SHARDS]
        encoder.fine_tune(
            [units(record["text"]) for record in part],
            list(map(_tags, part)),
            epochs=1,
            learning_rate=_LEARNING_RATE * (1 - shard / _SHARDS),
            batch_subwords=512,
            seed=shard,
        )
        encoder.save(unfinished := output.with_name(f"{output.name}-unfinished"))
        unfinished.rename(checkpoints[shard])
        if shard:
            shutil.rmtree(checkpoints[shard - 1])
        print(f"Trained on shard {shard + 1} of {_SHARDS}.", flush=True)
    shutil.rmtree(output, ignore_errors=True)
    checkpoints[-1].rename(output)


def main(
    data: Path, first: Path, output: Path, pretrained: str = "FacebookAI/xlm-roberta-large"
) -> None:
    fine_tune(_training_sentences(data, first, random.Random(0)), pretrained, output)


if __name__ == "__main__":
    typer.run(main)
