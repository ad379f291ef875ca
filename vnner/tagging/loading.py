"""From the names of models and rules files to a tagger."""

from collections.abc import Iterable
from pathlib import Path

from vnner.arguments import as_list, type_names
from vnner.model.folder import GENERAL, load_model, locate
from vnner.model.rules import Rules, merge_rules
from vnner.tagging.combination import Combination, check_spelling
from vnner.tagging.tagger import Tagger

ModelName = str | Path | Tagger
ModelNames = ModelName | Iterable[ModelName]
RulesFiles = str | Path | Iterable[str | Path]
Types = str | Iterable[str] | None


def load(
    model: ModelName = GENERAL,
    threads: int | None = None,
    *,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
) -> Tagger:
    """A tagger of one or more models, with any rules.

    Args:
        model: A model folder, `"general"` for the bundled model, or a tagger to add to.
        threads: The most CPU threads to use. By default up to 4, or as many as that tagger does.
        also: Further models. Of spans that overlap, the one with the higher score stays.
        rules: Tables of phrases and patterns. A rule beats a model, and scores 1.
        types: The entity types to keep, by default all.
    """
    if isinstance(model, Tagger):
        if not (also or rules) and types is None and threads is None:
            return model
        threads = threads or model.threads
    return Tagger(combine(model, also, rules, types), threads)


def combine(
    model: ModelName | None, also: ModelNames, rules: RulesFiles, types: Types
) -> Combination:
    parts = list(map(_combination, [*as_list(model), *as_list(also)]))
    given = load_rules(rules)
    check_spelling(given, [label for part in parts for label in part.labels])
    # The user's own rules have the last word, and then those of the first model.
    merged = merge_rules(*(part.rules for part in reversed(parts)), given)
    if types is None and any(part.types for part in parts):
        types = [label for part in parts for label in part.labels]
        types += Combination((), given).labels
    models = tuple(each for part in parts for each in part.models)
    return Combination(models, merged, None if types is None else type_names(types))


def load_rules(files: RulesFiles) -> Rules | None:
    if not files:
        return None
    # Imported here so that tagging without rules does not wait for the readers of files.
    from vnner.rules.reading import read_rules

    return read_rules(files)


def source_files(models: Iterable[ModelName | None], rules: Iterable[str | Path]) -> list[str]:
    """The files of models that are given by name, and of rules, which no output may replace."""
    folders = [locate(model) for model in models if model and not isinstance(model, Tagger)]
    paths = [*folders, *map(Path, rules)]
    return [str(file) for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]


def _combination(model: ModelName) -> Combination:
    if isinstance(model, Tagger):
        return model.combination
    loaded = load_model(model)
    return Combination((loaded,), loaded.rules)
