from collections.abc import Iterable
from pathlib import Path
from typing import Any

from vnner.model.folder import locate
from vnner.tagging.combination import Combination, ModelNames, RulesFiles, Types, load_rules

__all__ = ["ModelNames", "RulesFiles", "Types", "combine", "load_rules", "source_files"]

combine = Combination.load


def __getattr__(name: str) -> Any:
    if name != "load":
        raise AttributeError(name)
    return __import__("vnner.tagger").tagger.load


def source_files(models: Iterable[Any], rules: Iterable[str | Path]) -> list[str]:
    folders = [locate(model) for model in models if model and isinstance(model, str | Path)]
    paths = [*folders, *map(Path, rules)]
    return [str(file) for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]
