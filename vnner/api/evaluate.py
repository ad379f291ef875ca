"""Scoring a model, or a file of predictions, against gold labels."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import Any

from vnner.arguments import as_list, check_min_score, type_names
from vnner.document import Document, Entity
from vnner.errors import UsageError
from vnner.evaluation import Comparison, Evaluation
from vnner.evaluation.bootstrap import paired_test
from vnner.evaluation.labels import Renaming, no_shared_type, sharing_a_type
from vnner.evaluation.report import write_report
from vnner.evaluation.sources import Gold, training_phrases
from vnner.evaluation.tally import Tally
from vnner.files import atomic_text
from vnner.formats import ReadOptions, Role
from vnner.formats.reading import Reading
from vnner.model.folder import GENERAL
from vnner.tagging import Tagger, load
from vnner.tagging.loading import ModelNames, RulesFiles, Types, source_files

logger = logging.getLogger(__name__)

File = str | Path


def evaluate(
    gold: File | Sequence[File],
    model: File | Tagger | Sequence[File | Tagger] | None = None,
    pred: File | Sequence[File] | None = None,
    *,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    strict: bool = False,
    label_map: Mapping[str, str] | None = None,
    train: File | Sequence[File] | None = None,
    min_score: float = 0.0,
    report: File | None = None,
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
        types: The entity types to score, by default all. Others are left out of the gold too.
        strict: Whether a predicted span that is ill-formed in its tag scheme is no entity.
        label_map: New names for types on both sides. A type renamed to "O" is left out.
        train: Training data. Entities seen there are scored apart from unseen ones.
        min_score: Predictions with a lower score do not count.
        report: An HTML file to write the error analysis to.
        threads: The most CPU threads to use.
        options: How to read the files.
    """
    gold_files, pred_files, train_files = as_list(gold), as_list(pred), as_list(train)
    models = as_list(model) or ([] if pred_files else [GENERAL])
    _check_arguments(gold_files, models, pred_files, min_score)
    also, rules = as_list(also), as_list(rules)
    if pred_files and (also or rules):
        raise UsageError("--also and --rules run beside a model. Leave them out, or give -m.")
    types = None if types is None else type_names(types)
    taggers = [load(each, threads, also=also, rules=rules, types=types) for each in models]
    options = options or ReadOptions()
    columns = tuple(dict.fromkeys(column for tagger in taggers for column in tagger.columns))
    options = replace(options, columns=columns, strict=strict or options.strict)
    renaming = Renaming(label_map or {}, types)

    # Opened first, so that a report that cannot be written fails before the work is done.
    read = Reading([*gold_files, *pred_files, *train_files], Role.GOLD).files if report else ()
    inputs = [*read, *source_files([*models, *also], rules)]
    with atomic_text(Path(report), inputs) if report else nullcontext() as page:
        trained_on = training_phrases(train_files, options, renaming) if train_files else None
        tallies = [
            Tally(_name(system, index), min_score, trained_on, keep_wrong=bool(page) and not index)
            for index, system in enumerate(models or pred_files)
        ]
        reference = Gold(gold_files, options, renaming)
        records, *copies = tee(reference.records(), 1 + len(tallies))
        predictions = [
            _tagged(system, copy, renaming)
            if isinstance(system, Tagger)
            else reference.predictions(system, copy)
            for system, copy in zip(taggers or pred_files, copies, strict=True)
        ]
        # The gold comes last, so that predictions that outlast it raise their own error.
        for *found, record in zip(*predictions, records, strict=True):
            for tally, entities in zip(tallies, found, strict=True):
                tally.add(record, entities)
        results = [tally.result("strict" if options.strict else "conlleval") for tally in tallies]
        for scored in results if pred_files else ():
            _warn_if_no_shared_type(scored)
        result = results[0]
        if len(results) == 2:
            difference = paired_test(tallies[0].records, tallies[1].records)
            result = replace(result, comparison=Comparison(results[1], difference))
        if page:
            write_report(
                result, list(map(str, gold_files)), taggers[0].record if taggers else {}, page
            )
    for label in sorted(renaming.unused):
        logger.warning("--map names the type %r, which occurs nowhere.", label)
    for label in sorted(renaming.unmet):
        logger.warning("--types names the type %r, which occurs nowhere.", label)
    return result


def _check_arguments(gold: list[Any], models: list[Any], pred: list[Any], min_score: float) -> None:
    if not gold:
        raise UsageError("give at least one gold file.")
    if models and pred:
        raise UsageError("give -m or --pred, not both.")
    if len(models or pred) > 2:
        raise UsageError("give -m or --pred once to score it, or twice to compare the two.")
    check_min_score(min_score)


def _name(system: File | Tagger, index: int) -> str:
    return f"model {index + 1}" if isinstance(system, Tagger) else str(system)


def _tagged(
    tagger: Tagger, gold: Iterator[Document], renaming: Renaming
) -> Iterator[Sequence[Entity]]:
    tagged = tagger.tag_documents(sharing_a_type(gold, renaming.labels(tagger.labels)))
    return (document.entities for document in renaming.apply(tagged))


def _warn_if_no_shared_type(result: Evaluation) -> None:
    """Unlike a model, a file does not say which types it could hold, so this is no error."""
    gold = [label for label, scores in result.types.items() if scores.support]
    predicted = [label for label, scores in result.types.items() if scores.predicted]
    if gold and predicted and set(gold).isdisjoint(predicted):
        logger.warning("%s: %s", result.name, no_shared_type(gold, predicted))
