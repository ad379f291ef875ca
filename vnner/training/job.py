"""From the user's files and options to a saved model."""

import logging
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vnner.errors import ModelError, UsageError, VnnerError
from vnner.formats import ReadOptions
from vnner.formats.containers import Paths
from vnner.formats.progress import Progress
from vnner.model.config import RAW_TEACHERS, Architecture, Device, Preset, Recipe, configure
from vnner.model.folder import BASE, load_model, locate, save_model
from vnner.model.rules import Rules, merge_rules
from vnner.model.trained import Model
from vnner.tagging.combination import RulesFiles, check_spelling, load_rules
from vnner.training.data import Data, load_data
from vnner.training.destination import Destination
from vnner.training.provenance import describe_parent
from vnner.training.start import Start
from vnner.training.vectors import read_vectors

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingJob:
    """A training run, read and checked. All that can be refused is, before torch's slow import."""

    data: Data
    architecture: Architecture
    recipe: Recipe
    start: Start
    rules: Rules | None
    record: dict[str, Any]  # for training.json
    destination: Destination

    def run(self, device: Device, threads: int, progress: Progress) -> Model:
        """Trains, and saves the best epoch's model."""
        # torch's idle threads spin by default, which on a busy machine is many times slower.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from vnner.training.run import Run, torch_session
        from vnner.training.trainer import Trainer
        from vnner.training.transfer import initialise

        data, start, destination = self.data, self.start, self.destination
        checkpoint, output = destination.checkpoint, destination.folder
        with torch_session(device, threads) as processor:
            trainer = Trainer(data, start.vocabulary(self.architecture), self.recipe, processor)
            initialise(trainer.networks, start, data.labels)
            run = Run(trainer, checkpoint, self.record, threads)
            if destination.resume and checkpoint.exists():
                run.resume()
            elif destination.resume:
                logger.info("There is no interrupted run to resume, so this is a new one.")
            diverged = run.train(progress)
        if model := run.best_model():
            model = replace(model, rules=self.rules)
            # Much time has passed, and someone may have put files there.
            replace(destination, resume=True).check()
            save_model(model, output)
        checkpoint.unlink(missing_ok=True)
        if diverged or not model:
            kept = f"Epoch {run.best_epoch} is saved in {output}" if model else "Nothing was saved"
            raise ModelError(
                f"the loss turned NaN in epoch {len(run.curve) + 1}. {kept}. "
                "Train again with a lower --learning-rate."
            )
        logger.info("Saved epoch %d in %s.", run.best_epoch, output)
        return model


def prepare(
    files: Paths,
    destination: Destination,
    *,
    dev: Paths | None,
    raw: Paths | None,
    preset: Preset,
    flat: bool,
    init: str | Path | None,
    vectors: str | Path | None,
    rules: RulesFiles,
    licence: str | None,
    options: ReadOptions,
    settings: Mapping[str, Any],
    version: str,
) -> TrainingJob:
    """The arguments are those of `vnner.train`, and the version of vnner to record."""
    if not find_spec("torch"):
        raise VnnerError("training needs torch. Install it with: pip install torch")
    if init and vectors:
        raise UsageError("--init brings its own word embeddings. Leave out --vectors.")
    if flat and (settings.get("levels") or 1) != 1:
        raise UsageError("a flat model has one level. Leave out `flat` or `levels`.")
    parent = load_model(init) if init else None
    given = {"columns": options.columns or None, "levels": 1 if flat else None}
    settings = {**settings, **{name: value for name, value in given.items() if value}}
    architecture, recipe = configure(preset, settings, parent.architecture if parent else None)
    destination.check()

    data = load_data(files, dev, raw, replace(options, columns=architecture.columns), architecture)
    architecture = replace(architecture, levels=len(data.corpus.levels))
    if data.raw and not recipe.teachers:
        recipe = replace(recipe, teachers=RAW_TEACHERS)
    if init and parent:
        _warn_of_lost_types(init, parent, data, destination.folder)
        if not flat and architecture.levels == 1 < parent.architecture.levels:
            logger.warning(
                "%s tags nested entities, but this data is flat: so is the new model.", init
            )
    inherited, own_rules = parent.rules if parent else None, load_rules(rules)
    check_spelling(own_rules, [*data.labels, *(inherited.labels if inherited else ())])
    base = load_model(BASE) if architecture.lexicon and not parent else None
    words = read_vectors(Path(vectors), data, architecture, recipe.max_words) if vectors else None
    record = {
        "vnner": version,
        "licence": licence or (parent.record.get("licence") if parent else None),
        "preset": preset,
        "settings": asdict(architecture) | asdict(recipe),
        "base": base and describe_parent(BASE, base),
        "init": describe_parent(init, parent) if init and parent else None,
        "vectors": words and words.source,
        "data": data.sources,
    }
    start, stored = Start(parent or base, words), merge_rules(inherited, own_rules)
    return TrainingJob(data, architecture, recipe, start, stored, record, destination)


def _warn_of_lost_types(init: str | Path, parent: Model, data: Data, output: Path) -> None:
    if gone := [label for label in parent.labels if label not in data.labels]:
        is_replaced = locate(init).resolve() == output.resolve()
        logger.warning(
            "The data has no %s, so the new model will not tag them. To keep them, label them "
            "too, or %stag with both models: -m %s --also %s",
            ", ".join(gone),
            *(("stop now, give another -o, and ", "NEW") if is_replaced else ("", output)),
            init,
        )
