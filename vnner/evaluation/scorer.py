"""Scores one system's predictions against the gold, one record at a time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

from vnner.document import Document, Entity
from vnner.errors import Place, UsageError
from vnner.evaluation.bootstrap import RecordCounts
from vnner.evaluation.pairing import Kind, Outcome, pair_up
from vnner.evaluation.result import Evaluation, WrongRecord
from vnner.evaluation.scores import GroupCounts, Identity, score_table
from vnner.text.schemes import encode
from vnner.text.spans import depths_of, outer_first, piece_offsets


def score(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    name: str = "model",
    mode: str = "conlleval",
    min_score: float = 0.0,
    is_seen: Callable[[str], bool] | None = None,
    keep_wrong: bool = False,
) -> Evaluation:
    """Scores each predicted document against the gold document that has the same text.

    seqeval scores flat entities from their tag sequences. If any entities nest or cross, tags
    cannot hold them, and all entities are compared as sets of spans.

    Args:
        gold: The documents with the right entities.
        predicted: The same documents, in the same order, with predicted entities.
        name: The model or the file that the predictions come from.
        mode: How predicted tags were read: "conlleval" or "strict".
        min_score: Predictions with a lower confidence do not count.
        is_seen: Says whether an entity's text is in the training data, to score those apart.
        keep_wrong: Whether to keep the records that have mistakes, for a report.
    """
    by_type, by_depth, by_seen = GroupCounts[str](), GroupCounts[int](), GroupCounts[bool]()
    tags, is_flat = [], True
    outcomes: Counter[Outcome] = Counter()
    record_counts: list[RecordCounts] = []
    confidences: list[tuple[float | None, bool]] = []
    wrong: list[WrongRecord] = []

    for record, prediction in zip(gold, predicted, strict=True):
        gold_spans = {entity.identity for entity in record.entities}
        confidences += [(each.score, each.identity in gold_spans) for each in prediction.entities]
        sides = record.entities, _confident(prediction.entities, min_score, name)

        by_type.add(*({each.identity: each.label for each in side} for side in sides))
        by_depth.add(*map(_depths, sides))
        if is_seen:
            by_seen.add(*({each.identity: is_seen(each.text) for each in side} for side in sides))
        if is_flat := is_flat and all(map(_are_disjoint, sides)):
            tags.append(_tags(record, prediction, *sides, as_written=mode != "strict"))

        pairs = pair_up(*sides)
        outcomes.update(pair.outcome for pair in pairs)
        correct = sum(pair.kind is Kind.CORRECT for pair in pairs)
        record_counts.append((correct, sum(map(len, sides))))
        if keep_wrong and correct < len(pairs):
            wrong.append(WrongRecord(record.place, record.text, pairs))

    types, micro, macro = score_table(by_type, tags if is_flat else ())
    depths = by_depth.by_group()
    known = [(confidence, hit) for confidence, hit in confidences if confidence is not None]
    return Evaluation(
        name=name,
        mode=mode,
        min_score=min_score,
        records=len(record_counts),
        micro=micro,
        macro=macro,
        types=types,
        depths=depths if len(depths) > 1 else {},
        seen=by_seen.scores(True) if is_seen else None,
        unseen=by_seen.scores(False) if is_seen else None,
        outcomes=dict(outcomes.most_common()),
        record_counts=record_counts,
        confidences=known if len(known) == len(confidences) else [],
        wrong=wrong,
    )


def _confident(predictions: Sequence[Entity], min_score: float, name: str) -> Sequence[Entity]:
    if min_score and any(entity.score is None for entity in predictions):
        raise UsageError("these predictions have no scores. Leave out --min-score.", Place(name))
    return [entity for entity in predictions if entity.score is None or entity.score >= min_score]


def _depths(entities: Sequence[Entity]) -> dict[Identity, int]:
    """Gives each span its depth, from 1 for the outermost. A span that crosses another gets 1."""
    spans = [entity.identity for entity in outer_first(entities)]
    return {span: max(depth, 0) + 1 for span, depth in zip(spans, depths_of(spans), strict=True)}


def _are_disjoint(entities: Sequence[Entity]) -> bool:
    return all(first.end <= second.start for first, second in pairwise(entities))


def _tags(
    record: Document,
    prediction: Document,
    gold: Sequence[Entity],
    predicted: Sequence[Entity],
    as_written: bool,
) -> tuple[list[str], list[str]]:
    """Returns a gold and a predicted tag for each token: the files' own, or else BIO tags."""
    is_unchanged = as_written and len(predicted) == len(prediction.entities)
    if is_unchanged and record.tags and prediction.tags:
        return list(record.tags), list(prediction.tags)
    # A token is split if an entity has an edge in it.
    (starts, ends), both = piece_offsets(record), [*gold, *predicted]
    starts = sorted({*starts, *(e.start for e in both), *{e.end for e in both}.difference(ends)})
    position = partial(bisect_left, starts)

    def bio(entities: Sequence[Entity]) -> list[str]:
        spans = [(position(e.start), position(e.end), e.label) for e in entities]
        return encode(spans, len(starts), "BIO")

    return bio(gold), bio(predicted)
