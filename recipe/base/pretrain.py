"""Step 4: pretrains the layers between the lexicon and the tags."""

from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from statistics import mean

import numpy as np
import torch
import typer
from torch import nn

from recipe.base.lexicon import empty_vocabulary
from recipe.base.objectives import Objectives
from recipe.base.text import Text
from vnner import __version__
from vnner.kernels.tags import tags_for
from vnner.model import features
from vnner.model.config import Architecture
from vnner.model.folder import load_model, save_model
from vnner.model.vocabulary import Vocabulary, key_words
from vnner.text.units import Offsets
from vnner.training.augment import Noise
from vnner.training.batches import make_batch
from vnner.training.corpus import Corpus, WordIndex, ranges
from vnner.training.distillation import Teacher
from vnner.training.network import BiLstmCrf
from vnner.training.trainer import export, linear_warmup_decay
from vnner.training.word_counts import extend_vocabulary

_BATCH_UNITS = 4096
_LEARNING_RATE, _WEIGHT_DECAY = 0.004, 0.1
_NOISE, _DROPOUT, _WORD_DROPOUT = 0.4, 0.05, 0.05
_ALPHABET_UNITS = 1_000_000  # The alphabet comes from a sample of this size.
_REPORTS = 40
CPU = torch.device("cpu")


def _batches(sentences: Offsets, lengths: Offsets, random: np.random.Generator) -> list[Offsets]:
    """Makes full batches of sentences of one length, so that shapes are few."""
    sentences, plan = random.permutation(sentences), []
    for length in np.unique(lengths[sentences]):
        alike, size = sentences[lengths[sentences] == length], _BATCH_UNITS // length
        plan += list(alike[: len(alike) // size * size].reshape(-1, size))
    return plan


def _network(vocabulary: Vocabulary) -> BiLstmCrf:
    network = BiLstmCrf(vocabulary, 1, _DROPOUT, fast=True)
    network.word_dropout = _WORD_DROPOUT
    # These tables are for the user's own words, so they stay at zero in `base`.
    for name in features.LEXICAL:
        nn.init.zeros_(network.get_parameter(f"embeddings.{name}.weight").requires_grad_(False))
    # The number of distinct words differs in each batch, and bfloat16 would compile for each.
    cnn = network.get_submodule("cnn")
    cnn.forward = torch.autocast("cpu", enabled=False)(cnn.forward)
    return network


def main(work: Path, tagger: Path, output: Path, units: int = 72_000_000) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    text = Text.load(work)
    lengths = np.diff(text.bounds)

    index = WordIndex({(form,): number for number, form in enumerate(text.forms)})
    cases = np.unique(list(map(features.capitals, text.forms)), return_inverse=True)[1]
    noise, architecture = Noise(index, _NOISE), Architecture()
    keyed = key_words(index.words(), architecture)
    empty = empty_vocabulary(work / "lexicon.safetensors")
    some = text.sample(_ALPHABET_UNITS, random)
    sample = Corpus(
        text.units[ranges(text.bounds[some], lengths[some])],
        np.r_[0, lengths[some].cumsum()],
        records=np.arange(len(some)),
        levels=(),
    )
    vocabulary, _ = extend_vocabulary(empty, sample, keyed, noise, max_words=0)
    words = vocabulary.encode(keyed)

    first = load_model(tagger)
    teacher = Teacher(first, first.vocabulary.encode(keyed))
    network = _network(vocabulary)
    size = vocabulary.input_sizes["phrase"]
    objectives = Objectives(architecture.hidden_size, size, tags_for(len(first.labels)).total)
    parameters = dict(nn.ModuleList([network, objectives]).named_parameters())
    matrices = [p for name, p in parameters.items() if "lstm.weight" in name]
    others = [p for name, p in parameters.items() if "lstm.weight" not in name]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=_WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True),
    ]

    plan = _batches(text.sample(units, random), lengths, random)
    fast = torch.cpu.get_capabilities().get("avx512_bf16", False)
    curve, recent, seen = [], defaultdict(list), 0
    for step, number in enumerate(random.permutation(len(plan)), 1):
        sentences = plan[number]
        originals = text.units[ranges(text.bounds[sentences], lengths[sentences])]
        noisy = noise(originals, lengths[sentences], random)
        batch = make_batch(noisy, lengths[sentences], words, vocabulary, CPU)
        marginals = torch.from_numpy(teacher.soft_labels(originals, batch.bounds)[0].marginals)
        with torch.autocast("cpu", torch.bfloat16, enabled=fast):
            _, states = network(batch)
            joined = torch.cat(states, dim=1)
            losses = {
                "language": objectives.language_loss(states, batch, random),
                "case": objectives.case_loss(joined, torch.from_numpy(cases[originals])),
                "tags": objectives.tag_loss(joined, marginals),
            }
        torch.autograd.backward(torch.stack(list(losses.values())).sum())
        norm = nn.utils.clip_grad_norm_(parameters.values(), 1.0, foreach=True)
        rate = _LEARNING_RATE * linear_warmup_decay((step - 0.5) / len(plan))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()

        seen += len(originals)
        for name, value in (losses | {"gradient": norm}).items():
            recent[name].append(value.item())
        if (len(plan) - step) % (len(plan) // _REPORTS + 1) == 0:
            curve.append({"units": seen} | {n: round(mean(v), 4) for n, v in recent.items()})
            recent.clear()
            print(curve[-1], flush=True)

    record = {
        "vnner": __version__,
        "licence": "MIT",
        "settings": asdict(architecture),
        "curve": curve,
    }
    save_model(replace(export([network], ()), record=record), output)


if __name__ == "__main__":
    typer.run(main)
