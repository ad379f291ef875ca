"""Counting one system's hits and mistakes, a record at a time."""

from collections import Counter
from collections.abc import Sequence, Set
from operator import itemgetter

from vnner.document import Document, Entity
from vnner.errors import Place, UsageError
from vnner.evaluation.bootstrap import RecordCounts
from vnner.evaluation.confidence import Confidences
from vnner.evaluation.pairing import Kind, Outcome, Pair, Stretch, pair_up, stretches
from vnner.evaluation.result import Evaluation, WrongRecord
from vnner.evaluation.scores import GroupCounts, Scores, macro_average, micro_average
from vnner.evaluation.seen import phrase_of
from vnner.evaluation.sequences import TagSequences
from vnner.text.phrases import Phrase
from vnner.text.spans import depths_of, outer_first

_identity = itemgetter(slice(3))  # `Entity.identity`, without a call of Python code


class Tally:
    """What becomes an `Evaluation` once every record has been added."""

    def __init__(
        self,
        name: str,
        min_score: float = 0.0,
        trained_on: Set[Phrase] | None = None,
        keep_wrong: bool = False,
    ) -> None:
        """
        Args:
            name: The model or the file that the predictions come from.
            min_score: Predictions with a lower score do not count.
            trained_on: The entities of the training data, to score those apart from others.
            keep_wrong: Whether to keep the records with mistakes, for a report.
        """
        self._name, self._min_score = name, min_score
        self._trained_on, self._keep_wrong = trained_on, keep_wrong
        self._sequences = TagSequences()
        self._records: list[RecordCounts] = []
        self._mistakes: Counter[Outcome] = Counter()
        self._inner: GroupCounts[int] = GroupCounts()  # by depth, from 2
        self._by_seen: GroupCounts[bool] = GroupCounts()
        self._wrong: list[WrongRecord] = []
        self._confidences: Confidences | None = Confidences()

    def add(self, document: Document, predicted: Sequence[Entity]) -> None:
        """Count a gold record. `predicted` is in order, with offsets into its text."""
        gold = document.entities
        if predicted and self._confidences:
            self._count_scores(self._confidences, gold, predicted)
        if self._min_score:
            predicted = [each for each in predicted if (each.score or 0) >= self._min_score]
        correct = 0
        for stretch in stretches(gold, predicted):
            self._sequences.add(document.text, stretch)
            correct += self._count_stretch(stretch)
        entities = len(gold) + len(predicted)
        self._records.append((correct, entities))
        if self._trained_on is not None:
            self._count_seen(pair_up(gold, predicted), self._trained_on)
        if self._keep_wrong and 2 * correct < entities:
            self._wrong.append(WrongRecord(document.place, document.text, pair_up(gold, predicted)))

    def _count_stretch(self, stretch: Stretch) -> int:
        """Count its mistakes and inner entities. Returns how many entities are correct."""
        gold, predicted = stretch
        if len(gold) > 1 or len(predicted) > 1:
            self._count_inner(gold, predicted)
        elif gold and predicted and gold[0][:3] == predicted[0][:3]:
            return 1
        pairs = pair_up(gold, predicted)
        mistakes = [pair.outcome for pair in pairs if pair.kind is not Kind.CORRECT]
        for outcome in mistakes:
            self._mistakes[outcome] += 1
        return len(pairs) - len(mistakes)

    def _count_scores(
        self, confidences: Confidences, gold: Sequence[Entity], predicted: Sequence[Entity]
    ) -> None:
        scores = [entity.score for entity in predicted if entity.score is not None]
        if len(scores) == len(predicted):
            right = set(map(_identity, gold)).__contains__
            confidences.add(scores, map(right, map(_identity, predicted)))
        elif self._min_score:
            message = "these predictions have no scores. Leave out --min-score."
            raise UsageError(message, Place(self._name))
        else:
            self._confidences = None

    def _count_inner(self, gold: Sequence[Entity], predicted: Sequence[Entity]) -> None:
        """A right prediction counts at the gold's depth, and a wrong one at its own."""
        gold_depths, predicted_depths = _depths(gold), _depths(predicted)
        for identity, depth in (predicted_depths | gold_depths).items():
            if depth > 1:
                in_gold, in_predicted = identity in gold_depths, identity in predicted_depths
                self._inner.support[depth] += in_gold
                self._inner.predicted[depth] += in_predicted
                self._inner.correct[depth] += in_gold and in_predicted

    def _count_seen(self, pairs: Sequence[Pair], trained_on: Set[Phrase]) -> None:
        counts = self._by_seen
        # The two sides of a mistake can differ in text, so each goes by its own.
        for kind, gold, predicted in pairs:
            if gold:
                counts.support[seen := phrase_of(gold.text) in trained_on] += 1
                counts.correct[seen] += kind is Kind.CORRECT
            if predicted:
                counts.predicted[phrase_of(predicted.text) in trained_on] += 1

    def result(self, mode: str) -> Evaluation:
        """The scores so far. `mode` says how predicted tags were read."""
        types = self._sequences.scores_by_type()
        micro = micro_average(types.values())
        right = {Outcome(Kind.CORRECT, label, label): row.correct for label, row in types.items()}
        split = self._trained_on is not None
        return Evaluation(
            name=self._name,
            mode=mode,
            min_score=self._min_score,
            records=len(self._records),
            micro=micro,
            macro=macro_average(types.values()),
            types=types,
            depths=self._by_depth(micro),
            seen=self._by_seen.scores(True) if split else None,
            unseen=self._by_seen.scores(False) if split else None,
            outcomes=dict((Counter(right) + self._mistakes).most_common()),
            record_counts=self._records,
            confidences=self._confidences,
            wrong=self._wrong,
        )

    def _by_depth(self, micro: Scores) -> dict[int, Scores]:
        inner = self._inner
        outermost = Scores.from_counts(
            micro.support - inner.support.total(),
            micro.predicted - inner.predicted.total(),
            micro.correct - inner.correct.total(),
        )
        return {1: outermost, **deeper} if (deeper := inner.by_group()) else {}


def _depths(entities: Sequence[Entity]) -> dict[tuple[int, int, str], int]:
    """From 1 for the outermost, which those that cross another count as."""
    ordered = list(map(_identity, outer_first(entities)))
    return {span: max(d, 0) + 1 for span, d in zip(ordered, depths_of(ordered), strict=True)}
