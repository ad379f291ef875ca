"""Finds labels that are probably wrong, by cross-validation.

Each of three models is trained without one third of the records. All three then give each gold
tag a probability, and the geometric mean is taken. A wrong tag gets a low probability even from
the models that were trained on it, while a rare but right tag does not.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from vnner.checking.result import Suspect
from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.formats import Progress
from vnner.formats.progress import in_parts
from vnner.kernels.tags import tag_names
from vnner.tagger import Tagger
from vnner.tagging.parallel import thread_count
from vnner.tagging.predictor import Predictor
from vnner.text.layout import Layout, syllable_layouts
from vnner.text.schemes import encode
from vnner.text.spans import Adjustments, depths_of, flat_spans, outer_first
from vnner.training.job import fit

FOLDS = 3
MIN_RECORDS = 20  # with entities
_DISPUTED = 0.5  # A gold tag with a lower probability is disputed.
_MIN_PROBABILITY = 1e-6


def find_suspects(
    documents: Sequence[Document], threads: int | None = None, progress: Progress | None = None
) -> list[Suspect]:
    """Returns the records with disputed labels, the likeliest mistake first.

    Of nested entities, only the outermost are checked.
    """
    if sum(bool(document.entities) for document in documents) < MIN_RECORDS:
        raise DataError(
            f"finding wrong labels needs {MIN_RECORDS} records with entities. Add more."
        )
    flat = [Document(each.text, _outermost(each.entities), each.tokens) for each in documents]
    # Records with entities are dealt out first, so that each fold gets its share of them.
    dealt = sorted(range(len(flat)), key=lambda index: not flat[index].entities)
    predictions: dict[int, Document] = {}
    predictors = []
    for fold, fold_progress in enumerate(in_parts(progress, [len(flat)] * FOLDS)):
        held_out = dealt[fold::FOLDS]
        training = [flat[index] for index in sorted(set(dealt).difference(held_out))]
        model = fit(training, threads=thread_count(threads), progress=fold_progress)
        tagged = Tagger(model, threads).tag_documents(flat[index] for index in held_out)
        predictions.update(zip(held_out, tagged, strict=True))
        predictors.append(Predictor(model))

    suspects = []
    records = (each for layout in syllable_layouts(flat) for each in _disputes(layout, predictors))
    for index, (score, disputed) in enumerate(records):
        gold = documents[index].entities
        suggested = _corrected(gold, predictions[index].entities, disputed)
        if suggested != outer_first(gold):
            suspects.append(Suspect(index, documents[index], suggested, score))
    return sorted(suspects, key=lambda suspect: -suspect.score)


def _outermost(entities: Sequence[Entity]) -> list[Entity]:
    ordered = outer_first(entities)
    return [each for each, depth in zip(ordered, depths_of(ordered), strict=True) if depth == 0]


def _disputes(layout: Layout, predictors: Sequence[Predictor]) -> Iterator[tuple[float, list[int]]]:
    """Yields each record's score, and the offsets of the units whose gold tags are disputed."""
    gold = layout.entities()
    spans = flat_spans(gold, layout.starts.tolist(), layout.ends.tolist(), Adjustments())
    tags = encode(spans, len(layout.starts), "BIOES")
    probabilities = np.exp(
        np.mean([_log_probabilities(tags, layout, n) for n in predictors], axis=0)
    )
    for offset, (first, stop) in zip(
        layout.document_starts, pairwise(layout.record_bounds), strict=False
    ):
        own = probabilities[first:stop]
        disputed = layout.starts[first:stop][own < _DISPUTED] - offset
        yield 1 - float(own.min(initial=1)), disputed.tolist()


def _log_probabilities(
    tags: list[str], layout: Layout, predictor: Predictor
) -> NDArray[np.float64]:
    """Returns the log probability that the predictor gives each unit's tag."""
    columns = {tag: column for column, tag in enumerate(tag_names(predictor.model.labels))}
    rows = chain.from_iterable(predictor.marginals(layout))
    # A rare type may be missing from a fold, and so be unknown to its model.
    found = [
        row[columns[tag]] if tag in columns else 0 for row, tag in zip(rows, tags, strict=True)
    ]
    return np.log(np.maximum(found, _MIN_PROBABILITY))


def _corrected(
    gold: Sequence[Entity], predicted: Sequence[Entity], disputed: Sequence[int]
) -> list[Entity]:
    """Takes the predictions where the gold is disputed, and keeps the gold everywhere else."""

    def is_disputed(entity: Entity) -> bool:
        return bisect_left(disputed, entity.start) < bisect_left(disputed, entity.end)

    known = {entity.identity for entity in gold}
    added = [each for each in predicted if is_disputed(each) and each.identity not in known]
    confirmed = {entity.identity for entity in predicted}
    removed = {
        entity
        for entity in _outermost(gold)
        if (is_disputed(entity) and entity.identity not in confirmed)
        or any(entity.start < new.end and new.start < entity.end for new in added)
    }
    return outer_first([*(each for each in gold if each not in removed), *added])
