"""The first tagger: the lexicon under untrained layers, taught by the labelled real text alone.

`base` learns to guess its tags, and it tells the teacher of `general` which sentences are hard.
"""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import safetensors.numpy
import typer

from recipe.labelled import real_text
from recipe.records import save
from vnner import ReadOptions
from vnner.model.config import Architecture, Recipe
from vnner.model.folder import save_model
from vnner.model.lexicon import Lexicon
from vnner.model.vocabulary import Vocabulary
from vnner.training.data import load_data
from vnner.training.run import torch_session
from vnner.training.start import Start
from vnner.training.trainer import Trainer

_RECIPE = Recipe(steps=2600, size_power=0, learning_rate=0.008, top_rate=2.0, noise=0.2, swap=0.15)


def main(data: Path, lexicon: Path, output: Path) -> None:
    architecture = Architecture()
    with TemporaryDirectory() as scratch:
        save(real_text(data, random.Random(0)), file := Path(scratch, "real.jsonl"))
        labelled = load_data(file, None, None, ReadOptions(unlabelled="keep"), architecture)
    tables = Start().vocabulary(architecture).tables
    known = Vocabulary(architecture, tables, Lexicon(**safetensors.numpy.load_file(lexicon)))
    with torch_session("cpu", threads=1) as device:
        trainer = Trainer(labelled, known, _RECIPE, device)
        for epoch in range(1, trainer.epochs + 1):
            print(f"Epoch {epoch}: loss {trainer.run_epoch(epoch, lambda _: None):.4f}", flush=True)
    save_model(trainer.model(trainer.epochs), output)


if __name__ == "__main__":
    typer.run(main)
