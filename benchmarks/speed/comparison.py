"""Times jobs in turn, and prints each beside the one that it is compared with."""

from collections.abc import Callable, Mapping

from benchmarks.measure import Run
from benchmarks.table import row

Job = Callable[[], Run]


def fastest(jobs: Mapping[str, Job], tries: int) -> dict[str, Run]:
    """Returns each job's fastest run. The jobs alternate, so all meet the same machine load."""
    rounds = [{who: job() for who, job in jobs.items()} for _ in range(tries)]
    return {who: min(each[who] for each in rounds) for who in jobs}


def report_speeds(
    work: str,
    runs: Mapping[str, Run],
    tokens: int,
    against: Mapping[str, str],
    f1: Mapping[str, float] | None = None,
) -> None:
    """Prints each run's tokens a second. `against` names the run that each is compared with."""
    for who, run in runs.items():
        other = against.get(who)
        ratio = f"{runs[other].seconds / run.seconds:.2f}× the speed of {other}" if other else ""
        score = f"{100 * f1[who]:.1f}" if f1 and who in f1 else ""
        row(work, who, f"{tokens / run.seconds:,.0f} tokens/s", ratio, score, run.megabytes)


def report_times(
    work: str, runs: Mapping[str, Run], against: Mapping[str, str], calls: int = 1
) -> None:
    """Prints the time that each run took, or that one of its `calls` took."""
    for who, run in runs.items():
        other = against.get(who)
        times = run.seconds / runs[other].seconds if other else 0
        ratio = (
            f"{times:.2f}× the time" if times >= 1 or not other else f"{1 / times:.2f}× the speed"
        )
        took = f"{run.seconds:.2f} s" if calls == 1 else f"{1000 * run.seconds / calls:.3f} ms"
        row(work, who, took, f"{ratio} of {other}" if other else "", "", run.megabytes)
