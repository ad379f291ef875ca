"""Reading the records that are labelled already."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from vnner.document import Document
from vnner.errors import DataError
from vnner.formats import Reading, ReadOptions, Role


def read_labelled(paths: Iterable[str | Path], options: ReadOptions) -> list[Document]:
    """Their texts alone. `options` are the pool's.

    A file may be laid out as the pool is, or come from a labelling tool. It is read both ways:
    a wrong reading gives texts that are not in the pool, and so excludes nothing.
    """
    as_pool = replace(options, columns=())
    readings = [as_pool] if as_pool == ReadOptions() else [ReadOptions(), as_pool]
    texts: list[str] = []
    for path in paths:
        errors = []
        for each in readings:
            try:
                texts += [d.text for d in Reading(path, Role.INPUT, each, borrowed=True)]
            except DataError as error:
                errors.append(error)
        if len(errors) == len(readings):
            raise errors[0]
    return list(map(Document, dict.fromkeys(texts)))
