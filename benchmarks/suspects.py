"""Measures how many planted label errors `check --suspects` ranks at the top."""

import random
from collections.abc import Sequence

from benchmarks.corpora import Corpora, sentences_of
from benchmarks.table import heading, row
from vnner import Document
from vnner.selection.suspects import find_suspects
from vnner.text.spans import Span, from_tokens, whole_token_spans

SENTENCES = 2000
SHARE_WITH_ERROR = 0.1


def _with_error(document: Document, labels: Sequence[str], rng: random.Random) -> Document:
    """Drops one entity, gives it another type, or moves one of its edges by a token."""
    spans, tokens = whole_token_spans(document) or [], document.tokens or ()
    index = rng.randrange(len(spans))
    first, stop, label = spans[index]
    lowest = spans[index - 1].stop if index else 0
    highest = spans[index + 1].first if index + 1 < len(spans) else len(tokens)
    edges = (first - 1, stop), (first + 1, stop), (first, stop - 1), (first, stop + 1)
    shifted = [Span(a, b, label) for a, b in edges if lowest <= a < b <= highest]
    retyped = [Span(first, stop, other) for other in labels if other != label]
    choices = rng.choice([[], retyped, shifted])
    spans[index : index + 1] = [rng.choice(choices)] if choices else []
    return from_tokens(tokens, spans)


def suspects(corpora: Corpora, split: str = "test") -> None:
    """Prints the share of the planted errors that is found, for each corpus."""
    heading("Corpus", "Sentences", "Planted errors", "Among as many top suspects")
    for corpus in ("phoner", "vietbioner"):
        rng, documents = random.Random(0), sentences_of(corpora.file(corpus, split))
        documents = rng.sample(documents, min(SENTENCES, len(documents)))
        labels = sorted({entity.label for document in documents for entity in document.entities})
        eligible = [index for index, each in enumerate(documents) if whole_token_spans(each)]
        planted = rng.sample(eligible, round(SHARE_WITH_ERROR * len(documents)))
        for index in planted:
            documents[index] = _with_error(documents[index], labels, rng)
        top = {suspect.index for suspect in find_suspects(documents, threads=1)[: len(planted)]}
        found = len(top.intersection(planted)) / len(planted)
        row(corpus, f"{len(documents):,}", str(len(planted)), f"{found:.1%}")
