"""Trains a model into a folder: it checks the folder, resumes any checkpoint, and saves."""

import logging
import os
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from vnner.errors import ModelError, Place
from vnner.formats import Progress
from vnner.model import migration
from vnner.model.config import Device
from vnner.model.folder import BASE, CONFIG, FILES, GENERAL, WEIGHTS, locate, save_model
from vnner.model.rules import Rules
from vnner.model.trained import Model
from vnner.training.data import describe_file
from vnner.training.plan import Plan
from vnner.training.validation import DevSet

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """A job is one call of `train`. The fields are its arguments of the same names."""

    output: Path
    init: str | Path | None
    teacher: str | None
    resume: bool
    overwrite: bool
    device: Device
    threads: int

    @property
    def checkpoint(self) -> Path:
        folder = self.output.resolve()
        return folder.with_name(f"{folder.name}.checkpoint")

    def check_output(self) -> None:
        """Makes sure, before any work, that the model can be saved and nothing will be lost."""
        if problem := self._problem_with_output():
            raise ModelError(problem, Place(str(self.output)))
        if self.checkpoint.exists() and not (self.resume or self.overwrite):
            remedy = "Give --resume to continue it, or --overwrite to start again"
            raise ModelError(f"an interrupted run is here. {remedy}.", Place(str(self.checkpoint)))

    def run(
        self, plan: Plan, rules: Rules | None, record: dict[str, Any], progress: Progress
    ) -> Model:
        """Trains, and saves the best epoch with `rules`. `record` goes into training.json."""
        self._announce(plan)
        from vnner.training.checkpoint import Checkpoint
        from vnner.training.run import DivergenceError, Run, torch_session

        checkpoint = Checkpoint(self.checkpoint, record | self._provenance(plan))
        if self.resume and self.checkpoint.exists():
            checkpoint.load()
            logger.info(f"Resuming after epoch {len(checkpoint.curve)}.")
        elif self.resume:
            logger.info("There is no interrupted run to resume, so this is a new one.")
        with torch_session(self.device, self.threads) as device:
            run = Run(plan, device, checkpoint, self.teacher)
            try:
                model = self._save(replace(run.train(progress), rules=rules))
            except DivergenceError as error:
                saved = "Nothing was saved"
                if "best" in checkpoint.groups:
                    model = self._save(replace(run.best_model(), rules=rules))
                    saved = f"Epoch {model.record['best_epoch']} is saved in {self.output}"
                self.checkpoint.unlink(missing_ok=True)
                remedy = "Train again with a lower --learning-rate"
                raise ModelError(f"{error} {saved}. {remedy}.") from None
        logger.info(f"Saved epoch {model.record['best_epoch']} in {self.output}.")
        if rules:
            self._check_rules(model, plan)
        return model

    def _save(self, model: Model) -> Model:
        # Training takes time, and someone may have put files there meanwhile.
        replace(self, resume=True).check_output()
        save_model(model, self.output)
        self.checkpoint.unlink(missing_ok=True)
        return model

    def _problem_with_output(self) -> str | None:
        folder = self.output.resolve()
        if folder == Path.cwd() or os.path.ismount(folder):
            return "a model needs a folder of its own. Name a new one inside this."
        if str(self.output) == GENERAL:
            return f"`-m {GENERAL}` means the bundled model. Give yours another name."
        if folder.exists():
            names = {file.name for file in folder.iterdir()} if folder.is_dir() else {folder.name}
            # A user's own file may be called training.json, so names count only beside these two.
            ours = {*FILES, migration.VOCABULARY} if {CONFIG, WEIGHTS} <= names else set()
            if others := sorted(names - ours - {".DS_Store"}):
                return f"{others[0]} is here and is not part of a model. Give another folder."
            if CONFIG in names and not self.overwrite:
                return "a model is here already. Give another folder, or --overwrite."
        nearest = next(above for above in folder.parents if above.exists())
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            return f"cannot be written ({error.strerror}). Give another folder."
        return None

    def _announce(self, plan: Plan) -> None:
        outermost, *inner = map(len, plan.labelled.levels)
        nested = f", in {1 + len(inner)} levels: {sum(inner):,} lie inside another" if inner else ""
        logger.info(
            f"Training on {len(plan.labelled):,} sentences with {outermost + sum(inner):,} "
            f"entities of {len(plan.labels)} types{nested}."
        )
        if not (self.init and plan.parent):
            return
        unused = ", ".join(sorted(set(plan.parent.labels) - plan.labelled_types))
        if unused and plan.extended:
            logger.info(
                f"The data has no {unused}, so {self.init} labels these itself, and the new model "
                "keeps them. For just the data's types, give --rehearsal 0."
            )
        elif unused:
            logger.warning(
                f"The data has no {unused}, so the new model will not tag them. To keep them, "
                f"label them too, or keep both models and tag with --also {self.init}."
            )
        if not inner and plan.parent.architecture.levels > 1:
            logger.warning(f"{self.init} tags nested entities, but the new model is flat.")

    def _check_rules(self, model: Model, plan: Plan) -> None:
        """Warns if the model scores lower with its rules than without them."""
        documents = plan.data.dev or plan.data.train
        gold = DevSet(documents, plan.labelled_types, self.threads)
        with_rules, without = gold.f1(model), gold.f1(replace(model, rules=None))
        if with_rules < without - 0.005:
            logger.warning(
                f"The rules lower F1 on the {'dev' if plan.data.dev else 'training'} data from "
                f"{100 * without:.1f} to {100 * with_rules:.1f}, because a rule overrides the "
                "model. See which are wrong with `vnner evaluate --report`, or leave out --rules."
            )

    def _provenance(self, plan: Plan) -> dict[str, Any]:
        """Describes what the model comes from, by names and hashes."""
        parent, teacher = None, self.teacher
        if teacher and Path(teacher).is_dir():
            teacher = Path(teacher).resolve().name
        if plan.parent:
            folder = locate(self.init or BASE)
            parent = {
                "name": folder.name,
                "sha256": describe_file(folder / WEIGHTS)["sha256"],
                "licence": plan.parent.record.get("licence"),
                "init": plan.parent.record.get("init"),
            }
        return {
            "settings": asdict(plan.architecture) | asdict(plan.recipe),
            "base": None if self.init else parent,
            "init": parent if self.init else None,
            "teacher": teacher,
            "vectors": plan.vectors and plan.vectors.source,
            "data": plan.data.sources,
        }
