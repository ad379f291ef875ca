"""Defines the public `Tagger`, and `load`, which makes one."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import tee
from typing import Any

from vnner.document import Document
from vnner.model.folder import GENERAL
from vnner.model.trained import Model
from vnner.tagging.base_tagger import BaseTagger
from vnner.tagging.combination import Combination, ModelName, ModelNames, RulesFiles, Types
from vnner.values import FIELDS


class Tagger(BaseTagger):
    """Finds and hides entities. It can be shared between threads and sent to other processes.

    `vnner.load` and `vnner.train` make one. `BaseTagger` finds the entities. This class adds
    masking and values, which are built on `BaseTagger` and so cannot be part of it.

    Args:
        model: A model in memory, or several models with their rules.
        threads: The most CPU threads to use, by default up to 4.
        values: Whether each tagged document has `values`, which say what its entities stand for.
    """

    def __init__(
        self, model: Model | Combination, threads: int | None = None, values: bool = False
    ) -> None:
        super().__init__(model, threads)
        self.values = values

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.combination, self.threads, self.values)

    def __repr__(self) -> str:
        return f"<Tagger of {', '.join(self.labels)}>"

    @property
    def record(self) -> dict[str, Any]:
        """Says how the first model was trained: its settings, data and learning curve."""
        return self.model.record

    @property
    def value_fields(self) -> dict[str, type]:
        """Returns the name and type of each field that its documents' `values` may have."""
        return dict(FIELDS) if self.values else {}

    def __call__(self, text: str, *, min_score: float = 0.0, paragraphs: bool = False) -> Document:
        document = super().__call__(text, min_score=min_score, paragraphs=paragraphs)
        return next(self._with_values([document])) if self.values else document

    def tag_documents(
        self,
        documents: Iterable[Document],
        *,
        min_score: float = 0.0,
        scored: bool = True,
        idle: Callable[[], bool] | None = None,
    ) -> Iterator[Document]:
        tag = partial(super().tag_documents, min_score=min_score, scored=scored, idle=idle)
        if not self.values:
            return tag(documents)
        # Tagging reads ahead, so a pause in the input is noted when its document is read.
        first, second = tee((document, bool(idle and idle())) for document in documents)
        return self._with_values(tag(each for each, _ in first), (pause for _, pause in second))

    def _with_values(
        self, documents: Iterable[Document], pauses: Iterable[bool] = ()
    ) -> Iterator[Document]:
        from vnner.values.fields import add_values  # Plain tagging should not wait for this import.

        return add_values(documents, self.labels, self.matcher, pauses)

    def mask(self, text: str, *, paragraphs: bool = False) -> str:
        """Returns `text` with a placeholder such as `[PER_1]` for each likely entity.

        Numbers start at 1 in each call. To continue them, or to unmask, use `vnner.Masker`.

        Args:
            text: One document, in which a name keeps its number.
            paragraphs: Whether a sentence may continue after a single line break.
        """
        from vnner.masking.masker import Masker  # Plain tagging should not wait for this import.

        return Masker(self, paragraphs=paragraphs).mask(text)


def load(
    model: ModelName = GENERAL,
    threads: int | None = None,
    *,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    values: bool = False,
) -> Tagger:
    """Loads a tagger of one or more models, with any rules.

    Args:
        model: A model folder, `"general"` for the bundled model, or a tagger to add to.
        threads: The most CPU threads to use. By default up to 4, or as many as that tagger uses.
        also: Further models. Where spans overlap, the one with the higher score is kept.
        rules: Tables of phrases and patterns. A rule wins over a model, and has the score 1.
        types: The entity types to keep, by default all.
        values: Whether to say what each entity stands for, in the `values` of each document.
    """
    if isinstance(model, Tagger):
        values = values or model.values
        if not (also or rules) and types is None and threads is None and values == model.values:
            return model
        threads = model.threads if threads is None else threads
    return Tagger(Combination.load(model, also, rules, types), threads, values)
