"""Making sure, before any work is done, that a model can be written and nothing will be lost."""

import tempfile
from pathlib import Path

from vnner.errors import ModelError, Place
from vnner.model import migration
from vnner.model.folder import CONFIG, FILES, GENERAL, WEIGHTS


def check_destination(output: Path, *, resume: bool, overwrite: bool) -> Path:
    """Checks that `output` may become a model folder, and names the run's checkpoint file."""
    place, folder = Place(str(output)), output.resolve()
    if folder == Path.cwd() or folder.is_mount():
        raise ModelError("a model needs a folder of its own. Name a new one inside this.", place)
    if str(output) == GENERAL:
        raise ModelError(f"`-m {GENERAL}` means the bundled model. Give yours another name.", place)
    if folder.exists():
        names = {file.name for file in folder.iterdir()} if folder.is_dir() else {folder.name}
        # A file of the user's may be called training.json too, but hardly beside these two.
        ours = {*FILES, migration.VOCABULARY} if {CONFIG, WEIGHTS} <= names else set()
        if others := sorted(names - ours - {".DS_Store"}):
            raise ModelError(
                f"{others[0]} is here and is no part of a model. Give another folder.", place
            )
        if CONFIG in names and not overwrite:
            raise ModelError("a model is here already. Give another folder, or --overwrite.", place)
    checkpoint = folder.with_name(f"{folder.name}.checkpoint")
    if checkpoint.exists() and not (resume or overwrite):
        raise ModelError(
            "an interrupted run is here. Give --resume to go on, or --overwrite to start again.",
            Place(str(checkpoint)),
        )
    nearest = next(above for above in folder.parents if above.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        message = f"cannot be written ({error.strerror}). Give another folder."
        raise ModelError(message, place) from None
    return checkpoint
