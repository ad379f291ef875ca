"""Defines the spaCy component `vnner`. It imports little, as spaCy loads it at every start."""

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
    """Sets `doc.ents`, around any entities that are there already, `span._.score` and `._.values`.

    `doc.ents` cannot nest, so `doc.spans["vnner"]` holds all that the tagger finds.
    """

    def __init__(self, tagger: "Tagger", min_score: float) -> None:
        self.tagger = tagger
        self.min_score = min_score
        # This is done here because with `n_process`, only other processes call the component.
        for name in ("score", "values"):
            if not Span.has_extension(name):
                Span.set_extension(name, default=None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, (self.tagger, self.min_score)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tagger.labels

    def __call__(self, doc: Doc) -> Doc:
        return _annotate(doc, self.tagger(doc.text, min_score=self.min_score))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """Tags several texts. `batch_size` is ignored, since the tagger makes its own batches."""
        docs, ahead = tee(docs)
        results = self.tagger.tag_many((doc.text for doc in ahead), min_score=self.min_score)
        return map(_annotate, docs, results)

    def score(self, examples: Iterable["Example"], **_: Any) -> dict[str, Any]:
        """Returns `ents_f` and the other scores that spaCy's own recogniser reports."""
        return get_ner_prf(examples)


def _annotate(doc: Doc, result: Document) -> Doc:
    spans, scores = list[Span](), list[float | None]()
    # Two types on one span share its attributes, so the outer entity sets them last.
    for entity in reversed(result.entities):
        if span := doc.char_span(*entity.identity, alignment_mode="expand"):
            span._.score, span._.values = entity.score, (result.values or {}).get(entity)
            spans.append(span)
            scores.append(entity.score)
    spans, scores = spans[::-1], scores[::-1]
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
        "values": False,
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
    values: bool,
) -> Component:
    from vnner.tagger import load

    tagger = load(model, threads, also=also, rules=rules, types=types, values=values)
    return Component(tagger, min_score)
