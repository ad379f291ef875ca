"""Saves the state of a run between two epochs, as one safetensors file."""

import json
import logging
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from vnner.errors import ModelError, Place
from vnner.files import atomic_bytes

logger = logging.getLogger(__name__)


class Checkpoint:
    """Holds named groups of tensors and the learning curve. Without a `path`, it writes nothing.

    `record` says what is trained on what. A run only resumes with the same record.
    """

    def __init__(self, record: dict[str, Any], path: Path | None = None) -> None:
        self.path, self.record = path, json.loads(json.dumps(record))
        self.groups: dict[str, dict[str, Tensor]] = {}
        self.curve: list[dict[str, Any]] = []

    def save(self) -> None:
        if self.path:
            tensors = {
                f"{group}/{name}": tensor.cpu()
                for group, members in self.groups.items()
                for name, tensor in members.items()
            }
            notes = json.dumps({"record": self.record, "curve": self.curve})
            with atomic_bytes(self.path) as file:
                file.write(save(tensors, {"run": notes}))

    def load(self) -> None:
        if not (self.path and self.path.exists()):
            logger.info("There is no interrupted run to resume, so this is a new one.")
            return
        place = Place(str(self.path))
        try:
            with safe_open(str(self.path), "pt") as file:
                notes = json.loads(file.metadata()["run"])
                for key in list(file.keys()):
                    group, _, name = key.partition("/")
                    self.groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise ModelError(
                "this checkpoint is damaged, or from another version of vnner. "
                "Start again with --overwrite in place of --resume.",
                place,
            ) from None
        then, now = _essentials(notes["record"]), _essentials(self.record)
        if changed := [name for name in now if then.get(name) != now[name]]:
            raise ModelError(
                f"the interrupted run differs from this one in: {', '.join(changed)}. Give the "
                "same data and options as then, or start again with --overwrite.",
                place,
            )
        self.curve = notes["curve"]
        logger.info(f"Resuming after epoch {len(self.curve)}.")


def _essentials(record: dict[str, Any]) -> dict[str, Any]:
    """Returns what must not change during a run. The names of files may."""
    data = record["data"]
    return {
        "the training data": data["train"]["content"],
        "the dev data": data["dev"] and data["dev"]["content"],
        "--raw": data.get("raw", {}).get("content"),
        "--init": record["init"] and record["init"]["sha256"],
        "--vectors": record["vectors"] and record["vectors"]["sha256"],
        "--teacher": record["teacher"],
        "vnner's base": record["base"],
        "vnner's version": record["vnner"],
        **record["settings"],
    }
