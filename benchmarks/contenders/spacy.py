"""Runs spaCy's default CPU pipeline. It is trained only briefly, which does not affect speed."""

import subprocess
import sys
import time
from pathlib import Path

import spacy
from spacy.tokens import Doc

from benchmarks.contenders import Contender, Sentences


def train(model: str, file: str, dev: str) -> float:
    def run(*arguments: object) -> None:
        command = [sys.executable, "-m", "spacy", *map(str, arguments)]
        subprocess.run(command, check=True, stdout=sys.stderr)

    folder = Path(model)
    folder.mkdir(exist_ok=True)
    config, paths = folder / "config.cfg", []
    for role, path in {"train": file, "dev": dev}.items():
        run("convert", path, folder, "--converter=ner", "--n-sents=1", "--lang=xx")
        paths += [f"--paths.{role}", folder / f"{Path(path).stem}.spacy"]
    run("init", "config", config, "--lang=xx", "--pipeline=ner", "--optimize=efficiency")
    start = time.perf_counter()
    run("train", config, "--output", folder, "--training.max_steps=50", *paths)
    return time.perf_counter() - start


def load(model: str) -> Contender:
    nlp = spacy.load(Path(model) / "model-last")

    def tag_tokens(sentences: Sentences) -> Sentences:
        docs = nlp.pipe(Doc(nlp.vocab, words=tokens) for tokens in sentences)
        return [[f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type else "O" for t in d] for d in docs]

    # The default of 1,000 paragraphs a batch is slower, and takes gigabytes.
    return Contender(tag_tokens, lambda texts: nlp.pipe(texts, batch_size=64), nlp)
