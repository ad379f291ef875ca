"""Defines the `vnner` command. No other package prints or exits."""

import gc
import io
import os
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from vnner import __version__
from vnner.cli.commands import check, convert, evaluate, label, predict, select, serve
from vnner.cli.console import say
from vnner.cli.mask import mask, unmask
from vnner.cli.train import train
from vnner.errors import UsageError, VnnerError
from vnner.files import is_closed_pipe


class _Command(TyperCommand):
    """Shows a flag without a value in `--help`, where typer would print `<bool>`."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters = super().get_params(ctx)
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Group(TyperGroup, _Command):
    """Does the same for the flags of `vnner` itself."""


app = typer.Typer(
    cls=_Group,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (predict, mask, unmask, label, train, evaluate, select, check, convert, serve):
    app.command(cls=_Command)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"vnner {__version__}")
        raise typer.Exit


@app.callback()
def _vnner(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Vietnamese named-entity recognition.

    Example: vnner predict --text "Bà Trần Thu Hà sống ở Cần Thơ."
    """


def main() -> None:
    # No large product goes through numpy's BLAS, whose threads would only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Records hold no reference cycles. At its default rate, the collector takes a tenth of a run.
    gc.set_threshold(50_000)
    # These signals exit through an exception, as Ctrl-C does, so half-written files are removed.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # nohup ignores SIGHUP.
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()  # The console ignores colour codes until it is asked.
    try:
        try:
            app(prog_name="vnner")
        finally:
            sys.stdout.flush()
    except VnnerError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        if not is_closed_pipe(error):
            _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", 1)
        # Python flushes once more on exit, and would print the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(status)
