"""Step 1: the teacher, which is XLM-R fine-tuned on the labelled text."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

import vnner
from recipe.labelled import KINDS, public_sentences, real_text, written_text
from recipe.records import LABELS, Record, sentences
from vnner.kernels.tags import encode_spans, tags_for
from vnner.text.units import unit_offsets, units

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LONGEST = 150  # units

_PRETRAINED = "FacebookAI/xlm-roberta-base"
_LAYERS, _FROZEN_LAYERS = 9, 2  # of its 12; the last three mostly serve its own task
_BATCH_SUBWORDS = 768
_PADDING = 4  # torch compiles bfloat16 code anew for each shape, so lengths go in steps of this
_EMPTY_SHARE = 0.35  # of the sentences without an entity, which teach the least


class Batch:
    """Sentences in subwords. A unit's scores are those of its first subword."""

    def __init__(self, records: Sequence[Record], tokenizer: Any) -> None:
        words = [units(record["text"]) for record in records]
        encoded = tokenizer(
            words,
            is_split_into_words=True,
            padding=True,
            truncation=True,
            pad_to_multiple_of=_PADDING,
        )
        self.inputs = {key: torch.from_numpy(np.array(encoded[key])).to(DEVICE) for key in encoded}
        self._firsts = []
        for row, sentence in enumerate(words):
            owners = encoded.word_ids(row)
            first = {owner: at for at, owner in reversed(list(enumerate(owners)))}
            self._firsts += [row * len(owners) + first.get(n, 0) for n in range(len(sentence))]

    def log_probabilities(self, model: Any) -> torch.Tensor:
        """[units, tags]"""
        with torch.autocast(DEVICE, torch.bfloat16):
            logits: torch.Tensor = model(**self.inputs).logits
        return logits.flatten(0, 1)[torch.tensor(self._firsts)].float().log_softmax(1)


def by_length(records: Sequence[Record], tokenizer: Any, subwords: int) -> Iterator[list[Record]]:
    """Batches of about this many subwords, with next to no padding."""
    encoded = tokenizer([units(record["text"]) for record in records], is_split_into_words=True)
    groups: dict[int, list[Record]] = {}
    for record, ids in zip(records, encoded["input_ids"], strict=True):
        groups.setdefault(-(-len(ids) // _PADDING) * _PADDING, []).append(record)
    for length, group in groups.items():
        size = max(subwords // length, 1)
        yield from (group[start : start + size] for start in range(0, len(group), size))


def _gold(record: Record) -> torch.Tensor:
    starts, ends = unit_offsets(record["text"])
    spans, done = [], 0
    for start, end, label in sorted(record["label"]):
        first, stop = max(ends.searchsorted(start, "right"), done), starts.searchsorted(end)
        if first < stop:
            spans.append((first, done := stop, LABELS.index(label)))
    rows = np.array(spans, np.int64).reshape(-1, 3)
    return torch.from_numpy(encode_spans(rows, len(starts), len(LABELS)))


def _examples(data: Path, first: Path, chance: random.Random) -> list[Record]:
    # Lists of addresses are long and regular, and the teacher will label none.
    records = real_text(data, chance, [kind for kind in KINDS if kind != "contacts"])
    records += written_text() + public_sentences(data, vnner.load(first))
    distinct = {each["text"]: each for record in records for each in sentences(record)}
    kept = [
        sentence
        for text, sentence in distinct.items()
        if len(units(text)) <= LONGEST and (sentence["label"] or chance.random() < _EMPTY_SHARE)
    ]
    return chance.sample(kept, len(kept))


def main(data: Path, first: Path, output: Path) -> None:
    chance = random.Random(0)
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(_PRETRAINED)
    model = AutoModelForTokenClassification.from_pretrained(
        _PRETRAINED,
        num_labels=tags_for(len(LABELS)).total,
        num_hidden_layers=_LAYERS,
        # One pass cannot overfit.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    ).to(DEVICE)
    model.base_model.embeddings.requires_grad_(False)
    model.base_model.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
    plan = list(by_length(_examples(data, first, chance), tokenizer, _BATCH_SUBWORDS))
    chance.shuffle(plan)
    layers = [p for p in model.base_model.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(
        [{"params": layers, "lr": 1.2e-4}, {"params": model.classifier.parameters(), "lr": 1e-3}],
        fused=True,
    )
    schedule = get_linear_schedule_with_warmup(optimiser, len(plan) // 15, len(plan))
    losses = []
    for step, group in enumerate(plan, 1):
        gold = torch.cat([_gold(record) for record in group]).to(DEVICE)
        scores = Batch(group, tokenizer).log_probabilities(model.train())
        loss: Any = torch.nn.functional.nll_loss(scores, gold, reduction="sum") / _BATCH_SUBWORDS
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 20 == 0:
            print(f"Step {step}/{len(plan)}: loss {np.mean(losses[-20:]):.4f}", flush=True)
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)


if __name__ == "__main__":
    typer.run(main)
