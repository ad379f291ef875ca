"""Compares a nested model with one trained with `--flat`, on GermEval 2014."""

from collections.abc import Sequence

import vnner
from benchmarks.corpora import Corpora
from benchmarks.measure import tagging_seconds
from benchmarks.models import trained
from benchmarks.table import heading, row
from vnner import Document
from vnner.metrics import f1
from vnner.text.spans import depths_of

_BOTH_LAYERS = vnner.ReadOptions(tag_column="2,3")
_TIMINGS = 5


def _layer(documents: Sequence[Document], inner: bool) -> set[tuple[int, int, int, str]]:
    return {
        (number, *entity.identity)
        for number, document in enumerate(documents)
        for entity, depth in zip(document.entities, depths_of(document.entities), strict=True)
        if (depth > 0) == inner
    }


def _layer_f1(gold: Sequence[Document], predicted: Sequence[Document], inner: bool) -> float:
    """Computes F1 more strictly than `evaluate`: an entity must also be in the right layer."""
    right, found = _layer(gold, inner), _layer(predicted, inner)
    return f1(len(right & found), len(right) + len(found))


def nested(corpora: Corpora, split: str = "test") -> None:
    """Prints the scores and the relative speed of both models."""
    test = corpora.file("germeval", split)
    gold = list(vnner.read(test, options=_BOTH_LAYERS))
    taggers = [
        vnner.load(trained(corpora, "germeval", name, flat=flat, options=_BOTH_LAYERS), threads=1)
        for name, flat in (("nested", False), ("flat", True))
    ]
    # The taggers alternate, so that both meet the same load on the machine.
    texts = [document.text for document in gold]
    timings = [[tagging_seconds(tagger, texts) for tagger in taggers] for _ in range(_TIMINGS)]
    seconds = [min(each) for each in zip(*timings, strict=True)]

    heading("Model", "All", "Depth 1", "Depth 2", "Outer layer", "Inner layer", "ECE", "Speed")
    for name, tagger, own_seconds in zip(("nested", "--flat"), taggers, seconds, strict=True):
        result = vnner.evaluate(test, tagger, options=_BOTH_LAYERS)
        predicted = list(tagger.tag_documents(gold))
        scores = [result.micro.f1, result.depths[1].f1, result.depths[2].f1]
        scores += [_layer_f1(gold, predicted, inner) for inner in (False, True)]
        row(
            name,
            *(f"{100 * score:.2f}" for score in scores),
            f"{result.calibration_error:.3f}",
            f"{seconds[-1] / own_seconds:.0%}",
        )
