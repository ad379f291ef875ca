"""Shows messages and the progress bar on standard error, unless `--quiet` is given."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from vnner.formats.progress import Progress
from vnner.text.normal import escape_control_characters

_log = logging.getLogger("vnner")


def say(message: str) -> None:
    """Prints a message. It may quote a user's file, so control characters are escaped."""
    text = "\n".join(map(escape_control_characters, message.split("\n")))
    if progress_bars := sys.modules.get("tqdm"):
        progress_bars.tqdm.write(text, file=sys.stderr)
    else:
        print(text, file=sys.stderr)


@contextmanager
def progress_bar(work: str, *, prints_results: bool = False) -> Iterator[Progress | None]:
    """Yields a function that moves a progress bar, or None if no bar should be shown.

    Args:
        work: The word before the bar, which appears after a second.
        prints_results: Whether standard output is written meanwhile. If that is the terminal too,
            a bar would be mixed with the results.
    """
    is_wanted = _log.isEnabledFor(logging.INFO) and sys.stderr.isatty()
    if not is_wanted or (prints_results and sys.stdout.isatty()):
        yield None
        return
    from tqdm import tqdm

    layout = work + " {percentage:3.0f}% |{bar}| {elapsed}, {remaining} to go"
    with tqdm(total=1, bar_format=layout, leave=False, delay=1) as bar:
        yield lambda done: bar.update(done - bar.n) if done < 1 else bar.close()


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


_messages = _Messages()


def show_messages(quiet: bool) -> None:
    _log.addHandler(_messages)
    _log.setLevel(logging.WARNING if quiet else logging.INFO)
