"""Fills the report's templates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple, TextIO

import jinja2

from vnner import highlight
from vnner.evaluation import table
from vnner.evaluation.pairing import Kind, Outcome, Pair
from vnner.evaluation.report.advice import advice_on, gain_if_fixed
from vnner.evaluation.report.excerpts import excerpts_to_show, ranked_excerpts
from vnner.evaluation.report.plots import learning_plots, threshold_plot
from vnner.evaluation.result import Evaluation

# A larger matrix cannot be read, so it keeps the types with the most mistakes.
MATRIX_TYPES = 16
REPEATED_MISTAKES = 10


class Repeated(NamedTuple):
    """Identifies a mistake by its text, so that its repeats can be counted."""

    outcome: Outcome
    gold_text: str
    predicted_text: str


def write_report(
    result: Evaluation, gold_names: Sequence[str], training_record: Mapping[str, Any], out: TextIO
) -> None:
    """Writes the page.

    Args:
        result: An evaluation that kept its wrong records.
        gold_names: The gold files.
        training_record: The model's `training.json`, for its learning curve.
        out: Where the page goes.
    """
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("vnner.evaluation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": table.percent, "number": "{:,}".format, "name": _name}
    if comparison := result.comparison:
        second = replace(comparison.second, name=_name(comparison.second.name))
        result = replace(result, comparison=replace(comparison, second=second))
    result = replace(result, name=_name(result.name))
    excerpts = ranked_excerpts(result.wrong)
    mistakes = [pair for excerpt in excerpts for pair in excerpt.mistakes]
    gains = {label: gain_if_fixed(scores, result.micro) for label, scores in result.types.items()}
    plots = [threshold_plot(result.thresholds, result.min_score), *learning_plots(training_record)]
    by_type = _mistakes_by_type(result)
    page = templates.get_template("report.html").generate(
        result=result,
        gold_names=list(map(_name, gold_names)),
        conditions=table.conditions(result),
        verdict=result.comparison and table.verdict(result, result.comparison),
        advice=advice_on(result, mistakes),
        gains=sorted(gains.items(), key=lambda gain: -gain[1]),
        mistakes_by_type=by_type,
        matrix_types=sorted(sorted(by_type, key=lambda t: -by_type[t].total())[:MATRIX_TYPES]),
        matrix=_confusion(result),
        repeated=_repeated(mistakes),
        plots=list(filter(None, plots)),
        excerpts=excerpts_to_show(excerpts),
        excerpt_count=len(excerpts),
        highlight_style=highlight.STYLE,
    )
    # JSON input can hold a lone surrogate, which UTF-8 cannot encode.
    out.writelines(part.encode(errors="replace").decode() for part in page)


def _name(path: object) -> str:
    """Drops the folders of a path, because a report is often shared and they may be private."""
    return PurePath(str(path)).name or str(path)


def _mistakes_by_type(result: Evaluation) -> dict[str, Counter[Kind]]:
    """Counts the mistakes of each type. A confusion of two types counts for both."""
    counts: dict[str, Counter[Kind]] = {label: Counter() for label in result.types}
    for (kind, gold, predicted), count in result.outcomes.items():
        for label in {gold, predicted}:
            if label is not None and kind is not Kind.CORRECT:
                counts[label][kind] += count
    return counts


def _confusion(result: Evaluation) -> Counter[tuple[str | None, str | None]]:
    cells: Counter[tuple[str | None, str | None]] = Counter()
    for (_, gold, predicted), count in result.outcomes.items():
        cells[gold, predicted] += count
    return cells


def _repeated(mistakes: Sequence[Pair]) -> list[tuple[Repeated, int]]:
    counts = Counter(
        Repeated(pair.outcome, *(entity.text if entity else "" for entity in pair[1:]))
        for pair in mistakes
    )
    return [(mistake, n) for mistake, n in counts.most_common(REPEATED_MISTAKES) if n > 1]
