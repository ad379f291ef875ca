"""The teacher: XLM-R, fine-tuned on the labelled sentences, which then labels Wikipedia."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from tqdm import tqdm
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from recipe.records import Record, labelled, load, save
from vnner.document import Entity
from vnner.kernels.tags import encode_spans, tags_for
from vnner.tagging.decoder import Decoder
from vnner.text.spans import Adjustments, flat_spans
from vnner.text.units import unit_offsets, units

LABELS = ("LOC", "ORG", "PER")
TAGS = tags_for(len(LABELS)).total
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

app = typer.Typer()


class Batch:
    """Sentences in subwords. A unit's scores are those of its first subword."""

    def __init__(self, records: Sequence[Record], tokenizer: Any) -> None:
        words = [units(record["text"]) for record in records]
        encoded = tokenizer(words, is_split_into_words=True, padding=True)
        self.inputs = {key: torch.from_numpy(np.array(encoded[key])).to(DEVICE) for key in encoded}
        self.bounds = np.cumsum([0, *map(len, words)])
        self.firsts = []
        for row, sentence in enumerate(words):
            owners = encoded.word_ids(row)
            first = {owner: at for at, owner in reversed(list(enumerate(owners)))}
            self.firsts += [row * len(owners) + first.get(unit, 0) for unit in range(len(sentence))]

    def scores(self, model: Any) -> torch.Tensor:
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
            logits: torch.Tensor = model(**self.inputs).logits
        return logits.flatten(0, 1)[torch.tensor(self.firsts)].float().log_softmax(1)


def _gold(record: Record) -> torch.Tensor:
    starts, ends = unit_offsets(record["text"])
    entities = [Entity(start, end, label, "") for start, end, label in record["label"]]
    spans = flat_spans(entities, starts.tolist(), ends.tolist(), Adjustments())
    rows = np.array([(first, stop, LABELS.index(label)) for first, stop, label in spans], np.int64)
    return torch.from_numpy(encode_spans(rows.reshape(-1, 3), len(starts), len(LABELS)))


def _by_length(records: Sequence[Record], size: int, jitter: float = 0) -> Iterator[list[Record]]:
    ordered = sorted(records, key=lambda r: len(r["text"]) * random.uniform(1, 1 + jitter))
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


@app.command()
def train(
    data: Path,
    output: Path,
    base: str = "FacebookAI/xlm-roberta-base",
    seed: int = 0,
    epochs: int = 3,
) -> None:
    random.seed(seed)
    torch.manual_seed(seed)
    tokenizer = AutoTokenizer.from_pretrained(base)
    model = AutoModelForTokenClassification.from_pretrained(base, num_labels=TAGS).to(DEVICE)
    model.base_model.embeddings.requires_grad_(False)
    records = labelled(data, "train")
    plan: list[list[Record]] = []
    for _ in range(epochs):
        groups = list(_by_length(records, 32, jitter=0.5))
        plan += random.sample(groups, len(groups))
    optimiser = torch.optim.AdamW(model.parameters(), lr=7e-5, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(plan) // 10, len(plan))
    model.train()
    for group in tqdm(plan, disable=None):
        gold = torch.cat([_gold(record) for record in group]).to(DEVICE)
        loss: Any = torch.nn.functional.nll_loss(Batch(group, tokenizer).scores(model), gold)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)


@app.command()
@torch.inference_mode()
def label(sentences: Path, teacher: Path, output: Path) -> None:
    """A sentence is left out if the teacher doubts any of its entities."""
    tokenizer = AutoTokenizer.from_pretrained(teacher)
    model = AutoModelForTokenClassification.from_pretrained(teacher).to(DEVICE)
    decoder = Decoder(np.zeros((TAGS, TAGS), np.float32))
    records = load(sentences)
    for group in tqdm(list(_by_length(records, 256)), disable=None):
        batch = Batch(group, tokenizer)
        scores = batch.scores(model).cpu().numpy()
        spans, chances = decoder.decode(scores, batch.bounds, np.arange(len(scores) + 2), True)
        owners = batch.bounds.searchsorted(spans[:, 0], "right") - 1
        for number, record in enumerate(group):
            starts, ends = unit_offsets(record["text"])
            own, at = owners == number, batch.bounds[number]
            if chances[own].min(initial=1) >= 0.5:
                record["label"] = [
                    [int(starts[first - at]), int(ends[stop - 1 - at]), LABELS[kind]]
                    for first, stop, kind in spans[own]
                ]
    save((record for record in records if "label" in record), output)


if __name__ == "__main__":
    app()
