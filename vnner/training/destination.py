"""Making sure, before any work is done, that a model can be written and nothing will be lost."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from vnner.errors import ModelError, Place
from vnner.model import migration
from vnner.model.folder import CONFIG, FILES, GENERAL, WEIGHTS


@dataclass(frozen=True)
class Destination:
    """Where a run keeps its checkpoint and saves its model, and what it may replace there."""

    folder: Path  # as the user named it
    resume: bool
    overwrite: bool

    @property
    def checkpoint(self) -> Path:
        folder = self.folder.resolve()
        return folder.with_name(f"{folder.name}.checkpoint")

    def check(self) -> None:
        """Refuses a folder that cannot, or should not, become the model."""
        if refusal := self._refusal():
            raise ModelError(refusal, Place(str(self.folder)))
        if self.checkpoint.exists() and not (self.resume or self.overwrite):
            remedy = "Give --resume to go on, or --overwrite to start again"
            raise ModelError(f"an interrupted run is here. {remedy}.", Place(str(self.checkpoint)))

    def _refusal(self) -> str | None:
        folder = self.folder.resolve()
        if folder == Path.cwd() or os.path.ismount(folder):
            return "a model needs a folder of its own. Name a new one inside this."
        if str(self.folder) == GENERAL:
            return f"`-m {GENERAL}` means the bundled model. Give yours another name."
        if folder.exists():
            names = {file.name for file in folder.iterdir()} if folder.is_dir() else {folder.name}
            # A file of the user's may be called training.json too, but hardly beside these two.
            ours = {*FILES, migration.VOCABULARY} if {CONFIG, WEIGHTS} <= names else set()
            if others := sorted(names - ours - {".DS_Store"}):
                return f"{others[0]} is here and is no part of a model. Give another folder."
            if CONFIG in names and not self.overwrite:
                return "a model is here already. Give another folder, or --overwrite."
        nearest = next(above for above in folder.parents if above.exists())
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            return f"cannot be written ({error.strerror}). Give another folder."
        return None
