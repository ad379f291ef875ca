"""What a model records of the data and the model that it came from."""

import hashlib
from pathlib import Path
from typing import Any

from vnner.model.folder import WEIGHTS, locate
from vnner.model.trained import Model


def describe_file(path: Path) -> dict[str, str]:
    """By its name alone: models get shared, and a path can say too much."""
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}


def describe_parent(name: str | Path, model: Model) -> dict[str, Any]:
    return {
        "name": Path(name).name,
        "sha256": describe_file(locate(name) / WEIGHTS)["sha256"],
        "licence": model.record.get("licence"),
        "init": model.record.get("init"),
    }
