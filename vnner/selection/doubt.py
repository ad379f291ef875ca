"""With a model: the records in which it is least sure of the tags."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from vnner.document import Document
from vnner.kernels.tags import tag_names
from vnner.model.trained import Model
from vnner.selection.coverage import Candidate, Coverage, Floats, labelling_cost
from vnner.selection.shortlist import Shortlist
from vnner.selection.words import word_keys
from vnner.tagging.network import Network
from vnner.tagging.parallel import map_batches
from vnner.text.layout import Layout, batches


class Doubt:
    """A unit's doubt is 1 less its likeliest tag's marginal. Types not in `labels` count as O."""

    def __init__(self, model: Model, labels: Collection[str]) -> None:
        self._network, self._unit = Network(model), model.architecture.unit
        self._as_outside = np.array([tag[2:] not in labels for tag in tag_names(model.labels)])

    def picks(
        self, pool: Iterable[Document], shortlist: Shortlist, threads: int | None
    ) -> Iterator[Document]:
        for document, worth in map_batches(self._worths, batches(pool), threads):
            shortlist.offer(document, worth)
        candidates = map_batches(self._candidates, batches(shortlist.documents()), threads)
        return Coverage().picks(list(candidates))

    def _worths(self, documents: list[Document]) -> list[tuple[Document, float]]:
        layout = Layout(documents, self._unit)
        lengths = np.diff(layout.record_bounds)
        owners = np.arange(len(documents)).repeat(lengths)
        worths = np.bincount(owners, self._doubts(layout), len(documents)) / labelling_cost(lengths)
        return list(zip(documents, worths.tolist(), strict=True))

    def _candidates(self, documents: list[Document]) -> list[Candidate]:
        layout = Layout(documents, self._unit)
        doubts = np.split(self._doubts(layout), layout.record_bounds[1:-1])
        return list(map(Candidate.of, documents, word_keys(layout), doubts))

    def _doubts(self, layout: Layout) -> Floats:
        doubts = [np.empty(0)]
        for marginals in self._network.marginals(layout):
            likeliest = marginals.max(axis=1)
            if self._as_outside.sum() > 1:
                likeliest = np.maximum(likeliest, marginals[:, self._as_outside].sum(axis=1))
            doubts.append(1 - likeliest)
        return np.concatenate(doubts).clip(0)
