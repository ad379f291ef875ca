"""A training run: epochs, the dev score of each, the best model so far, and checkpoints."""

import json
import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch
from numpy.typing import NDArray

from vnner import metrics
from vnner.errors import ModelError, Place, UsageError
from vnner.formats.progress import Progress
from vnner.model.calibration import Calibration
from vnner.model.config import Device, require_one_of
from vnner.model.trained import Model, Weights
from vnner.tagger import Tagger
from vnner.text.spans import depths_of
from vnner.text.units import Flags
from vnner.training.checkpoint import read_checkpoint, write_checkpoint
from vnner.training.trainer import Trainer

logger = logging.getLogger(__name__)


@contextmanager
def torch_session(device: Device, threads: int) -> Iterator[torch.device]:
    """The device to train on. The caller's own torch threads and random state come back after."""
    require_one_of("device", device, get_args(Device))
    on_gpu = device != "cpu" and torch.cuda.is_available()
    if device == "cuda" and not on_gpu:
        raise UsageError("torch finds no GPU here. Use --device cpu, or torch's CUDA build.")
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[torch.cuda.current_device()] if on_gpu else []):
            yield torch.device("cuda" if on_gpu else "cpu")
    finally:
        torch.set_num_threads(before)


class Run:
    """Takes a trainer through its epochs, and keeps the best one's weights."""

    def __init__(
        self,
        trainer: Trainer,
        checkpoint: Path,
        record: dict[str, Any],
        threads: int,
    ) -> None:
        """`record` says what is trained on what. A run only resumes with the same one."""
        self._trainer, self._checkpoint, self._threads = trainer, checkpoint, threads
        self._dev = trainer.data.dev
        self._record = json.loads(json.dumps(record))
        self._gold = [{entity.identity for entity in d.entities} for d in self._dev]
        self._support = sum(len(document.entities) for document in self._dev)
        self._best: Weights = {}
        self.curve: list[dict[str, Any]] = []

    @property
    def best_epoch(self) -> int:
        """The last epoch with the best dev score, since later ones have learned more.

        A held-out share can be a few sentences, so there a score within its standard error ties.
        """
        first = self._trainer.teaching_starts
        scores = [point["dev_f1"] or 0 for point in self.curve[first:]]
        bar = max(scores)
        if self._record["data"]["held_out"]:
            bar -= math.sqrt(bar * (1 - bar) / max(self._support, 1))
        return max(epoch for epoch, score in enumerate(scores, first + 1) if score >= bar)

    def train(self, progress: Progress) -> bool:
        """Runs the epochs that remain. Returns whether it stopped because the loss turned NaN."""
        trainer, epochs = self._trainer, self._trainer.epochs
        for epoch in range(len(self.curve) + 1, epochs + 1):
            start = time.perf_counter()
            loss = trainer.run_epoch(epoch, progress)
            model = trainer.model(epoch)
            if np.isnan(loss) or not all(np.isfinite(w).all() for w in model.weights.values()):
                return True
            f1 = self._dev_f1(model) if self._dev else None
            seconds = round(time.perf_counter() - start, 2)
            self.curve.append({"epoch": epoch, "loss": loss, "dev_f1": f1, "seconds": seconds})
            kept = epoch > trainer.teaching_starts and self.best_epoch == epoch
            if kept:
                self._best = model.weights
            best = {name: torch.from_numpy(values) for name, values in self._best.items()}
            notes = {"record": self._record, "curve": self.curve}
            write_checkpoint(self._checkpoint, trainer.state() | {"best": best}, notes)
            score = "" if f1 is None else f", dev F1 {100 * f1:.2f}{' (kept)' * kept}"
            who = " (teachers)" * (epoch <= trainer.teaching_starts)
            logger.info(
                "Epoch %d/%d%s: loss %.4f%s, %.1f s", epoch, epochs, who, loss, score, seconds
            )
        return False

    def resume(self) -> None:
        groups, notes = read_checkpoint(self._checkpoint)
        changed = _differences(notes["record"], self._record)
        if not changed and self._trainer.state().keys() - groups.keys():
            changed = ["vnner's version"]
        if changed:
            raise ModelError(
                f"the interrupted run differs from this one in: {', '.join(changed)}. Give the "
                "same data and options as then, or start again with --overwrite.",
                Place(str(self._checkpoint)),
            )
        self._best = {name: values.numpy() for name, values in groups.pop("best", {}).items()}
        self._trainer.restore(groups)
        self.curve = notes["curve"]
        logger.info("Resuming after epoch %d.", len(self.curve))

    def best_model(self) -> Model | None:
        """The best epoch's model, with its scores calibrated on the dev set."""
        if not self._best:
            return None
        trainer = self._trainer
        outcome = {
            "device": trainer.device.type,
            "threads": self._threads,
            "units": len(trainer.data.corpus.units),
            "schedule": trainer.own.schedule._asdict(),
            "best_epoch": self.best_epoch,
            "curve": self.curve,
        }
        model = Model(
            trainer.vocabulary, trainer.data.labels, self._best, record=self._record | outcome
        )
        scores, correct, inner = self._judge(model)
        return replace(
            model,
            calibration=Calibration.fit(scores[~inner].tolist(), correct[~inner].tolist()),
            inner_calibration=Calibration.fit(scores[inner].tolist(), correct[inner].tolist()),
        )

    def _judge(self, model: Model) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Of each entity found in the dev set: its score, if it is right, and if it is inner."""
        scores, correct, inner = [], [], []
        tagged = Tagger(model, self._threads).tag_documents(self._dev)
        for gold, predicted in zip(self._gold, tagged, strict=True):
            scores += [entity.score or 0.0 for entity in predicted.entities]
            correct += [entity.identity in gold for entity in predicted.entities]
            inner += [depth > 0 for depth in depths_of(predicted.entities)]
        return np.array(scores), np.array(correct, bool), np.array(inner, bool)

    def _dev_f1(self, model: Model) -> float:
        correct = found = 0
        tagged = Tagger(model, self._threads).tag_documents(self._dev, scored=False)
        for gold, predicted in zip(self._gold, tagged, strict=True):
            correct += sum(entity.identity in gold for entity in predicted.entities)
            found += len(predicted.entities)
        return metrics.f1(correct, found + self._support)


def _differences(then: dict[str, Any], now: dict[str, Any]) -> list[str]:
    def essentials(record: dict[str, Any]) -> dict[str, Any]:
        data = record["data"]
        return {
            "the training data": data["train"]["content"],
            "the dev data": data["dev"] and data["dev"]["content"],
            "--raw": data.get("raw", {}).get("content"),
            "--init": record["init"] and record["init"]["sha256"],
            "vnner's base": record.get("base"),
            "--vectors": record["vectors"] and record["vectors"]["sha256"],
            "vnner's version": record["vnner"],
            **record["settings"],
        }

    before = essentials(then)
    return [name for name, value in essentials(now).items() if before.get(name) != value]
