"""Training a model from files."""

from pathlib import Path
from typing import Any

from vnner import __version__
from vnner.formats import ReadOptions
from vnner.formats.containers import Paths
from vnner.formats.progress import Progress
from vnner.model.config import Device, Preset
from vnner.tagger import Tagger
from vnner.tagging.combination import RulesFiles
from vnner.tagging.parallel import thread_count
from vnner.training.destination import Destination
from vnner.training.job import prepare


def train(
    files: Paths,
    output: str | Path,
    *,
    dev: Paths | None = None,
    raw: Paths | None = None,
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
    progress: Progress = lambda done: None,
    **settings: Any,
) -> Tagger:
    """Trains a model, saves it in the folder `output`, and returns its tagger.

    Args:
        files: Annotated files or folders, in any format.
        output: The model folder to write.
        dev: Annotated files that pick the best epoch and calibrate the scores.
        raw: Unlabelled text of the same kind, to learn from as well.
        preset: `best` is more accurate and far slower to train; `paper` is not pretrained.
        flat: Whether to learn only the outermost of nested entities.
        init: A model to go on from, in place of `base`.
        vectors: A word2vec, fastText or GloVe text file, to start the word embeddings from.
        rules: Tables of phrases and patterns to store with the model, beside those of `init`.
        resume: Whether to go on with an interrupted run.
        overwrite: Whether to replace a model or an interrupted run at `output`.
        licence: A licence to record in the model.
        threads: The most CPU threads to use.
        device: `auto` takes a CUDA GPU if there is one. A seed fixes the model only on one kind
            of CPU, with one number of threads.
        options: How to read the files.
        progress: Is told the share of the work that is done.
        settings: Fields of `Architecture` and `Recipe` in `vnner.model.config`, such as `seed`,
            `epochs` and `hidden_size`.
    """
    threads = thread_count(threads)
    job = prepare(
        files,
        Destination(Path(output), resume, overwrite),
        dev=dev,
        raw=raw,
        preset=preset,
        flat=flat,
        init=init,
        vectors=vectors,
        rules=rules,
        licence=licence,
        options=options or ReadOptions(),
        settings=settings,
        version=__version__,
    )
    return Tagger(job.run(device, threads, progress), threads)
