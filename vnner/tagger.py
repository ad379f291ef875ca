"""The public `Tagger`, and `load`, which makes one."""

from vnner.model.folder import GENERAL
from vnner.tagging.combination import Combination, ModelName, ModelNames, RulesFiles, Types
from vnner.tagging.tagger import BaseTagger


class Tagger(BaseTagger):
    """Finds and hides entities. It can be shared between threads and sent to other processes.

    `vnner.load` and `vnner.train` make one.

    Args:
        model: A model in memory, or several models with their rules.
        threads: The most CPU threads to use, by default up to 4.
    """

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
) -> Tagger:
    """Loads a tagger of one or more models, with any rules.

    Args:
        model: A model folder, `"general"` for the bundled model, or a tagger to add to.
        threads: The most CPU threads to use. By default up to 4, or as many as that tagger uses.
        also: Further models. Where spans overlap, the one with the higher score is kept.
        rules: Tables of phrases and patterns. A rule wins over a model, and has the score 1.
        types: The entity types to keep, by default all.
    """
    if isinstance(model, Tagger):
        if not (also or rules) and types is None and threads is None:
            return model
        threads = model.threads if threads is None else threads
    return Tagger(Combination.load(model, also, rules, types), threads)
