"""Times training on PhoNER, and provides the models that the other tables time."""

from functools import partial
from pathlib import Path

from benchmarks.corpora import Corpora
from benchmarks.measure import Run, command, contender
from benchmarks.models import trained
from benchmarks.speed.comparison import fastest, report_times


def model_of(corpora: Corpora, name: str) -> Path:
    """Returns a contender's model of PhoNER. underthesea has its own, and ignores this."""
    if name == "vnner":
        return trained(corpora, "phoner")
    model = corpora.work / f"phoner-{name}"
    if name != "underthesea" and not model.exists():
        _train_peer(corpora, name)
    return model


def _train_peer(corpora: Corpora, name: str) -> Run:
    files = (corpora.file("phoner", split) for split in ("train", "dev"))
    return contender(name, "train", corpora.work / f"phoner-{name}", *files)


def training(corpora: Corpora) -> None:
    def train(threads: int) -> Run:
        files = [corpora.file("phoner", "train"), "--dev", corpora.file("phoner", "dev")]
        flags = [f"--threads={threads}", "--device=cpu", "--overwrite"]
        return command("train", *files, "-o", corpora.work / f"timed-{threads}", *flags)

    # The first run on a machine compiles, which `latency` times.
    sample = corpora.sample("phoner", 50)
    command("train", sample, "-o", corpora.work / "timed-1", "--epochs=1", "--overwrite")
    jobs = {
        "CRFsuite": partial(_train_peer, corpora, "crfsuite"),
        "train": partial(train, 1),
        "train, two threads": partial(train, 2),
    }
    against = {"train": "CRFsuite", "train, two threads": "train"}
    report_times("Training on PhoNER", fastest(jobs, 1), against)
    if not (kept := corpora.work / "phoner-seed0").exists():
        (corpora.work / "timed-1").rename(kept)
