"""Runs vnner through its Python API, on one thread."""

import vnner
from benchmarks.contenders import Contender


def load(model: str) -> Contender:
    tagger = vnner.load(model, threads=1)
    return Contender(tagger.tag_tokens, tagger.tag_many, tagger)
