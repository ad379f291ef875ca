"""Tagging with trained models and rules, without torch.

`network.Network` runs one model. `tagger.BaseTagger` combines models and rules, and turns their
spans into entities.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    if name not in ("Tagger", "load"):
        raise AttributeError(name)
    return getattr(__import__("vnner.tagger").tagger, name)
