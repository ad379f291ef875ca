"""Training on documents in memory."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from vnner.document import Document
from vnner.errors import DataError
from vnner.formats.progress import Progress
from vnner.model.calibration import TYPICAL
from vnner.model.config import configure
from vnner.model.folder import BASE, load_model
from vnner.model.trained import Model
from vnner.training.corpus import WordTypes, encode
from vnner.training.data import Data
from vnner.training.start import Start


def fit(
    documents: Sequence[Document],
    *,
    init: Model | None = None,
    word_list: Iterable[tuple[str, str]] = (),
    threads: int = 1,
    progress: Progress = lambda done: None,
    **settings: Any,
) -> Model:
    """Trains a model on all of the documents, and writes no file."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from vnner.training.run import torch_session
    from vnner.training.trainer import Trainer
    from vnner.training.transfer import initialise

    architecture, recipe = configure("default", settings, init.architecture if init else None)
    labels = tuple(sorted({entity.label for document in documents for entity in document.entities}))
    if not labels:
        raise DataError("there are no entities to learn from.")
    word_types = WordTypes()
    corpus = encode(documents, architecture, labels, word_types, drop_sparse_levels=True)
    architecture = replace(architecture, levels=len(corpus.levels))
    start = Start(init or load_model(BASE))
    with torch_session("cpu", threads) as device:
        data = Data(corpus, word_types, labels)
        trainer = Trainer(data, start.vocabulary(architecture), recipe, device)
        initialise(trainer.networks, start, labels)
        for epoch in range(1, trainer.epochs + 1):
            trainer.run_epoch(epoch, progress)
    return replace(trainer.model(trainer.epochs), calibration=TYPICAL, inner_calibration=TYPICAL)
