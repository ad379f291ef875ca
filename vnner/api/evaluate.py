"""Scoring a model, or a file of predictions, against gold labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vnner.arguments import as_list, check_min_score, type_names
from vnner.errors import UsageError
from vnner.evaluation import Evaluation
from vnner.evaluation.renaming import DROP, Renaming
from vnner.evaluation.sources import GoldFiles, training_phrases
from vnner.evaluation.systems import Predict, System, score, tagging, warn_if_no_shared_type
from vnner.evaluation.tally import Tally
from vnner.files import atomic_text
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.containers import Paths

if TYPE_CHECKING:
    from vnner.tagging import Tagger
    from vnner.tagging.loading import ModelNames, RulesFiles, Types


def evaluate(
    gold: Paths,
    model: ModelNames | None = None,
    pred: Paths | None = None,
    *,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    strict: bool = False,
    label_map: Mapping[str, str] | None = None,
    train: Paths | None = None,
    min_score: float = 0.0,
    report: str | Path | None = None,
    threads: int | None = None,
    options: ReadOptions | None = None,
) -> Evaluation:
    """Entity-level scores of `model` (by default the bundled one) or of the file `pred`.

    Args:
        gold: Files with the right labels.
        model: A model folder, `"general"` or a tagger. Two are compared: the result is the
            first's, with a `comparison`.
        pred: A file of predictions in place of a model, or two to compare.
        also: Further models, which run beside each `model`.
        rules: Tables of phrases and patterns, which run beside each `model`.
        types: The entity types to score, which the gold is cut down to as well. By default all,
            but for those of the bundled model that the gold never uses.
        strict: Whether a predicted span that is ill-formed in its tag scheme is no entity.
        label_map: New names for types on both sides. A type renamed to "O" is left out.
        train: Training data. Entities seen there are scored apart from unseen ones.
        min_score: Predictions with a lower score do not count.
        report: An HTML file to write the error analysis to.
        threads: The most CPU threads to use.
        options: How to read the files.
    """
    gold_files, pred_files, train_files = as_list(gold), as_list(pred), as_list(train)
    models, also, rules = as_list(model), as_list(also), as_list(rules)
    _check_arguments(gold_files, models, pred_files, [*also, *rules], min_score)
    types = None if types is None else type_names(types)
    renaming = Renaming(label_map or {}, types)
    taggers, model_files = [], []
    if not pred_files:
        # Imported here so that scoring a file does not wait for the kernels.
        from vnner.model.folder import GENERAL
        from vnner.tagging.loading import load, source_files

        models = models or [GENERAL]
        taggers = [load(each, threads, also=also, rules=rules) for each in models]
        model_files = source_files([*models, *also], rules)
    options = options or ReadOptions()
    columns = tuple(dict.fromkeys(column for tagger in taggers for column in tagger.columns))
    options = replace(options, columns=columns, strict=strict or options.strict)

    # Opened first, so that a report that cannot be written fails before the work is done.
    read = Reading([*gold_files, *pred_files, *train_files], Role.GOLD).files if report else []
    with atomic_text(Path(report), read + model_files) if report else nullcontext() as page:
        trained_on = training_phrases(train_files, options, renaming) if train_files else None
        tallies = [
            Tally(_name(system, index), min_score, trained_on, keep_wrong=bool(page) and not index)
            for index, system in enumerate(models or pred_files)
        ]
        source = GoldFiles(gold_files, options, renaming)
        predictors = [_predictor(tagger, types, source, renaming) for tagger in taggers]
        predictors += map(source.predictor, pred_files)
        mode = "strict" if options.strict else "conlleval"
        result = score(source.records, list(map(System, predictors, tallies)), mode)
        if page:
            from vnner.evaluation.report import write_report

            write_report(result, gold_files, taggers[0].record if taggers else {}, page)
    if pred_files:
        warn_if_no_shared_type(result)
    renaming.warn_of_absent_types()
    return result


def _check_arguments(
    gold: list[Any], models: list[Any], pred: list[Any], additions: list[Any], min_score: float
) -> None:
    if not gold:
        raise UsageError("give at least one gold file.")
    if models and pred:
        raise UsageError("give -m or --pred, not both.")
    if len(models or pred) > 2:
        raise UsageError("give -m or --pred once to score it, or twice to compare the two.")
    if pred and additions:
        raise UsageError("--also and --rules run beside a model. Leave them out, or give -m.")
    check_min_score(min_score)


def _name(system: str | Path | Tagger, index: int) -> str:
    return str(system) if isinstance(system, str | PathLike) else f"model {index + 1}"


def _predictor(
    tagger: Tagger, types: Sequence[str] | None, gold: GoldFiles, renaming: Renaming
) -> Predict:
    """Types go before tagging and not after, or their spans would displace those that count."""
    from vnner.evaluation.bundled import bundled_types, types_to_score
    from vnner.tagging import load

    if types:
        types = [label for label in tagger.labels if renaming.name(label) != DROP] or types
    elif bundled := bundled_types(tagger.combination.models):
        types = types_to_score(tagger.labels, bundled, gold.types(), renaming)
    if types and tuple(types) != tagger.labels:
        tagger = load(tagger, types=types)
    return tagging(tagger.tag_documents, tagger.labels, renaming)
