"""Trains the models that benchmarks measure, unless they are already in the work folder."""

from pathlib import Path
from typing import Any

import vnner
from benchmarks.corpora import Corpora

SEEDS = (0, 1, 2)


def trained(corpora: Corpora, corpus: str, name: str = "seed0", **settings: Any) -> Path:
    folder = corpora.work / f"{corpus}-{name}"
    if not folder.exists():
        settings = {
            "files": corpora.file(corpus, "train"),
            "dev": corpora.file(corpus, "dev"),
        } | settings
        vnner.train(output=folder, resume=True, threads=1, **settings)
    return folder


def trained_on(
    corpora: Corpora, corpus: str, sample: Path, seed: int, variant: str = "", **settings: Any
) -> Path:
    """Trains on a sample of the corpus with no dev set, as a user with few labels would."""
    name = sample.stem.removeprefix(f"{corpus}-") + variant
    return trained(corpora, corpus, name, files=sample, dev=None, seed=seed, **settings)
