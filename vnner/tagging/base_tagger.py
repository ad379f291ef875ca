"""Finds the entities of documents by combining models and rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from vnner.arguments import check_min_score
from vnner.document import Document, Entity
from vnner.errors import DataError, UsageError, quoted
from vnner.model.rules import FORBIDDEN
from vnner.model.trained import Model
from vnner.rules.matcher import Matcher
from vnner.tagging.combination import Combination
from vnner.tagging.parallel import map_batches, thread_count
from vnner.tagging.predictor import Predictor
from vnner.tagging.span_arrays import (
    FORBIDDEN_TYPE,
    UNWANTED_TYPE,
    SpanArrays,
    drop_overlaps,
    resolve_with_rules,
    sort_by_position,
    sort_by_priority,
)
from vnner.text.layout import Layout, batches, starts_when_joined
from vnner.text.schemes import encode
from vnner.text.sentences import split_text
from vnner.text.spans import depths_of, from_tokens
from vnner.text.units import Offsets

_MAX_LAYOUT_CHARACTERS = 2**19  # A longer text is tagged in parts, which bounds memory.


class BaseTagger:
    """Finds entities. `vnner.Tagger` extends it with masking and values.

    Attributes:
        labels: The entity types that it can report, including those of rules.
        columns: The extra input columns, such as POS, that its models need.
        threads: The most CPU threads to use. None means one for each core, up to 4.
    """

    def __init__(self, model: Model | Combination, threads: int | None = None) -> None:
        self.combination = Combination((model,), model.rules) if isinstance(model, Model) else model
        self.labels, self.columns = self.combination.labels, self.combination.columns
        self.threads = None if threads is None else thread_count(threads)
        models, rules = self.combination.models, self.combination.rules
        # Each predictor comes with the tagger's number for each of its types.
        self._predictors = [
            (Predictor(each), self._type_numbers(each.labels))
            for each in models
            if set(each.labels) & set(self.labels)
        ]
        self.matcher = Matcher(rules) if rules else None
        self._rule_types = self._type_numbers(rules.labels if rules else ())
        self._is_one_model = len(models) == 1 and not rules and not self.combination.types

    @property
    def model(self) -> Model:
        """Returns the first model."""
        return self.combination.models[0]

    def __call__(self, text: str, *, min_score: float = 0.0, paragraphs: bool = False) -> Document:
        """Tags one text.

        Args:
            text: A text of any length. It need not be split into sentences or words.
            min_score: Entities with a lower score are left out.
            paragraphs: Whether a sentence may continue after a single line break.
        """
        return self._tag([_document(text, paragraphs)], min_score)[0]

    def tag_many(
        self, texts: Iterable[str], *, min_score: float = 0.0, paragraphs: bool = False
    ) -> Iterator[Document]:
        """Tags several texts lazily and in order. This is faster than one call for each.

        Args:
            texts: A list, a column of a DataFrame, or any other iterable.
            min_score: Entities with a lower score are left out.
            paragraphs: Whether a sentence may continue after a single line break.
        """
        if isinstance(texts, str):
            raise TypeError("tag_many takes several texts. For one, call tagger(text).")
        documents = (_document(text, paragraphs, row) for row, text in enumerate(texts))
        return self.tag_documents(documents, min_score=min_score)

    def tag_tokens(self, sentences: Iterable[Sequence[str]], *, depth: int = 1) -> list[list[str]]:
        """Returns the BIO tags of each sentence's tokens.

        Args:
            sentences: A list of tokens for each sentence.
            depth: The level of nested entities: 1 is the outermost, and 2 is those inside them.
        """
        if depth < 1:
            raise UsageError(f"depth is {depth}. Give 1 for the outermost entities, or more.")
        tag = partial(self._bio_tags, depth=depth)
        return list(map_batches(tag, batches(map(_sentence, sentences)), self.threads))

    def tag_documents(
        self,
        documents: Iterable[Document],
        *,
        min_score: float = 0.0,
        scored: bool = True,
        idle: Callable[[], bool] | None = None,
    ) -> Iterator[Document]:
        """Yields each document, in order, with predicted entities in place of its own.

        Args:
            documents: Documents such as `vnner.read` gives. No entity cuts one of their tokens.
            min_score: Entities with a lower score are left out.
            scored: If false, and there is no `min_score`, scores are None, which is faster.
            idle: Says whether reading would block. If so, all pending results are yielded first.
        """
        tag = partial(self._tag, min_score=min_score, scored=scored or min_score > 0)
        return map_batches(tag, batches(documents, idle), self.threads)

    def candidates(
        self,
        documents: Sequence[Document],
        prefixes: Sequence[str | None],
        bonuses: Sequence[Mapping[str, float]],
    ) -> SpanArrays:
        """Finds every span that may be an entity. Unlike predictions, candidates may overlap.

        Offsets count in the documents' texts, joined by spaces. A type may be `UNWANTED_TYPE` or
        `FORBIDDEN_TYPE`. A span's score is minus the bonus that it needed, so 0 is the highest.

        Args:
            documents: One batch of documents without tokens.
            prefixes: What the models read before each document, or None if they skip it.
            bonuses: For each further round of decoding, what is added to each type's log odds.
        """
        parts: list[SpanArrays] = []
        if self.matcher:
            matches = self._rule_matches(Layout(documents, "syllable"))
            matches.scores[:] = 0
            winners = drop_overlaps(matches)
            parts += matches.take(matches.types >= 0), winners.take(winners.types == FORBIDDEN_TYPE)
        read = {n: prefix for n, prefix in enumerate(prefixes) if prefix is not None}
        prefixed = [
            Document(prefix + documents[n].text, paragraphs=documents[n].paragraphs)
            for n, prefix in read.items()
        ]
        text_starts = starts_when_joined(each.text for each in documents)[list(read)]
        for predictor, types in self._predictors if read else ():
            layout = Layout(prefixed, predictor.unit)
            spans = predictor.candidates(layout, [{}, *bonuses]).renumber(types)
            owners = layout.document_starts.searchsorted(spans.starts, "right") - 1
            prefix_ends = (layout.document_starts[:-1] + list(map(len, read.values())))[owners]
            starts, ends = (text_starts[owners] + (e - prefix_ends).clip(0) for e in spans[:2])
            parts.append(spans._replace(starts=starts, ends=ends).take(starts < ends))
        return SpanArrays.concatenate(parts)

    def _tag(
        self, documents: list[Document], min_score: float, scored: bool = True
    ) -> list[Document]:
        """Tags one batch. A very long text is tagged in parts, which are cut between sentences."""
        check_min_score(min_score)
        *others, last = documents  # A long document always ends its batch.
        if last.tokens is None and len(last.text) > _MAX_LAYOUT_CHARACTERS:
            entities = self._entities(others, min_score, scored) if others else []
            entities.append([])
            for offset, text in split_text(last.text, _MAX_LAYOUT_CHARACTERS, last.paragraphs):
                part = Document(text, paragraphs=last.paragraphs, place=last.place)
                entities[-1] += self._entities([part], min_score, scored, offset)[0]
        else:
            entities = self._entities(documents, min_score, scored)
        return list(map(Document.with_predictions, documents, entities))

    def _entities(
        self, documents: list[Document], min_score: float, scored: bool, offset: int = 0
    ) -> list[list[Entity]]:
        """Returns the entities of each document, with `offset` added to their positions."""
        layout, spans = self._find(documents, scored)
        owners = layout.document_starts.searchsorted(spans.starts, "right") - 1
        shifts = offset - layout.document_starts[owners]
        scores = spans.scores if scored else np.full(len(owners), None)
        fields = (owners, shifts, spans.starts, spans.ends, spans.types, scores)
        entities: list[list[Entity]] = [[] for _ in documents]
        text, labels = layout.text, self.labels
        for owner, shift, start, end, number, score in zip(
            *(field.tolist() for field in fields), strict=True
        ):
            if score is None or score >= min_score:
                entity = Entity(start + shift, end + shift, labels[number], text[start:end], score)
                entities[owner].append(entity)
        return entities

    def _bio_tags(self, documents: list[Document], depth: int) -> list[list[str]]:
        layout, spans = self._find(documents, scored=False)
        if depth > 1 or spans.can_nest.any():
            extents = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
            spans = spans.take(np.fromiter(depths_of(extents), np.int64) == depth - 1)
        firsts = layout.piece_ends.searchsorted(spans.starts, "right").tolist()
        stops = layout.piece_starts.searchsorted(spans.ends).tolist()
        labels = map(self.labels.__getitem__, spans.types.tolist())
        tags = encode(zip(firsts, stops, labels, strict=True), len(layout.piece_starts), "BIO")
        edges = pairwise(layout.piece_starts.searchsorted(layout.document_starts).tolist())
        return [tags[a:b] if d.tokens else [] for d, (a, b) in zip(documents, edges, strict=True)]

    def _find(self, documents: list[Document], scored: bool) -> tuple[Layout, SpanArrays]:
        """Returns a layout of the documents, and their spans in order. No two spans cross."""
        self._check_columns(documents)
        layout = Layout(documents, self._predictors[0][0].unit if self._predictors else "syllable")
        if self._is_one_model:
            return layout, self._predictors[0][0].predict(layout, scored=scored)
        scored = scored or len(self._predictors) > 1  # Scores decide between models.
        spans = SpanArrays.concatenate(
            [
                predictor.predict(layout.in_unit(predictor.unit), scored=scored).renumber(types)
                for predictor, types in self._predictors
            ]
        )
        spans = spans.take(spans.types >= 0)
        if self.matcher:
            spans = resolve_with_rules(spans, self._rule_matches(layout.in_unit("syllable")))
        else:
            spans = drop_overlaps(sort_by_priority(spans))
        return layout, sort_by_position(spans)

    def _rule_matches(self, layout: Layout) -> SpanArrays:
        assert self.matcher
        return SpanArrays.of_units(self.matcher.find(layout), layout).renumber(self._rule_types)

    def _type_numbers(self, labels: Sequence[str]) -> Offsets:
        numbers = {label: n for n, label in enumerate(self.labels)} | {FORBIDDEN: FORBIDDEN_TYPE}
        return np.array([numbers.get(label, UNWANTED_TYPE) for label in labels], np.int64)

    def _check_columns(self, documents: list[Document]) -> None:
        for name in self.columns:
            for document in documents:
                if document.text and name not in (document.columns or ()):
                    raise DataError(
                        f"the model was trained with the extra column {name}, which this input "
                        "lacks. Give it a file with that column, or train without --column.",
                        document.place,
                    )


def _document(text: str, paragraphs: bool, row: int | None = None) -> Document:
    if not isinstance(text, str):
        which = "the text" if row is None else f"the text in row {row}, counted from 0,"
        remedy = 'In pandas, fillna("") makes missing values empty texts'
        raise TypeError(f"{which} is {quoted(text)}, and must be a str. {remedy}.")
    return Document(text, paragraphs=paragraphs)


def _sentence(tokens: Sequence[str]) -> Document:
    if isinstance(tokens, str):
        raise TypeError('tag_tokens takes a list of sentences, such as [["Lan", "ở", "Huế"]].')
    return from_tokens(tokens if isinstance(tokens, list) else list(tokens))
