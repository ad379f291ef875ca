"""Runs a linear CRF with 16 features a token. Each word's own features are cached as bytes."""

import re
import time
from functools import cache

import pycrfsuite

from benchmarks.contenders import Contender, read_columns

_REPEATS = re.compile(r"(.)\1+")


@cache
def _word(token: str) -> tuple[bytes, ...]:
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in token
    )
    word, shape = token.lower(), _REPEATS.sub(r"\1", "".join(kinds))
    placed = [f"w{i}={word}" for i in range(5)] + [f"s{i}={shape}" for i in range(3)]
    return tuple(part.encode() for part in (*placed, f"p={word[:2]}", f"x={word[-2:]}"))


def _features(tokens: list[str]) -> list[list[bytes]]:
    words = list(map(_word, ["", "", *tokens, "", ""]))
    return [
        [
            b"bias",
            a[0], b[1], c[2], d[3], e[4],
            a[0] + b[1], b[1] + c[2], c[2] + d[3], d[3] + e[4],
            b[5], c[6], d[7], b[5] + c[6] + d[7],
            c[8], c[9],
        ]
        for a, b, c, d, e in zip(words, words[1:], words[2:], words[3:], words[4:], strict=False)
    ]  # fmt: skip


def train(model: str, file: str, dev: str) -> float:
    start = time.perf_counter()
    trainer = pycrfsuite.Trainer(
        params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False
    )
    for tokens, tags in zip(read_columns(file, 0), read_columns(file, -1), strict=True):
        trainer.append(_features(tokens), tags)
    trainer.train(model)
    return time.perf_counter() - start


def load(model: str) -> Contender:
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    return Contender(lambda sentences: [tagger.tag(_features(tokens)) for tokens in sentences])
