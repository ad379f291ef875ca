"""The spaCy component `vnner`. spaCy imports this module when it starts, so it imports little."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING, Any

from vnner.document import Document
from vnner.errors import missing_extra

if TYPE_CHECKING:
    from spacy.training import Example

    from vnner.tagger import Tagger

try:
    from spacy.language import Language
    from spacy.scorer import get_ner_prf
    from spacy.tokens import Doc, Span, SpanGroup
    from spacy.util import filter_spans
except ModuleNotFoundError as error:
    raise missing_extra("spacy") from error


class Component:
    """Sets `doc.ents`, around any entities that are there already, and `span._.score`.

    `doc.ents` cannot nest, so `doc.spans["vnner"]` holds all that the tagger finds.
    """

    def __init__(self, tagger: "Tagger", min_score: float) -> None:
        self.tagger = tagger
        self.min_score = min_score
        # This is done here because with `n_process`, only other processes call the component.
        if not Span.has_extension("score"):
            Span.set_extension("score", default=None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, (self.tagger, self.min_score)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tagger.labels

    def __call__(self, doc: Doc) -> Doc:
        return _annotate(doc, self.tagger(doc.text, min_score=self.min_score))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """`batch_size` is ignored, since the tagger makes its own batches."""
        docs, ahead = tee(docs)
        results = self.tagger.tag_many((doc.text for doc in ahead), min_score=self.min_score)
        return map(_annotate, docs, results)

    def score(self, examples: Iterable["Example"], **_: Any) -> dict[str, Any]:
        """Returns `ents_f` and the other scores that spaCy's own recogniser reports."""
        return get_ner_prf(examples)


def _annotate(doc: Doc, result: Document) -> Doc:
    spans, scores = [], []
    for start, end, label, _, score in result.entities:
        if span := doc.char_span(start, end, label, alignment_mode="expand"):
            spans.append(span)
            scores.append(score)
    # Two types on one span share `._.score`, which is left as the outer one's.
    for span, score in zip(spans[::-1], scores[::-1], strict=True):
        span._.score = score
    doc.spans["vnner"] = SpanGroup(doc, name="vnner", attrs={"scores": scores}, spans=spans)
    free = [span for span in spans if not any(token.ent_type for token in span)]
    doc.ents = (*doc.ents, *filter_spans(free))
    return doc


@Language.factory(
    "vnner",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
    default_config={
        "model": "general",
        "min_score": 0.0,
        "threads": None,
        "also": [],
        "rules": [],
        "types": None,
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    min_score: float,
    threads: int | None,
    also: str | list[str],
    rules: str | list[str],
    types: str | list[str] | None,
) -> Component:
    from vnner.tagger import load

    return Component(load(model, threads, also=also, rules=rules, types=types), min_score)
