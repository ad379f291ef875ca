"""The object that users tag with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from vnner.arguments import check_min_score
from vnner.document import Document, Entity
from vnner.errors import DataError, UsageError, quoted
from vnner.masking.masker import Masker
from vnner.masking.passages import Passage
from vnner.model.trained import Model
from vnner.tagging.candidates import Candidates
from vnner.tagging.combination import Combination
from vnner.tagging.finder import Finder
from vnner.tagging.overlaps import Spans
from vnner.tagging.parallel import map_batches, thread_count
from vnner.text.layout import Layout, batches
from vnner.text.schemes import encode
from vnner.text.spans import depths_of, from_tokens


class Tagger:
    """Finds entities. One tagger can be shared between threads, and sent to other processes.

    `vnner.load` and `vnner.train` make one.

    Args:
        model: A model in memory, or several with their rules.
        threads: The most CPU threads to use, by default up to 4.
    """

    def __init__(self, model: Model | Combination, threads: int | None = None) -> None:
        self.combination = Combination((model,), model.rules) if isinstance(model, Model) else model
        self.threads = thread_count(threads)
        self._labels, self._columns = self.combination.labels, self.combination.columns
        self._finder = Finder(self.combination)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.combination, self.threads)

    def __repr__(self) -> str:
        return f"<Tagger of {', '.join(self.labels)}>"

    @property
    def model(self) -> Model:
        """The first model, which others may have been added to."""
        return self.combination.models[0]

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types that it can report, those of rules among them."""
        return self._labels

    @property
    def columns(self) -> tuple[str, ...]:
        """The extra input columns, such as POS, that the model was trained with and needs."""
        return self._columns

    @property
    def record(self) -> dict[str, Any]:
        """How the model was trained: settings, data and learning curve."""
        return self.model.record

    def __call__(self, text: str, *, min_score: float = 0.0, paragraphs: bool = False) -> Document:
        """One text with its entities.

        Args:
            text: Of any length. It needs no cutting into sentences or words.
            min_score: Entities with a lower score are left out.
            paragraphs: Whether single line breaks are mere wrapping, and end no sentence.
        """
        return self._tag([_document(text, paragraphs)], min_score)[0]

    def tag_many(
        self, texts: Iterable[str], *, min_score: float = 0.0, paragraphs: bool = False
    ) -> Iterator[Document]:
        """Each text with its entities: lazily, in order, and faster than one call for each.

        Args:
            texts: A list, a column of a DataFrame, or any other iterable.
            min_score: Entities with a lower score are left out.
            paragraphs: Whether single line breaks are mere wrapping, and end no sentence.
        """
        if isinstance(texts, str):
            raise TypeError("tag_many takes several texts. For one, call tagger(text).")
        documents = (_document(text, paragraphs, row) for row, text in enumerate(texts))
        return self.tag_documents(documents, min_score=min_score)

    def tag_tokens(self, sentences: Iterable[Sequence[str]], *, depth: int = 1) -> list[list[str]]:
        """The BIO tags of each sentence's tokens.

        Args:
            sentences: A list of tokens for each.
            depth: Which of nested entities to give: 1 is the outermost, and 2 those inside them.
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
        """Each document with predicted entities in place of its own, lazily and in order.

        Args:
            documents: Such as `vnner.read` gives. No entity cuts a token of theirs.
            min_score: Entities with a lower score are left out.
            scored: If false, and there is no `min_score`, scores are left as None, which is faster.
            idle: Says if the next document may be long in coming, so that no result is held back.
        """
        tag = partial(self._tag, min_score=min_score, scored=scored or min_score > 0)
        return map_batches(tag, batches(documents, idle), self.threads)

    def mask(self, text: str, *, paragraphs: bool = False) -> str:
        """`text` with a placeholder such as `[PER_1]` for all that may well be an entity.

        Args:
            text: One document, throughout which a name keeps its number.
            paragraphs: Whether only an empty line, and no single line break, ends a sentence.
        """
        return next(self.masker(paragraphs)([Passage(_document(text, paragraphs).text)]))

    def masker(self, paragraphs: bool = False) -> Masker:
        """What masks many documents, each a run of passages, faster than a call for each."""
        for name in self.columns:
            raise UsageError(f"the model needs the extra column {name}. Train it without --column.")
        candidates = Candidates(self._finder, self.labels, paragraphs, self.threads)
        return Masker(candidates, self.combination.known_labels())

    def _tag(
        self, documents: list[Document], min_score: float, scored: bool = True
    ) -> list[Document]:
        check_min_score(min_score)
        layout, (starts, ends, types, scores, _, _) = self._find(documents, scored)
        owners = layout.document_starts.searchsorted(starts, "right") - 1
        offsets = layout.document_starts[owners]
        shown = scores if scored else np.full(len(scores), None)
        fields = (owners, starts - offsets, ends - offsets, types, shown)
        entities: list[list[Entity]] = [[] for _ in documents]
        labels = self.labels
        for owner, start, end, number, score in zip(*(f.tolist() for f in fields), strict=True):
            if score is None or score >= min_score:
                text = documents[owner].text[start:end]
                entities[owner].append(Entity(start, end, labels[number], text, score))
        return list(map(Document.with_predictions, documents, entities))

    def _bio_tags(self, documents: list[Document], depth: int) -> list[list[str]]:
        layout, spans = self._find(documents, scored=False)
        if depth > 1 or spans.nests.any():
            extents = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
            spans = spans.take(np.fromiter(depths_of(extents), np.int64) == depth - 1)
        firsts = layout.piece_ends.searchsorted(spans.starts, "right").tolist()
        stops = layout.piece_starts.searchsorted(spans.ends).tolist()
        labels = map(self.labels.__getitem__, spans.types.tolist())
        tags = encode(zip(firsts, stops, labels, strict=True), len(layout.piece_starts), "BIO")
        edges = pairwise(layout.piece_starts.searchsorted(layout.document_starts).tolist())
        return [tags[a:b] if d.tokens else [] for d, (a, b) in zip(documents, edges, strict=True)]

    def _find(self, documents: list[Document], scored: bool) -> tuple[Layout, Spans]:
        for name in self.columns:
            for document in documents:
                if document.text and name not in (document.columns or ()):
                    raise DataError(
                        f"the model was trained with the extra column {name}, which this input "
                        "lacks. Give it a file with that column, or train without --column.",
                        document.place,
                    )
        return self._finder.find(documents, scored)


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
