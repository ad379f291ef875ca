"""Formats an evaluation as plain text for a terminal."""

from vnner.evaluation.result import Comparison, Evaluation
from vnner.evaluation.scores import Scores
from vnner.text.normal import escape_control_characters

_MODES = {"conlleval": "counted as conlleval does", "strict": "strict counting"}


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def conditions(result: Evaluation) -> str:
    """Describes how the figures were computed, as in "3,000 records, strict counting"."""
    records = f"{result.records:,} record{'' if result.records == 1 else 's'}"
    threshold = f", scores from {result.min_score:g}" if result.min_score else ""
    return f"{records}, {_MODES[result.mode]}{threshold}"


def verdict(first: Evaluation, comparison: Comparison) -> str:
    """Says which of two systems is ahead, and whether the difference is significant."""
    difference = comparison.difference
    sentence = (
        f"{comparison.second.name} scores {100 * difference.f1:+.2f} F1 against {first.name}: "
        f"{difference.verdict}"
    )
    if difference.interval is None:
        return f"{sentence}."
    low, high = (f"{100 * end:+.2f}" for end in difference.interval)
    test = f"paired bootstrap, 95% interval {low} to {high}, p = {difference.p_value:.3f}"
    return f"{sentence} ({test})."


def table(result: Evaluation) -> str:
    if result.comparison is None:
        return _one_system(result)
    tables = [_one_system(result), _one_system(result.comparison.second)]
    return "\n\n".join([*tables, _one_line(verdict(result, result.comparison))])


def _one_system(result: Evaluation) -> str:
    groups = [
        [(_one_line(label), scores) for label, scores in result.types.items()],
        [("micro", result.micro), ("macro", result.macro)],
        [(f"depth {depth}", scores) for depth, scores in result.depths.items()],
    ]
    if result.seen and result.unseen:
        groups.append([("seen in training", result.seen), ("unseen", result.unseen)])
    width = max(len(name) for group in groups for name, _ in group)
    blocks = [
        "\n".join(_line(name, _cells(scores), width) for name, scores in group)
        for group in groups
        if group
    ]
    lines = [
        _one_line(f"{result.name}: {conditions(result)}"),
        "",
        _line("type", ["precision", "recall", "F1", "support", "predicted"], width),
        "\n\n".join(blocks),
        "",
    ]
    if result.interval:
        lines.append("95% interval of micro F1: " + " to ".join(map(percent, result.interval)))
    counts = (f"{count:,} {kind.words}" for kind, count in result.mistakes.items())
    return "\n".join([*lines, "Mistakes: " + ", ".join(counts)])


def _cells(scores: Scores) -> list[str]:
    shares = map(percent, (scores.precision, scores.recall, scores.f1))
    return [*shares, f"{scores.support:,}", f"{scores.predicted:,}"]


def _line(name: str, cells: list[str], width: int) -> str:
    return name.ljust(width) + "".join(cell.rjust(11) for cell in cells)


def _one_line(text: str) -> str:
    return escape_control_characters(" ".join(text.split()))
