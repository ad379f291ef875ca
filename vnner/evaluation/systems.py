"""The things that are scored: a tagger, or a file of predictions."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from typing import NamedTuple

from vnner.document import Document, Entity
from vnner.evaluation.bootstrap import paired_test
from vnner.evaluation.renaming import DROP, Renaming, no_shared_type, sharing_a_type
from vnner.evaluation.result import Comparison, Evaluation
from vnner.evaluation.tally import Tally

logger = logging.getLogger(__name__)

# From the gold records to the entities that a system predicts for each.
Predict = Callable[[Iterator[Document]], Iterator[Sequence[Entity]]]


class System(NamedTuple):
    """A source of predictions, and the tally of how it does."""

    predict: Predict
    tally: Tally


def tagging(
    tag: Callable[[Iterable[Document]], Iterator[Document]],
    types: Collection[str],
    renaming: Renaming,
) -> Predict:
    """The predictions of `tag`, a tagger that finds `types`."""
    names = set(map(renaming.name, types)) - {DROP}
    return lambda gold: (each.entities for each in renaming.apply(tag(sharing_a_type(gold, names))))


def score(gold: Iterable[Document], systems: Sequence[System], mode: str) -> Evaluation:
    """The first system's scores, compared with the second's if there are two, in one pass."""
    records, *copies = tee(gold, 1 + len(systems))
    predictions = [system.predict(copy) for system, copy in zip(systems, copies, strict=True)]
    # The gold comes last, so that predictions that outlast it raise their own error.
    for *predicted, record in zip(*predictions, records, strict=True):
        for system, entities in zip(systems, predicted, strict=True):
            system.tally.add(record, entities)
    first, *others = (system.tally.result(mode) for system in systems)
    for second in others:
        difference = paired_test(first.record_counts, second.record_counts)
        first = replace(first, comparison=Comparison(second, difference))
    return first


def warn_if_no_shared_type(result: Evaluation) -> None:
    """Unlike a model, a file does not say which types it could hold, so this is no error."""
    gold = [label for label, scores in result.types.items() if scores.support]
    predicted = [label for label, scores in result.types.items() if scores.predicted]
    if gold and predicted and set(gold).isdisjoint(predicted):
        logger.warning("%s: %s", result.name, no_shared_type(gold, predicted))
    if result.comparison:
        warn_if_no_shared_type(result.comparison.second)
