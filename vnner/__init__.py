"""vnner finds named entities in Vietnamese text.

>>> import vnner
>>> [entity.text for entity in vnner.load()("Bà Trần Thu Hà sống ở Cần Thơ.").entities]
['Trần Thu Hà', 'Cần Thơ']
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vnner.document import Document, Entity
from vnner.errors import DataError, ModelError, UsageError, VnnerError

if TYPE_CHECKING:
    from vnner.api.check import check
    from vnner.api.convert import convert
    from vnner.api.evaluate import evaluate
    from vnner.api.label import label
    from vnner.api.mask import mask, unmask
    from vnner.api.predict import predict
    from vnner.api.select import select
    from vnner.api.serve import serve
    from vnner.api.train import train
    from vnner.formats import ReadOptions, read
    from vnner.masking.masker import Masker
    from vnner.tagger import Tagger, load

__version__ = "0.1.0"

__all__ = [
    "DataError",
    "Document",
    "Entity",
    "Masker",
    "ModelError",
    "ReadOptions",
    "Tagger",
    "UsageError",
    "VnnerError",
    "check",
    "convert",
    "evaluate",
    "label",
    "load",
    "mask",
    "predict",
    "read",
    "select",
    "serve",
    "train",
    "unmask",
]

# Any other name is in the module of the same name in `vnner.api`.
_MODULES = {
    "Masker": "masking.masker",
    "ReadOptions": "formats",
    "Tagger": "tagger",
    "load": "tagger",
    "read": "formats",
    "unmask": "api.mask",
}


def __getattr__(name: str) -> Any:
    """Imports each part when it is first used, so that tagging does not wait for the rest."""
    if name not in __all__:
        raise AttributeError(f"module 'vnner' has no attribute {name!r}")
    return getattr(import_module(f"vnner.{_MODULES.get(name, f'api.{name}')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
