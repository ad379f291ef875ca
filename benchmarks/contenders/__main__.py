"""Does one job and prints its seconds, without loading. Arguments: CONTENDER JOB MODEL FILE..."""

import sys
import time
from collections import deque
from importlib import import_module
from pathlib import Path

from benchmarks.contenders import read_columns

name, job, model, *files = sys.argv[1:]
module = import_module(f"benchmarks.contenders.{name}")
if job == "train":
    print(module.train(model, *files))
    sys.exit()

contender = module.load(model)
if job == "tokens":
    sentences = read_columns(files[0], 0)
    start = time.perf_counter()
    tags = contender.tag_tokens(sentences)
    print(time.perf_counter() - start)
    with Path(files[1]).open("w", encoding="utf-8") as out:
        for pair in zip(sentences, tags, strict=True):
            print(*map(" ".join, zip(*pair, strict=True)), "", sep="\n", file=out)
else:
    texts = Path(files[0]).read_text("utf-8").splitlines()
    start = time.perf_counter()
    deque(contender.tag_texts(texts) if job == "texts" else map(contender.tag_text, texts), 0)
    print(time.perf_counter() - start)
