"""Matching the names of columns and keys as people type them."""

from vnner.text.normal import unaccented


def heading_key(name: str) -> str:
    """The same for `Nội dung`, ` NOI_DUNG ` and `noi-dung`."""
    return " ".join(unaccented(name).casefold().replace("_", " ").replace("-", " ").split())
