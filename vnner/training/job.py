"""Holds the steps before and after a run, and `fit`, which trains in memory.

Importing this module does not import torch, which is slow to load.
"""

import logging
import os
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vnner.document import Document
from vnner.errors import ModelError, Place
from vnner.formats import Progress
from vnner.model import migration
from vnner.model.config import configure
from vnner.model.folder import BASE, CONFIG, FILES, GENERAL, WEIGHTS, locate
from vnner.model.trained import Model
from vnner.training.data import Data, describe_file
from vnner.training.plan import Plan
from vnner.training.validation import DevSet

logger = logging.getLogger(__name__)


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
    from vnner.training.run import run

    architecture, recipe = configure("default", settings, init.architecture if init else None)
    plan = Plan(Data(documents), architecture, recipe, init, types=types, word_list=word_list)
    checkpoint = Checkpoint({"licence": init and init.record.get("licence")})
    return run(plan, checkpoint, "cpu", threads, progress)


def check_output(output: Path, overwrite: bool) -> None:
    """Makes sure that a model can be saved in `output`, and that nothing will be lost."""
    folder, place = output.resolve(), Place(str(output))
    if folder == Path.cwd() or os.path.ismount(folder):
        raise ModelError("a model needs a folder of its own. Name a new one inside this.", place)
    if str(output) == GENERAL:
        raise ModelError(f"`-m {GENERAL}` means the bundled model. Give yours another name.", place)
    if folder.exists():
        names = {file.name for file in folder.iterdir()} if folder.is_dir() else {folder.name}
        # A user's own file may be called training.json, so names count only beside these two.
        ours = {*FILES, migration.VOCABULARY} if {CONFIG, WEIGHTS} <= names else set()
        if others := sorted(names - ours - {".DS_Store"}):
            message = f"{others[0]} is here and is not part of a model. Give another folder."
            raise ModelError(message, place)
        if CONFIG in names and not overwrite:
            raise ModelError("a model is here already. Give another folder, or --overwrite.", place)
    try:
        tempfile.TemporaryFile(dir=next(each for each in folder.parents if each.exists())).close()
    except OSError as error:
        message = f"cannot be written ({error.strerror}). Give another folder."
        raise ModelError(message, place) from None


def announce(plan: Plan, init: str | Path | None) -> None:
    """Says what will be learned, and what the model of `init` will lose."""
    outermost, *inner = map(len, plan.labelled.levels)
    nested = f", in {1 + len(inner)} levels: {sum(inner):,} lie inside another" if inner else ""
    logger.info(
        f"Training on {len(plan.labelled):,} sentences with {outermost + sum(inner):,} "
        f"entities of {len(plan.labels)} types{nested}."
    )
    if not (init and plan.parent):
        return
    unused = ", ".join(sorted(set(plan.parent.labels) - plan.labelled_types))
    if unused and plan.extended:
        logger.info(
            f"The data has no {unused}, so {init} labels these itself, and the new model "
            "keeps them. For just the data's types, give --rehearsal 0."
        )
    elif unused:
        logger.warning(
            f"The data has no {unused}, so the new model will not tag them. To keep them, "
            f"label them too, or keep both models and tag with --also {init}."
        )
    if not inner and plan.parent.architecture.levels > 1:
        logger.warning(f"{init} tags nested entities, but the new model is flat.")


def check_rules(model: Model, plan: Plan, threads: int) -> None:
    """Warns if the model scores lower with its rules than without them."""
    documents = plan.data.dev or plan.data.train
    gold = DevSet(documents, plan.labelled_types, threads)
    with_rules, without = gold.f1(model), gold.f1(replace(model, rules=None))
    if with_rules < without - 0.005:
        logger.warning(
            f"The rules lower F1 on the {'dev' if plan.data.dev else 'training'} data from "
            f"{100 * without:.1f} to {100 * with_rules:.1f}, because a rule overrides the "
            "model. See which are wrong with `vnner evaluate --report`, or leave out --rules."
        )


def provenance(plan: Plan, init: str | Path | None, teacher: str | None) -> dict[str, Any]:
    """Describes what the model comes from, by names and hashes."""
    parent = None
    if teacher and Path(teacher).is_dir():
        teacher = Path(teacher).resolve().name
    if plan.parent:
        folder = locate(init or BASE)
        parent = {
            "name": folder.name,
            "sha256": describe_file(folder / WEIGHTS)["sha256"],
            "licence": plan.parent.record.get("licence"),
            "init": plan.parent.record.get("init"),
        }
    return {
        "settings": asdict(plan.architecture) | asdict(plan.recipe),
        "base": None if init else parent,
        "init": parent if init else None,
        "teacher": teacher,
        "vectors": plan.vectors and plan.vectors.source,
        "data": plan.data.sources,
    }
