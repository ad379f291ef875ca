"""Runs the training, in up to three stages:

1. With --raw or --preset best, an ensemble of teachers learns from the labels.
2. With --raw, the teachers pseudo-label the raw text. With --teacher, an encoder joins them.
3. The model itself learns from the labels, the pseudo-labels and the teachers' soft labels.
"""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np
import torch

from vnner.errors import ModelError, UsageError
from vnner.formats.progress import Progress, ignore_progress, in_parts
from vnner.kernels.tags import encode_spans, tag_names, tags_for
from vnner.model.calibration import TYPICAL
from vnner.model.config import Device, require_one_of
from vnner.model.trained import Model
from vnner.tagging.decoder import Floats
from vnner.text.normal import normalised
from vnner.training.checkpoint import Checkpoint
from vnner.training.corpus import Corpus, concatenate
from vnner.training.distillation import Teacher
from vnner.training.encoder import Encoder
from vnner.training.plan import Plan
from vnner.training.trainer import Trainer
from vnner.training.validation import DevSet

logger = logging.getLogger(__name__)

_LABELLED_TO_RAW = 0.25  # Labelled sentences are repeated until they are this much of the raw text.
# The weight of the ensemble's soft labels. It is lower when an encoder helps with pseudo-labels.
_SOFT_WEIGHT, _SOFT_WEIGHT_WITH_ENCODER = 0.7, 0.3


class DivergenceError(ModelError):
    """Is raised when the loss becomes NaN."""

    best: Model | None = None  # the model of the best epoch before that


def run(
    plan: Plan,
    checkpoint: Checkpoint,
    device: Device,
    threads: int,
    progress: Progress | None,
    encoder: str | None = None,
) -> Model:
    """Returns the best epoch's model. It restores torch's thread count and random state."""
    require_one_of("device", device, get_args(Device))
    on_gpu = device != "cpu" and torch.cuda.is_available()
    if device == "cuda" and not on_gpu:
        raise UsageError("torch finds no GPU here. Use --device cpu, or torch's CUDA build.")
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[torch.cuda.current_device()] if on_gpu else []):
            chosen = torch.device("cuda" if on_gpu else "cpu")
            return _Run(plan, checkpoint, chosen, progress, encoder).train()
    finally:
        torch.set_num_threads(before)


