"""Fine-tunes XLM-R base to tag each token's first subword. Its embeddings stay frozen."""

import time
from pathlib import Path

import numpy as np
import torch

from benchmarks.contenders import Contender, Sentences, read_columns
from vnner.training.encoder import Encoder

_PRETRAINED = "FacebookAI/xlm-roberta-base"
_TAGS = "tags.txt"


def train(model: str, file: str, epochs: str | int = 20) -> float:
    """Returns the seconds that the epochs take. There is no dev set, so the last one is kept."""
    sentences, tags = read_columns(file, 0), read_columns(file, -1)
    names = sorted({tag for own in tags for tag in own})
    numbers = [np.array([names.index(tag) for tag in own]) for own in tags]
    torch.manual_seed(0)
    encoder = Encoder(_PRETRAINED, len(names), torch.device("cpu"))
    start = time.perf_counter()
    encoder.fine_tune(
        sentences, numbers, epochs=int(epochs), learning_rate=1e-4, batch_subwords=512
    )
    seconds = time.perf_counter() - start
    encoder.save(model)
    Path(model, _TAGS).write_text("\n".join(names), "utf-8")
    return seconds


def load(model: str) -> Contender:
    names = Path(model, _TAGS).read_text("utf-8").splitlines()
    encoder = Encoder(model, len(names), torch.device("cpu"))

    def tag_tokens(sentences: Sentences) -> Sentences:
        scores = encoder.log_probabilities(sentences)
        return [[names[tag] for tag in own.argmax(axis=1)] for own in scores]

    return Contender(tag_tokens)
