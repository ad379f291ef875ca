"""Counting one system's hits and mistakes, a record at a time."""

from array import array
from collections import Counter
from collections.abc import Sequence, Set
from functools import lru_cache

import numpy as np

from vnner.document import Document, Entity
from vnner.errors import Place, UsageError
from vnner.evaluation.alignment import spelled_units
from vnner.evaluation.bootstrap import RecordCounts, f1_interval
from vnner.evaluation.confidence import calibration_error, thresholds
from vnner.evaluation.pairing import Kind, Outcome, Pair, pair_up
from vnner.evaluation.result import Evaluation, WrongRecord
from vnner.evaluation.scores import macro_average, micro_average, scores_by_type


@lru_cache(maxsize=1 << 16)
def phrase(text: str) -> str:
    """The form in which an entity counts as seen: without regard to case, spacing or spelling."""
    return " ".join(spelled_units(text)).casefold()


class Tally:
    def __init__(
        self, name: str, min_score: float, trained_on: Set[str] | None, keep_wrong: bool
    ) -> None:
        """`trained_on` holds the `phrase` of each entity in the training data."""
        self.name = name
        self.records: list[RecordCounts] = []
        self._min_score = min_score
        self._trained_on = trained_on
        self._keep_wrong = keep_wrong
        self._outcomes: Counter[Outcome] = Counter()
        self._by_seen: dict[bool, Counter[Outcome]] = {True: Counter(), False: Counter()}
        self._wrong: list[WrongRecord] = []
        # Of all predictions, also those below `min_score`, so that the report can plot them.
        self._scores = array("d")
        self._hits = array("b")
        self._lacks_scores = False

    def add(self, gold: Document, predicted: Sequence[Entity]) -> None:
        """Count a record, with `predicted` given as offsets into its text."""
        self._note_scores(gold, predicted)
        if self._min_score:
            predicted = [
                prediction for prediction in predicted if (prediction.score or 0) >= self._min_score
            ]
        pairs = pair_up(gold.entities, predicted)
        correct = 0
        for pair in pairs:
            self._outcomes[pair.outcome] += 1
            correct += pair.kind is Kind.CORRECT
        self.records.append((correct, len(gold.entities) + len(predicted)))
        if self._trained_on is not None:
            self._note_seen(pairs, self._trained_on)
        if self._keep_wrong and correct < len(pairs):
            self._wrong.append(WrongRecord(gold.place, gold.text, pairs))

    def _note_scores(self, gold: Document, predicted: Sequence[Entity]) -> None:
        for prediction in predicted:
            if prediction.score is None:
                if self._min_score:
                    message = "these predictions have no scores. Leave out --min-score."
                    raise UsageError(message, Place(self.name))
                self._lacks_scores = True
        if not self._lacks_scores:
            expected = {reference.identity for reference in gold.entities}
            self._scores.extend([prediction.score or 0 for prediction in predicted])
            self._hits.extend([prediction.identity in expected for prediction in predicted])

    def _note_seen(self, pairs: Sequence[Pair], trained_on: Set[str]) -> None:
        def count(entity: Entity, outcome: Outcome) -> None:
            self._by_seen[phrase(entity.text) in trained_on][outcome] += 1

        # The two sides of a mistake can differ in text, so each goes by its own.
        for pair in pairs:
            if pair.gold and pair.kind is Kind.CORRECT:
                count(pair.gold, pair.outcome)
                continue
            if pair.gold:
                count(pair.gold, Outcome(Kind.MISSED, pair.gold.label, None))
            if pair.predicted:
                count(pair.predicted, Outcome(Kind.SPURIOUS, None, pair.predicted.label))

    def result(self, mode: str) -> Evaluation:
        types, micro = scores_by_type(self._outcomes), micro_average(self._outcomes)
        scores, hits = np.array(self._scores), np.array(self._hits)
        kept = scores >= self._min_score
        scored = not self._lacks_scores
        split = self._trained_on is not None
        return Evaluation(
            name=self.name,
            mode=mode,
            min_score=self._min_score,
            records=len(self.records),
            micro=micro,
            macro=macro_average(types),
            types=types,
            interval=f1_interval(self.records),
            outcomes=dict(self._outcomes.most_common()),
            seen=micro_average(self._by_seen[True]) if split else None,
            unseen=micro_average(self._by_seen[False]) if split else None,
            calibration_error=(
                calibration_error(scores[kept], hits[kept]) if scored and kept.any() else None
            ),
            thresholds=thresholds(scores, hits, micro.support) if scored else (),
            wrong=self._wrong,
        )
