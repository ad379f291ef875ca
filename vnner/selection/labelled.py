"""Reading the records that are labelled already."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from vnner.document import Document
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.attempts import successes


def read_labelled(paths: Iterable[str | Path], options: ReadOptions) -> list[Document]:
    """Their texts alone. `options` are the pool's.

    A file may be laid out as the pool is, or come from a labelling tool. It is read both ways:
    a wrong reading gives texts that are not in the pool, and so excludes nothing.
    """
    as_pool = replace(options, columns=())
    ways = [as_pool] if as_pool == ReadOptions() else [ReadOptions(), as_pool]
    found = (texts for path in paths for texts in successes(partial(_texts, path), ways))
    return list(map(Document, dict.fromkeys(chain.from_iterable(found))))


def _texts(path: str | Path, options: ReadOptions) -> list[str]:
    return [document.text for document in Reading(path, Role.INPUT, options, borrowed=True)]
