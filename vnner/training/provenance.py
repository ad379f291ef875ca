"""What a model records of the data and the model that it came from."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from vnner.document import Document
from vnner.model.folder import WEIGHTS, Model, locate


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


def describe_data(files: Iterable[str], documents: Sequence[Document]) -> dict[str, Any]:
    # Files can stay the same while options change what is read from them, and pipes have no hash.
    content = hashlib.sha256()
    for document in documents:
        spans = [entity[:3] for entity in document.entities]
        content.update(repr((document.text, spans, document.columns)).encode())
    described = [describe_file(Path(file)) for file in files if Path(file).is_file()]
    return {"files": described, "records": len(documents), "content": content.hexdigest()}