class _Run:
    """Takes a plan through its stages. It skips whatever `checkpoint` has already done."""

    def __init__(
        self,
        plan: Plan,
        checkpoint: Checkpoint,
        device: torch.device,
        progress: Progress | None,
        encoder: str | None,
    ) -> None:
        self.plan, self.device, self.checkpoint = plan, device, checkpoint
        self._dev = DevSet(plan.data.dev, plan.labelled_types, torch.get_num_threads())
        self._soft_weight = _SOFT_WEIGHT_WITH_ENCODER if encoder else _SOFT_WEIGHT
        self._encoder: Encoder | None = None
        if encoder and "pseudo-labels" not in checkpoint.groups:
            # It is opened first, so that a wrong name costs no time.
            torch.manual_seed(plan.recipe.seed)
            self._encoder = Encoder(encoder, tags_for(len(plan.labels)).total, device)

        labelled, raw, recipe = len(plan.labelled.units), len(plan.raw.units), plan.recipe
        self._repeats = max(1, round(_LABELLED_TO_RAW * raw / labelled))
        self._schedule = recipe.schedule(units := self._repeats * labelled + raw)
        self._teacher_epochs = recipe.schedule(labelled).epochs if recipe.teachers else 0
        # This estimates each stage's time for the progress bar, in units that a network trains on.
        work = {
            "teachers": recipe.teachers * self._teacher_epochs * labelled,
            "encoder": 6000 * labelled if self._encoder else 0,
            "pseudo-labels": 100 * raw if self._encoder else 0,
            "model": plan.architecture.members * self._schedule.epochs * units,
        }
        parts = zip(work, in_parts(progress, list(work.values())), strict=True)
        self._progress = {stage: part or ignore_progress for stage, part in parts}

    def train(self) -> Model:
        plan, corpus, teacher = self.plan, self.plan.labelled, None
        if plan.recipe.teachers:
            ensemble = Trainer(plan, corpus, plan.recipe.teachers, self.device)
            self._run_epochs("teachers", ensemble, 0)
            teacher = Teacher(ensemble.model(), plan.words, self._soft_weight)
            if plan.raw:
                raw = self._pseudo_labelled(teacher)
                corpus = concatenate(*[corpus] * self._repeats, raw)
        trainer = Trainer(plan, corpus, plan.architecture.members, self.device, teacher)
        self._run_epochs("model", trainer, self._teacher_epochs)
        return self._best_model()

    def _best_model(self) -> Model:
        """Returns the model of the best epoch so far, calibrated on the dev set."""
        plan, best = self.plan, self.checkpoint.groups["best"]
        record = self.checkpoint.record | {
            "device": self.device.type,
            "threads": torch.get_num_threads(),
            "units": len(plan.labelled.units),
            "schedule": self._schedule._asdict(),
            "best_epoch": self._best_epoch(),
            "curve": self.checkpoint.curve,
        }
        weights = {name: values.numpy() for name, values in best.items()}
        model = Model(plan.vocabulary, plan.labels, weights, record=record)
        return self._dev.calibrated(model, plan.extended.calibration if plan.extended else TYPICAL)

    def _run_epochs(self, stage: str, trainer: Trainer, earlier: int) -> None:
        """Runs the stage's remaining epochs. The stages before it had `earlier` epochs."""
        groups, curve, optimiser = self.checkpoint.groups, self.checkpoint.curve, trainer.optimiser
        if stage in groups:
            trainer.objectives.load_state_dict(groups[stage])
            moments = {n: groups[f"{stage}.{n}"] for n in range(len(groups[stage]))}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        for epoch in range(len(curve) - earlier, trainer.schedule.epochs):
            start, number = time.perf_counter(), len(curve) + 1
            loss = trainer.run_epoch(epoch, self._progress[stage])
            model = trainer.model()
            if math.isnan(loss) or not all(np.isfinite(w).all() for w in model.weights.values()):
                error = DivergenceError(f"the loss turned NaN in epoch {number}.")
                error.best = self._best_model() if "best" in groups else None
                raise error
            f1 = self._dev.f1(model) if self._dev.documents else None
            seconds = round(time.perf_counter() - start, 2)
            curve.append({"epoch": number, "loss": loss, "dev_f1": f1, "seconds": seconds})

            if is_best := stage == "model" and self._best_epoch() == number:
                groups["best"] = {name: torch.from_numpy(w) for name, w in model.weights.items()}
            for n, moments in optimiser.state_dict()["state"].items():  # one for each parameter
                groups[f"{stage}.{n}"] = moments
            groups[stage] = trainer.objectives.state_dict()
            self.checkpoint.save()

            total = self._teacher_epochs + self._schedule.epochs
            who = " (teachers)" if stage == "teachers" else ""
            score = "" if f1 is None else f", dev F1 {100 * f1:.2f}{' (kept)' * is_best}"
            log = logger.info if self.checkpoint.path else logger.debug  # `fit` is quiet.
            log(f"Epoch {number}/{total}{who}: loss {loss:.4f}{score}, {seconds:.1f} s")

    def _best_epoch(self) -> int:
        """Returns the last epoch with the best dev F1.

        A dev set that was held out of the training data can be small. On such a set, any score
        within one standard error of the best counts as the best.
        """
        points = self.checkpoint.curve[self._teacher_epochs :]
        best = max(point["dev_f1"] or 0 for point in points)
        if self.plan.data.sources.get("held_out"):
            best -= math.sqrt(best * (1 - best) / self._dev.support)
        return max(point["epoch"] for point in points if (point["dev_f1"] or 0) >= best)

    def _pseudo_labelled(self, teacher: Teacher) -> Corpus:
        groups, raw = self.checkpoint.groups, self.plan.raw
        if "pseudo-labels" not in groups:
            opinion = self._fine_tune(self._encoder) if self._encoder else None
            levels = teacher.pseudo_labelled(raw, opinion).levels
            groups["pseudo-labels"] = {str(n): torch.from_numpy(s) for n, s in enumerate(levels)}
            groups.pop("encoder", None)
            self._encoder = None  # This frees gigabytes.
            self.checkpoint.save()
        saved = groups["pseudo-labels"]
        return replace(raw, levels=tuple(saved[str(n)].numpy() for n in range(len(saved))))

    def _fine_tune(self, encoder: Encoder) -> Callable[[range], Floats]:
        """Fine-tunes the encoder, and returns a function that scores a range of raw sentences."""
        plan, groups = self.plan, self.checkpoint.groups
        forms = np.array([normalised("NFC", form) for form in plan.index.words().forms], object)

        def sentences(corpus: Corpus) -> list[list[str]]:
            return [words.tolist() for words in np.split(forms[corpus.units], corpus.bounds[1:-1])]

        if "encoder" in groups:
            encoder.network.load_state_dict(groups["encoder"], strict=False)
        else:
            logger.info("Fine-tuning the encoder.")
            corpus = plan.labelled
            path = encode_spans(corpus.levels[0], len(corpus.units), len(plan.labels))
            encoder.fine_tune(
                sentences(corpus),
                np.split(path, corpus.bounds[1:-1]),
                seed=plan.recipe.seed,
                progress=self._progress["encoder"],
            )
            groups["encoder"] = {name: p.detach() for name, p in encoder.trainable.items()}
            self.checkpoint.save()
        logger.info("The encoder is labelling the raw text.")
        raw, report = sentences(plan.raw), self._progress["pseudo-labels"]
        tags = tag_names(plan.labels)
        is_inherited = ~np.isin(tags, tag_names(list(plan.labelled_types)))

        def scores(chunk: range) -> Floats:
            found = encoder.log_probabilities(
                raw[chunk.start : chunk.stop],
                lambda done: report((chunk.start + done * len(chunk)) / len(raw)),
            )
            # The encoder may not vote against the types that only the model of --init knows.
            joined = np.concatenate(found)
            return np.where(is_inherited, np.maximum(joined, joined[:, [tags.index("O")]]), joined)

        return scores
