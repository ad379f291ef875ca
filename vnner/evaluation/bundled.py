"""Scoring the bundled model, whose types few gold files have all been labelled for."""

import logging
from collections.abc import Collection, Iterable, Sequence

import orjson

from vnner.evaluation.renaming import DROP, Renaming
from vnner.model.folder import GENERAL, RECORD, locate
from vnner.model.trained import Model

logger = logging.getLogger(__name__)


def bundled_types(models: Iterable[Model]) -> set[str]:
    """The types of the bundled model and of its rules, if it is among `models`.

    Its training record tells it from any other, also from one that started from it.
    """
    record = orjson.loads((locate(GENERAL) / RECORD).read_bytes())
    bundled = [model for model in models if model.record == record]
    return {label for m in bundled for part in (m, m.rules) if part for label in part.labels}


def types_to_score(
    types: Sequence[str], bundled: Collection[str], gold: Collection[str], renaming: Renaming
) -> Sequence[str]:
    """A tagger's `types` without the `bundled` ones that are none of `gold` after renaming.

    If the gold has no entities or none of these types, all stay, as nothing would be left to score.
    """
    unused = [label for label in types if label in bundled and renaming.name(label) not in gold]
    if not gold or len(unused) == len(types):
        return types
    if named := ", ".join(label for label in unused if renaming.name(label) != DROP):
        logger.info(
            "The gold never uses these types of `%s`, so they are left out: %s. --types says "
            "which to score.",
            GENERAL,
            named,
        )
    return [label for label in types if label not in unused]
