"""Scores a model, or a file of predictions, against gold labels."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path

from vnner.arguments import as_list, check_min_score, type_names
from vnner.document import Document
from vnner.errors import DataError, UsageError, require_package
from vnner.evaluation import Evaluation, score
from vnner.evaluation.entity_types import DROP, Renaming, type_mismatch, without_unused
from vnner.evaluation.sources import Gold, seen_in
from vnner.files import atomic_text
from vnner.formats import Paths, Reading, ReadOptions, Role
from vnner.model.folder import GENERAL, RECORD, locate
from vnner.tagger import Tagger, load
from vnner.tagging.combination import ModelNames, RulesFiles, Types

logger = logging.getLogger(__name__)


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
    """Computes entity-level scores of `model` (by default the bundled one) or of `pred`.

    Args:
        gold: Files with the right labels.
        model: A model folder, `"general"` or a tagger. Two are compared: the result is the
            first's, with a `comparison`.
        pred: A file of predictions in place of a model, or two to compare.
        also: Further models, which run beside each `model`.
        rules: Tables of phrases and patterns, which run beside each `model`.
        types: The entity types to score, in the gold and the predictions. By default all,
            except those of the bundled model that the gold never uses.
        strict: Whether a predicted span that is ill-formed in its tag scheme is dropped.
        label_map: New names for types on both sides. A type renamed to "O" is left out.
        train: Training data. Entities seen there are scored apart from unseen ones.
        min_score: Predictions with a lower score do not count.
        report: An HTML file to write the error analysis to.
        threads: The most CPU threads to use.
        options: How to read the files.
    """
    gold_files, pred_files, train_files = as_list(gold), as_list(pred), as_list(train)
    models, also, rules = as_list(model), as_list(also), as_list(rules)
    if not gold_files:
        raise UsageError("give at least one gold file.")
    if models and pred_files:
        raise UsageError("give -m or --pred, not both.")
    if len(models or pred_files) > 2:
        raise UsageError("give -m or --pred once to score it, or twice to compare the two.")
    if pred_files and (also or rules):
        raise UsageError("--also and --rules run beside a model. Leave them out, or give -m.")
    check_min_score(min_score)
    require_package("seqeval", "evaluating")
    types = None if types is None else type_names(types)
    renaming = Renaming(label_map or {}, types)
    models = models or ([] if pred_files else [GENERAL])
    taggers = [load(each, threads, also=also, rules=rules) for each in models]
    options = options or ReadOptions()
    columns = tuple(dict.fromkeys(column for tagger in taggers for column in tagger.columns))
    options = replace(options, columns=columns, strict=strict or options.strict)

    # The report is opened first, so that a bad path fails before the work is done.
    inputs: list[str | Path] = [file for tagger in taggers for file in tagger.combination.files]
    inputs += Reading([*gold_files, *pred_files, *train_files], Role.GOLD).files if report else []
    with atomic_text(Path(report), inputs) if report else nullcontext() as page:
        is_seen = seen_in(train_files, options, renaming) if train_files else None
        source = Gold(gold_files, pred_files, options, renaming)
        predictions = [_predictions(tagger, source, types, renaming) for tagger in taggers]
        predictions += source.predictions
        results = [
            score(
                source.records,
                predicted,
                name=str(system) if isinstance(system, str | PathLike) else f"model {number}",
                mode="strict" if options.strict else "conlleval",
                min_score=min_score,
                is_seen=is_seen,
                keep_wrong=bool(report),
            )
            for number, system, predicted in zip(
                (1, 2), models or pred_files, predictions, strict=False
            )
        ]
        result = results[0].compared_with(results[1]) if results[1:] else results[0]
        if page:
            from vnner.evaluation.report.page import write_report

            write_report(result, gold_files, taggers[0].record if taggers else {}, page)
    # Unlike a model, a file does not say which types it could hold, so this is only a warning.
    for each in results if pred_files else ():
        predicted_types = [label for label, scores in each.types.items() if scores.predicted]
        if message := type_mismatch(source.types, predicted_types):
            logger.warning("%s: %s", each.name, message)
    renaming.warn_of_absent_types()
    return result


def _predictions(
    tagger: Tagger, gold: Gold, types: Sequence[str] | None, renaming: Renaming
) -> Iterable[Document]:
    """Tags the gold records with the types that are scored.

    Other types are removed before tagging, or their spans could displace those that count.
    """
    if types:
        types = [label for label in tagger.labels if renaming.name(label) != DROP] or types
    else:
        types = without_unused(tagger.labels, _bundled_types(tagger), gold.types, renaming)
    if tuple(types) != tagger.labels:
        tagger = load(tagger, types=types)
    if message := type_mismatch(gold.types, set(map(renaming.name, types)) - {DROP}):
        raise DataError(f"{message} Or name another model with -m.")
    return renaming.apply(tagger.tag_documents(gold.records))


def _bundled_types(tagger: Tagger) -> set[str]:
    """Returns the bundled model's types if the tagger runs it, known by its training record."""
    record = json.loads((locate(GENERAL) / RECORD).read_bytes())
    models = tagger.combination.models
    return {label for model in models if model.record == record for label in model.labels}
