"""Trains a model from files. `vnner.training` lists the steps."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from vnner import __version__
from vnner.errors import ModelError, Place, UsageError, require_package
from vnner.formats import Paths, Progress, ReadOptions
from vnner.model.config import Device, Preset, configure
from vnner.model.folder import load_model, save_model
from vnner.model.rules import merge_rules
from vnner.model.trained import Model
from vnner.tagger import Tagger
from vnner.tagging.combination import RulesFiles, check_spelling, load_rules
from vnner.tagging.parallel import thread_count
from vnner.training import job
from vnner.training.data import load_data
from vnner.training.plan import Plan

logger = logging.getLogger(__name__)


def train(
    files: Paths,
    output: str | Path,
    *,
    dev: Paths | None = None,
    raw: Paths | None = None,
    teacher: str | Path | None = None,
    preset: Preset = "default",
    flat: bool = False,
    init: str | Path | None = None,
    vectors: str | Path | None = None,
    rules: RulesFiles = (),
    resume: bool = False,
    overwrite: bool = False,
    licence: str | None = None,
    threads: int | None = None,
    device: Device = "auto",
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Tagger:
    """Trains a model, saves it in the folder `output`, and returns its tagger.

    Args:
        files: Labelled files or folders, in any format.
        output: The model folder to write.
        dev: Labelled files that pick the best epoch and calibrate the scores.
        raw: Unlabelled text of the same kind, for self-training.
        teacher: The name or folder of a Hugging Face encoder, which helps to label `raw`.
        preset: `best` is more accurate and far slower to train. `paper` is not pretrained.
        flat: Whether to learn only the outermost of nested entities.
        init: A model to fine-tune, in place of the bundled pretrained network `base`.
        vectors: A word2vec, fastText or GloVe text file, to initialise the word embeddings.
        rules: Tables of phrases and patterns to store with the model, beside those of `init`.
        resume: Whether to continue an interrupted run.
        overwrite: Whether to replace a model or an interrupted run at `output`.
        licence: A licence to record in the model.
        threads: The most CPU threads to use.
        device: `auto` takes a CUDA GPU if there is one. A seed fixes the model only on one kind
            of CPU, with one number of threads.
        options: How to read the files.
        progress: Is called with the share of the work that is done.
        settings: Fields of `Architecture` and `Recipe` in `vnner.model.config`, such as `seed`,
            `epochs` and `hidden_size`.
    """
    require_package("torch", "training")
    if teacher:
        require_package("transformers", "--teacher")
    if teacher and not raw:
        raise UsageError("--teacher teaches by labelling raw text. Give some with --raw.")
    if init and vectors:
        raise UsageError("--init brings its own word embeddings. Leave out --vectors.")
    if flat and (settings.get("levels") or 1) != 1:
        raise UsageError("a flat model has one level. Leave out `flat` or `levels`.")

    options, threads = options or ReadOptions(), thread_count(threads)
    parent = load_model(init) if init else None
    if options.columns:
        settings["columns"] = options.columns
    if flat:
        settings["levels"] = 1
    architecture, recipe = configure(preset, settings, parent.architecture if parent else None)
    output, teacher = Path(output), str(teacher) if teacher else None
    job.check_output(output, overwrite)
    state = Path(f"{output.resolve()}.checkpoint")
    if state.exists() and not (resume or overwrite):
        remedy = "Give --resume to continue it, or --overwrite to start again"
        raise ModelError(f"an interrupted run is here. {remedy}.", Place(str(state)))

    data = load_data(files, dev, raw, replace(options, columns=architecture.columns))
    plan = Plan(data, architecture, recipe, parent, Path(vectors) if vectors else None)
    inherited, given = parent.rules if parent else None, load_rules(rules)
    check_spelling(given, [*plan.labels, *(inherited.labels if inherited else ())])
    licence = licence or (parent.record.get("licence") if parent else None)
    record = {"vnner": __version__, "licence": licence, "preset": preset}
    job.announce(plan, init)

    # These import torch, so a mistake in the arguments or the data is reported first.
    from vnner.training.checkpoint import Checkpoint
    from vnner.training.run import DivergenceError, run

    checkpoint = Checkpoint(record | job.provenance(plan, init, teacher), state)
    if resume:
        checkpoint.load()

    def save(model: Model) -> Model:
        job.check_output(output, overwrite)  # Someone may have put files there meanwhile.
        save_model(model := replace(model, rules=merge_rules(inherited, given)), output)
        state.unlink(missing_ok=True)
        return model

    try:
        model = save(run(plan, checkpoint, device, threads, progress, teacher))
    except DivergenceError as error:
        epoch = error.best and save(error.best).record["best_epoch"]
        state.unlink(missing_ok=True)
        saved = f"Epoch {epoch} is saved in {output}" if epoch else "Nothing was saved"
        raise ModelError(f"{error} {saved}. Train again with a lower --learning-rate.") from None
    logger.info(f"Saved epoch {model.record['best_epoch']} in {output}.")
    if model.rules:
        job.check_rules(model, plan, threads)
    return Tagger(model, threads)
