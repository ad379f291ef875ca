"""XLM-R base, fine-tuned to tag each token's first subword. Its embeddings stay frozen."""

import random
import time
from collections.abc import Iterator
from typing import Any

import torch
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from benchmarks.contenders import Contender, Sentences, read_columns
from vnner.training.fast_cpu import fastest_dtype

_PRETRAINED = "FacebookAI/xlm-roberta-base"
_EPOCHS = 20
_BATCH_SUBWORDS = 512  # with the padding
_PADDING = 4  # torch compiles bfloat16 code anew for each shape, so lengths go in steps of this


def train(model: str, file: str, epochs: str | int = _EPOCHS) -> float:
    """The seconds that the epochs take. There is no dev set, so the last one is kept."""
    random.seed(0)
    torch.manual_seed(0)
    sentences, tags = read_columns(file, 0), read_columns(file, -1)
    names = sorted({tag for own in tags for tag in own})
    tokenizer = AutoTokenizer.from_pretrained(_PRETRAINED)
    network = AutoModelForTokenClassification.from_pretrained(
        _PRETRAINED, id2label=dict(enumerate(names))
    ).train()
    network.base_model.embeddings.requires_grad_(False)
    plan = []
    for _ in range(int(epochs)):
        batches = list(_batches(sentences, tokenizer, jitter=0.2))
        plan += random.sample(batches, len(batches))
    optimiser = torch.optim.AdamW(
        [
            {"params": network.base_model.encoder.parameters(), "lr": 1e-4},
            {"params": network.classifier.parameters(), "lr": 1e-3},
        ],
        fused=True,
    )
    schedule = get_linear_schedule_with_warmup(optimiser, len(plan) // 10, len(plan))
    start = time.perf_counter()
    for batch in plan:
        scores = torch.cat(_scores(network, tokenizer, [sentences[number] for number in batch]))
        gold = torch.tensor([names.index(tag) for number in batch for tag in tags[number]])
        torch.autograd.backward(torch.nn.functional.cross_entropy(scores, gold))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    seconds = time.perf_counter() - start
    network.save_pretrained(model)
    tokenizer.save_pretrained(model)
    return seconds


def load(model: str) -> Contender:
    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForTokenClassification.from_pretrained(model)
    names = network.config.id2label

    @torch.no_grad()
    def tag_tokens(sentences: Sentences) -> Sentences:
        tags = {}
        with _autocast():  # One around all batches rounds the weights only once.
            for batch in _batches(sentences, tokenizer):
                found = _scores(network, tokenizer, [sentences[number] for number in batch])
                for number, scores in zip(batch, found, strict=True):
                    tags[number] = [names[tag] for tag in scores.argmax(dim=1).tolist()]
        return [tags[number] for number in range(len(sentences))]

    return Contender(tag_tokens)


def _batches(sentences: Sentences, tokenizer: Any, jitter: float = 0) -> Iterator[list[int]]:
    """The numbers of sentences of like length."""
    lengths = [len(ids) for ids in tokenizer(sentences, is_split_into_words=True)["input_ids"]]
    order = sorted(range(len(lengths)), key=lambda n: -lengths[n] * random.uniform(1, 1 + jitter))
    while order:
        size = max(_BATCH_SUBWORDS // lengths[order[0]], 1)
        yield order[:size]
        order = order[size:]


def _scores(network: Any, tokenizer: Any, sentences: Sentences) -> list[torch.Tensor]:
    """For each sentence, [tokens, tags]."""
    options = {"padding": True, "pad_to_multiple_of": _PADDING, "return_tensors": "pt"}
    encoded = tokenizer(sentences, is_split_into_words=True, **options)
    with _autocast():
        logits = network(**encoded).logits.float()  # [sentences, subwords, tags]
    # A token of invisible characters may have no subword, and takes the start mark's scores.
    spans = [[encoded.word_to_tokens(r, n) for n in range(len(s))] for r, s in enumerate(sentences)]
    return [logits[row, [s.start if s else 0 for s in own]] for row, own in enumerate(spans)]


def _autocast() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=fastest_dtype() == torch.bfloat16)
