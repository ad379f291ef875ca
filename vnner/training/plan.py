"""Prepares everything that a run needs before its first step, without the slow import of torch."""

import random
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.model.config import RAW_TEACHERS, Architecture, Recipe
from vnner.model.folder import BASE, load_model
from vnner.model.trained import Model
from vnner.model.vocabulary import Vocabulary, key_words, table_names
from vnner.training.augment import Noise
from vnner.training.corpus import WordIndex, concatenate, encode
from vnner.training.data import Data, labels_in
from vnner.training.rehearsal import rehearsal_documents, with_missing_types
from vnner.training.vectors import read_vectors
from vnner.training.word_counts import extend_vocabulary

MAX_TYPES = 500  # The CRF's cost grows with the square of this.
_MAX_PHRASES = 10_000  # Mention replacement cannot use more phrases of a word list than this.


class Plan:
    """A plan holds the data as arrays, the vocabulary, the settings, and the model to start from.

    Args:
        data: The documents.
        architecture: Its `levels` are the most that may be learned.
        recipe: How to train.
        init: A model to fine-tune, in place of `base`.
        vectors: A file of pretrained word vectors.
        types: The types that the documents were labelled for, besides those that occur.
            With these, `init` is always extended.
        word_list: Pairs of a phrase and its type, for mention replacement.
    """

    def __init__(
        self,
        data: Data,
        architecture: Architecture,
        recipe: Recipe,
        init: Model | None = None,
        vectors: Path | None = None,
        types: Collection[str] = (),
        word_list: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.data, self.index = data, WordIndex()
        self.parent = init or (load_model(BASE) if architecture.lexicon else None)

        # Data that shares a type with `init` extends that model: it keeps all its types, and is
        # stored in `extended`. Other data is a new task.
        documents: Iterable[Document] = data.train
        labels, self.labelled_types = labels_in(data.train), labels_in(data.train) | set(types)
        self.extended = None
        if init and recipe.rehearsal and (types or labels.intersection(init.labels)):
            self.extended, labels = init, labels.union(init.labels)
            documents = with_missing_types(data.train, init, self.labelled_types)
        self.labels = tuple(sorted(labels))
        self.labelled = encode(
            documents, architecture, self.labels, self.index, drop_sparse_levels=True
        )
        if not len(self.labelled.levels[0]):
            raise DataError("there are no entities that hold any text.", data.place)
        if len(self.labels) > MAX_TYPES:
            raise DataError(
                f"there are {len(self.labels):,} entity types, and the limit is {MAX_TYPES}. "
                "See with `vnner check` whether the right column is read as the tags.",
                data.place,
            )

        self.architecture = architecture = replace(architecture, levels=len(self.labelled.levels))
        self.vectors = vectors and read_vectors(
            vectors, self.labelled, self.index, architecture, recipe.max_words
        )
        rehearsed: Iterable[Document] = ()
        if self.extended and not architecture.columns:  # The sentences have no extra columns.
            rehearsed = rehearsal_documents(self.extended, architecture.levels)
        self.raw, self.rehearsal, self.word_list = (
            encode(each, architecture, self.labels, self.index)
            for each in (data.raw, rehearsed, self._phrase_documents(word_list))
        )
        # An output layer that knows every type has little to learn, and would only overfit.
        knows_all_types = self.extended and labels == set(self.extended.labels)
        self.recipe = replace(
            recipe,
            top_rate=1.0 if knows_all_types else recipe.top_rate,
            teachers=recipe.teachers or (RAW_TEACHERS if self.raw else 0),
            rehearsal=recipe.rehearsal if self.rehearsal else 0,
        )

        self.noise = Noise(self.index, recipe.noise)
        words = key_words(self.index.words(), architecture)
        users_text = concatenate(self.labelled, self.raw, self.word_list)
        self.vocabulary, self.rare = extend_vocabulary(
            self._known_vocabulary(), users_text, words, self.noise, recipe.max_words
        )
        self.words = self.vocabulary.encode(words)

    def _phrase_documents(self, word_list: Iterable[tuple[str, str]]) -> list[Document]:
        rows = [(text, label) for text, label in word_list if label in self.labels and text.strip()]
        rows = random.Random(0).sample(rows, min(len(rows), _MAX_PHRASES))
        return [Document(text, [Entity(0, len(text), label, text)]) for text, label in rows]

    def _known_vocabulary(self) -> Vocabulary:
        """Returns the parent's vocabulary, with the first words of the file of vectors."""
        tables = dict.fromkeys(table_names(self.architecture), np.empty(0, np.uint64))
        if self.parent:
            tables |= self.parent.vocabulary.tables
        if self.vectors:
            tables["word"] = np.union1d(tables["word"], self.vectors.keys[: self.recipe.max_words])
        lexicon = self.parent.vocabulary.lexicon if self.parent else None
        return Vocabulary(self.architecture, tables, lexicon)
