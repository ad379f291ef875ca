"""The names of columns and keys, matched as people type them."""

from functools import lru_cache

from vnner.text.normal import unaccented

TEXT_KEYS = ("text", "content", "sentence", "data", "nội dung", "văn bản")
TOKEN_KEYS = ("tokens", "words", "tokenized_text")
PREDICTED_KEYS = ("predictions", "prediction", "predicted", "pred_tags", "preds", "pred")
# What a field is called after `predict` has needed its name.
ORIGINAL = "original_"


def heading_key(name: object) -> str:
    """The same for `Nội dung`, ` NOI_DUNG ` and `noi-dung`."""
    return " ".join(unaccented(str(name)).casefold().replace("_", " ").replace("-", " ").split())


@lru_cache(256)
def matching(keys: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    """Those of `keys` that are one of `names`, in the order of `names`."""
    spelled = {heading_key(key): key for key in reversed(keys)}
    found = (name if name in keys else spelled.get(heading_key(name)) for name in names)
    return tuple(dict.fromkeys(key for key in found if key is not None))
