"""Chooses the records to label next: one pass over the pool takes a sample, which is ranked."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest

import numpy as np

from vnner.document import Document
from vnner.errors import UsageError
from vnner.kernels.tags import tag_names
from vnner.model.trained import Model
from vnner.rules.keys import fingerprints
from vnner.selection.coverage import Coverage, UnitWeights, labelling_cost
from vnner.selection.sample import WeightedSample
from vnner.tagger import Tagger
from vnner.tagging.combination import Combination
from vnner.tagging.parallel import map_batches
from vnner.tagging.predictor import Predictor
from vnner.text.layout import Layout, batches, syllable_layouts

_MIN_SAMPLE, _SAMPLE_PER_PICK = 5000, 10
_MATCH_WEIGHT = 20.0  # A word that a rule matches outweighs common words, so the matches vary too.


def choose(
    pool: Iterable[Document],
    count: int,
    tagger: Tagger,
    labelled: Sequence[Document] = (),
    *,
    by_uncertainty: bool = True,
) -> list[Document]:
    """Returns up to `count` records with the tagger's predictions, the most useful first.

    Args:
        pool: The unlabelled records. They are read once, and only a sample is kept in memory.
        count: How many records to choose.
        tagger: Makes the predictions. Its first model is the one that the labels will train.
        labelled: The records that are labelled already. They are not chosen again.
        by_uncertainty: False if there is no model yet. Records are then chosen for diversity.
    """
    excluded = {each for layout in syllable_layouts(labelled) for each in fingerprints(layout)}
    new_sample = partial(WeightedSample, max(_MIN_SAMPLE, _SAMPLE_PER_PICK * count), excluded)
    if by_uncertainty:
        picks = _uncertain_picks(pool, tagger, new_sample(), labelled)
    else:
        picks = _diverse_picks(pool, tagger, new_sample(), new_sample(), labelled)
    return list(tagger.tag_documents(islice(picks, count)))


def _uncertain_picks(
    pool: Iterable[Document], tagger: Tagger, sample: WeightedSample, labelled: Sequence[Document]
) -> Iterator[Document]:
    """Ranks records by the model's uncertainty about their words."""
    if set(tagger.labels).isdisjoint(tagger.model.labels):
        raise UsageError("--types has none of the types of -m. Add one, or leave out -m.")
    uncertainty, unit = _uncertainty(tagger.model, tagger.labels), tagger.model.architecture.unit

    def with_weights(documents: list[Document]) -> list[tuple[Document, float]]:
        layout = Layout(documents, unit)
        lengths = np.diff(layout.record_bounds)
        owners = np.arange(len(documents)).repeat(lengths)
        totals = np.bincount(owners, uncertainty(layout), len(documents))
        return list(zip(documents, (totals / labelling_cost(lengths)).tolist(), strict=True))

    for document, weight in map_batches(with_weights, batches(pool), tagger.threads):
        sample.offer(document, weight)
    return Coverage(labelled, unit).rank(sample.documents(), uncertainty)


def _diverse_picks(
    pool: Iterable[Document],
    tagger: Tagger,
    matched: WeightedSample,
    unmatched: WeightedSample,
    labelled: Sequence[Document],
) -> Iterator[Document]:
    """Alternates between records that a rule matches and others, which show what rules miss."""
    rules = tagger.combination.rules
    types = tuple(label for label in Combination((), rules).labels if label in tagger.labels)
    rules_only = Tagger(Combination((), rules, types) if types else Combination(()), tagger.threads)
    for document in rules_only.tag_documents(pool):
        (matched if document.entities else unmatched).offer(document, 1.0)
    coverage = Coverage(labelled, "syllable")
    rankings = [coverage.rank(each.documents(), _match_weights) for each in (matched, unmatched)]
    return filter(None, chain.from_iterable(zip_longest(*rankings)))


def _match_weights(layout: Layout) -> UnitWeights:
    weights = np.ones(len(layout.starts))
    for entity in layout.entities():
        first, stop = layout.starts.searchsorted([entity.start, entity.end])
        weights[first:stop] = _MATCH_WEIGHT
    return weights


def _uncertainty(model: Model, labels: Collection[str]) -> Callable[[Layout], UnitWeights]:
    """Returns a function that gives each unit √(1 - p), p being its likeliest tag's probability.

    The root keeps a few very ambiguous words from deciding the choice. Types that are not in
    `labels` count as O.
    """
    predictor = Predictor(model)
    is_outside = np.array([tag[2:] not in labels for tag in tag_names(model.labels)])

    def weigh(layout: Layout) -> UnitWeights:
        best = [np.maximum(p.max(axis=1), p @ is_outside) for p in predictor.marginals(layout)]
        return np.sqrt((1 - np.concatenate([np.empty(0), *best])).clip(0))

    return weigh
