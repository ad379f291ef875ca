"""Trains a model on documents in memory."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from vnner.document import Document
from vnner.formats.progress import Progress, ignore_progress
from vnner.model.config import configure
from vnner.model.trained import Model
from vnner.training.data import Data
from vnner.training.plan import Plan


def fit(
    documents: Sequence[Document],
    *,
    init: Model | None = None,
    types: Collection[str] = (),
    word_list: Iterable[tuple[str, str]] = (),
    threads: int = 1,
    progress: Progress | None = None,
    **settings: Any,
) -> Model:
    """Trains a model on all of the documents, on the CPU, and writes no file.

    `Plan` explains `init`, `types` and `word_list`. The other arguments are as for `vnner.train`.
    """
    from vnner.training.checkpoint import Checkpoint
    from vnner.training.run import Run, torch_session

    architecture, recipe = configure("default", settings, init.architecture if init else None)
    plan = Plan(Data(documents), architecture, recipe, init, types=types, word_list=word_list)
    record = {"licence": init and init.record.get("licence")}
    with torch_session("cpu", threads) as device:
        return Run(plan, device, Checkpoint(record=record)).train(progress or ignore_progress)
