"""The state of a run between two epochs, as one safetensors file."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from vnner.errors import ModelError, Place
from vnner.files import atomic_path

Groups = dict[str, dict[str, Tensor]]


def write_checkpoint(path: Path, groups: Groups, notes: dict[str, Any]) -> None:
    tensors = {
        f"{group}/{name}": tensor.cpu()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    with atomic_path(path) as scratch:
        scratch.write_bytes(save(tensors, {"notes": json.dumps(notes)}))


def read_checkpoint(path: Path) -> tuple[Groups, dict[str, Any]]:
    groups: Groups = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            for key in list(file.keys()):
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
            return groups, json.loads(file.metadata()["notes"])
    except (SafetensorError, KeyError, TypeError, ValueError):
        message = "this checkpoint is damaged. Start again with --overwrite in place of --resume."
        raise ModelError(message, Place(str(path))) from None
