"""Works out from the mistakes what the user should fix next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vnner import metrics
from vnner.evaluation.pairing import Kind, Pair
from vnner.evaluation.result import Evaluation
from vnner.evaluation.scores import Scores
from vnner.evaluation.table import percent

CONFIDENT = 0.9
# A finding below these limits may be noise, and is not shown.
_MIN_REPEATS = 3
_MIN_SUPPORT = 20
_MIN_UNSEEN_GAP = 0.05
_MIN_THRESHOLD_GAIN = 0.005


class Advice(NamedTuple):
    """Holds a finding, its remedy, and the page's filters that list its sentences."""

    fact: str
    remedy: str
    filters: dict[str, str] | None = None


def advice_on(result: Evaluation, mistakes: Sequence[Pair]) -> list[Advice]:
    checks = (_costliest_type, _confident, _confused_types, _edges, _unseen, _threshold)
    return [advice for check in checks for advice in check(result, mistakes)]


def gain_if_fixed(scores: Scores, micro: Scores) -> float:
    """Computes how much micro F1 would rise if the type with these `scores` had no mistakes."""
    correct = micro.correct - scores.correct + scores.support
    total = micro.support + micro.predicted - scores.predicted + scores.support
    return max(metrics.f1(correct, total) - micro.f1, 0.0)


def _costliest_type(result: Evaluation, mistakes: Sequence[Pair]) -> Iterator[Advice]:
    if len(result.types) < 2 or not mistakes:
        return
    label, scores = max(result.types.items(), key=lambda row: gain_if_fixed(row[1], result.micro))
    if not scores.support:
        advice = "The gold data lacks this type. Rename it or leave it out with --map."
    elif not scores.predicted:
        advice = "It is never predicted. Train on examples of it, or rename it with --map."
    elif scores.recall <= scores.precision:
        advice = "Recall is its weaker side. Add training sentences like those where it is missed."
    else:
        advice = "Precision is its weaker side. Add training sentences with similar non-entities."
    gain = percent(gain_if_fixed(scores, result.micro))
    yield Advice(f"{label} costs the most: {gain} points of F1", advice, {"type": label})


def _confident(_: Evaluation, mistakes: Sequence[Pair]) -> Iterator[Advice]:
    count = sum((pair.score or 0) >= CONFIDENT for pair in mistakes)
    if count >= _MIN_REPEATS:
        yield Advice(
            f"{count:,} mistakes have a score of {CONFIDENT} or more",
            "Check their gold labels first: a confident mistake is often an error in the data.",
            {},
        )


def _confused_types(result: Evaluation, _: Sequence[Pair]) -> Iterator[Advice]:
    swaps = Counter({o: n for o, n in result.outcomes.items() if o.kind is Kind.WRONG_TYPE})
    for (kind, gold, predicted), count in swaps.most_common(1):
        if count >= _MIN_REPEATS:
            yield Advice(
                f"{gold} is taken for {predicted} {count:,} times",
                "See whether the training data keeps the two apart; vnner check lists phrases "
                "that are labelled in different ways.",
                {"kind": kind, "type": gold or "", "other": predicted or ""},
            )


def _edges(_: Evaluation, mistakes: Sequence[Pair]) -> Iterator[Advice]:
    disputed: Counter[tuple[str, str]] = Counter()
    for pair in mistakes:
        if pair.kind is Kind.WRONG_BOUNDARY:
            short, long = sorted(pair.entities, key=lambda entity: len(entity.text))
            before = long.text[: max(short.start - long.start, 0)]
            after = long.text[short.end - long.start :]
            edges = filter(None, (before.strip(" _"), after.strip(" _")))
            disputed.update((long.label, edge.lower()) for edge in edges)
    for (label, words), count in disputed.most_common(1):
        if count >= _MIN_REPEATS:
            yield Advice(
                f"“{words}” is at the disputed edge of {label} {count:,} times",
                "Decide whether it belongs inside the entity, and label it that way everywhere.",
                {"kind": Kind.WRONG_BOUNDARY, "type": label, "search": words},
            )


def _unseen(result: Evaluation, _: Sequence[Pair]) -> Iterator[Advice]:
    seen, unseen = result.seen, result.unseen
    if not seen or not unseen or min(seen.support, unseen.support) < _MIN_SUPPORT:
        return
    if seen.f1 - unseen.f1 >= _MIN_UNSEEN_GAP:
        yield Advice(
            f"Unseen entities score {percent(unseen.f1)}, seen ones {percent(seen.f1)}",
            "Add training sentences with new names rather than more of the same ones.",
        )


def _threshold(result: Evaluation, _: Sequence[Pair]) -> Iterator[Advice]:
    curve = result.thresholds
    best = max(curve, key=lambda min_score: curve[min_score].f1, default=None)
    if best is not None and curve[best].f1 - result.micro.f1 >= _MIN_THRESHOLD_GAIN:
        yield Advice(
            f"--min-score {best:g} would give an F1 of {percent(curve[best].f1)} here",
            "Choose the threshold on a dev set, because tuning on the test set inflates the score.",
        )
