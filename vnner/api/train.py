"""Training a model from files."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vnner import __version__
from vnner.errors import ModelError, UsageError
from vnner.formats import ReadOptions
from vnner.model.config import RAW_TEACHERS, Device, Preset, configure
from vnner.model.folder import BASE, load_model, locate, save_model
from vnner.model.rules import merge_rules
from vnner.tagging import Tagger
from vnner.tagging.combination import check_spelling
from vnner.tagging.loading import RulesFiles, load_rules
from vnner.tagging.parallel import thread_count
from vnner.training.data import load_data
from vnner.training.destination import check_destination
from vnner.training.provenance import describe_parent
from vnner.training.start import Start
from vnner.training.vectors import read_vectors

log = logging.getLogger(__name__)

File = str | Path


def train(
    files: File | Sequence[File],
    output: File,
    *,
    dev: File | Sequence[File] | None = None,
    raw: File | Sequence[File] | None = None,
    preset: Preset = "default",
    init: File | None = None,
    vectors: File | None = None,
    rules: RulesFiles = (),
    resume: bool = False,
    overwrite: bool = False,
    licence: str | None = None,
    threads: int | None = None,
    device: Device = "auto",
    options: ReadOptions | None = None,
    progress: Callable[[float], object] = lambda done: None,
    **settings: Any,
) -> Tagger:
    """Trains a model, saves it in the folder `output`, and returns its tagger.

    Args:
        files: Annotated files or folders, in any format.
        output: The model folder to write.
        dev: Annotated files that pick the best epoch and calibrate the scores.
        raw: Unlabelled text of the same kind, to learn from as well.
        preset: `best` is more accurate and far slower to train; `paper` is not pretrained.
        init: A model to go on from, in place of `base`.
        vectors: A word2vec, fastText or GloVe text file, to start the word embeddings from.
        rules: Tables of phrases and patterns to store with the model, beside those of `init`.
        resume: Whether to go on with an interrupted run.
        overwrite: Whether to replace a model or an interrupted run at `output`.
        licence: A licence to record in the model.
        threads: The most CPU threads to use.
        device: `auto` takes a CUDA GPU if there is one.
        options: How to read the files.
        progress: Is told the share of the work that is done.
        settings: Fields of `Architecture` and `Recipe` in `vnner.model.config`, such as `seed`,
            `epochs` and `hidden_size`.
    """
    if init and vectors:
        raise UsageError("--init brings its own word embeddings. Leave out --vectors.")
    options, threads, output = options or ReadOptions(), thread_count(threads), Path(output)
    parent = load_model(init) if init else None
    settings["columns"] = options.columns or settings.get("columns")
    architecture, recipe = configure(preset, settings, parent.architecture if parent else None)
    if raw and not recipe.teachers:
        recipe = replace(recipe, teachers=RAW_TEACHERS)
    checkpoint_file = check_destination(output, resume=resume, overwrite=overwrite)
    options = replace(options, columns=architecture.columns)
    data = load_data(files, dev, raw, options, architecture)
    if parent and (gone := [label for label in parent.labels if label not in data.labels]):
        is_replaced = locate(init or "").resolve() == output.resolve()
        log.warning(
            "The data has no %s, so the new model will not tag them. To keep them, label them "
            "too, or %stag with both models: -m %s --also %s",
            ", ".join(gone),
            *(("stop now, give another -o, and ", "NEW") if is_replaced else ("", output)),
            init,
        )
    inherited, given = parent.rules if parent else None, load_rules(rules)
    check_spelling(given, [*data.labels, *(inherited.labels if inherited else ())])
    base = load_model(BASE) if architecture.lexicon and not parent else None
    pretrained = (
        read_vectors(Path(vectors), data, architecture, recipe.max_words) if vectors else None
    )
    start = Start(parent or base, pretrained)
    record = {
        "vnner": __version__,
        "licence": licence or (parent.record.get("licence") if parent else None),
        "preset": preset,
        "settings": asdict(architecture) | asdict(recipe),
        "base": base and describe_parent(BASE, base),
        "init": describe_parent(init, parent) if init and parent else None,
        "vectors": pretrained and pretrained.source,
        "data": data.sources,
    }

    # torch takes seconds to import, so everything that can be refused has been by now.
    # Its idle threads spin by default, which on a busy machine makes training many times slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from vnner.training.run import Run, torch_session
    from vnner.training.trainer import Trainer
    from vnner.training.transfer import initialise

    with torch_session(device, threads) as processor:
        trainer = Trainer(data, start.vocabulary(architecture), recipe, processor)
        initialise(trainer.networks, start, data.labels)
        run = Run(trainer, checkpoint_file, record, threads)
        if resume and checkpoint_file.exists():
            run.resume()
        elif resume:
            log.info("There is no interrupted run to resume, so this is a new one.")
        diverged = run.train(progress)
    model = run.best_model()
    if model:
        model = replace(model, rules=merge_rules(inherited, given))
        # Much time has passed, and someone may have put files there.
        check_destination(output, resume=True, overwrite=overwrite)
        save_model(model, output)
    checkpoint_file.unlink(missing_ok=True)
    if diverged or not model:
        kept = f"Epoch {run.best_epoch} is saved in {output}" if model else "Nothing was saved"
        raise ModelError(
            f"the loss turned NaN in epoch {len(run.curve) + 1}. {kept}. "
            "Train again with a lower --learning-rate."
        )
    log.info("Saved epoch %d in %s.", run.best_epoch, output)
    return Tagger(model, threads)
