"""Trains a model from files. `vnner.training` lists the steps."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vnner import __version__
from vnner.errors import UsageError, VnnerError
from vnner.formats import Paths, Progress, ReadOptions
from vnner.formats.progress import ignore_progress
from vnner.model.config import Device, Preset, configure
from vnner.model.folder import load_model
from vnner.model.rules import merge_rules
from vnner.tagger import Tagger
from vnner.tagging.combination import RulesFiles, check_spelling, load_rules
from vnner.tagging.parallel import thread_count
from vnner.training.data import load_data
from vnner.training.job import Job
from vnner.training.plan import Plan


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
    if not find_spec("torch"):
        raise VnnerError("training needs torch. Install it with: pip install torch")
    if teacher and not find_spec("transformers"):
        raise VnnerError("--teacher needs transformers. Install it with: pip install transformers")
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
    teacher = str(teacher) if teacher else None
    job = Job(Path(output), init, teacher, resume, overwrite, device, threads)
    job.check_output()

    data = load_data(files, dev, raw, replace(options, columns=architecture.columns))
    plan = Plan(data, architecture, recipe, parent, Path(vectors) if vectors else None)
    inherited, given = parent.rules if parent else None, load_rules(rules)
    check_spelling(given, [*plan.labels, *(inherited.labels if inherited else ())])
    licence = licence or (parent.record.get("licence") if parent else None)
    record = {"vnner": __version__, "licence": licence, "preset": preset}
    model = job.run(plan, merge_rules(inherited, given), record, progress or ignore_progress)
    return Tagger(model, threads)
