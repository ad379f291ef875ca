"""The `vnner` command: the only code that prints or exits."""

import gc
import io
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from vnner import __version__
from vnner.cli.check import check
from vnner.cli.console import say
from vnner.cli.convert import convert
from vnner.cli.evaluate import evaluate
from vnner.cli.mask import mask
from vnner.cli.predict import predict
from vnner.cli.select import select
from vnner.cli.train import train
from vnner.errors import UsageError, VnnerError

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (predict, mask, train, evaluate, select, check, convert):
    app.command()(command)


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
    # A batch's records are freed by their counts. Looking for cycles in them took a tenth of a run.
    gc.set_threshold(50_000)
    # Being told to stop then removes half-written files, as Ctrl-C does.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        try:
            app(prog_name="vnner")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Python would flush once more on exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except VnnerError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", 1)


def _fail(message: str, status: int) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(status)
