"""Defines `vnner serve`."""

from typing import Annotated

from typer import Option

from vnner.cli.console import Quiet, say
from vnner.cli.options import TaggerOptions, Threads, Values, tagger_options


@tagger_options()
def serve(
    host: Annotated[
        str, Option(help="The address to listen on. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port. 0 takes a free one.")] = 8000,
    values: Values = False,
    threads: Threads = None,
    quiet: Quiet = False,
    *,
    tagger: TaggerOptions,
) -> None:
    """Find and mask entities over HTTP, with a page to try text on.

    Example: vnner serve -m project/model --port 8000
    """
    from vnner.api.serve import serve

    serve(
        host=host,
        port=port,
        values=values,
        threads=threads,
        ready=lambda address: say(f"Serving at {address} until Ctrl-C."),
        **tagger,
    )
