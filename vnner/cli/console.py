"""Messages on standard error, and the option that silences them."""

import logging
import sys
from typing import Annotated

from typer import Option

from vnner.text.escaping import escape_control_characters

_log = logging.getLogger("vnner")


def say(message: str) -> None:
    """Messages quote users' files, whose control characters must not reach the terminal."""
    text = "\n".join(map(escape_control_characters, message.split("\n")))
    if progress_bars := sys.modules.get("tqdm"):
        progress_bars.tqdm.write(text, file=sys.stderr)
    else:
        print(text, file=sys.stderr)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


_messages = _Messages()


def _show_messages(quiet: bool) -> bool:
    _log.addHandler(_messages)
    _log.setLevel(logging.WARNING if quiet else logging.INFO)
    return quiet


Quiet = Annotated[
    bool,
    Option("--quiet", "-q", callback=_show_messages, help="Show only warnings and errors."),
]
