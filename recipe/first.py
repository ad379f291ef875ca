"""Trains the first tagger from scratch, over the lexicon, on the labelled real text.

`base` is pretrained to predict its tags, and it picks hard sentences for the teacher of `general`.
"""

import random
from dataclasses import replace
from pathlib import Path

import typer

from recipe.base.lexicon import empty_vocabulary
from recipe.labelled import real_text
from recipe.records import Record
from vnner import Document, Entity
from vnner.model.calibration import Calibration
from vnner.model.folder import save_model
from vnner.model.trained import Model
from vnner.training.job import fit


def _document(record: Record) -> Document:
    text = record["text"]
    return Document(
        text, [Entity(a, b, label, text[a:b]) for a, b, label in sorted(record["label"])]
    )


def main(data: Path, lexicon: Path, output: Path) -> None:
    model = fit(
        list(map(_document, real_text(data, random.Random(0)))),
        init=Model(empty_vocabulary(lexicon), labels=(), weights={}),
        levels=1,
        steps=2600,
        size_power=0,
        learning_rate=0.008,
        top_rate=2.0,
        noise=0.2,
        swap=0.15,
    )
    # The later steps compare the CRF's own probabilities with their thresholds.
    save_model(replace(model, calibration=Calibration()), output)


if __name__ == "__main__":
    typer.run(main)
