"""Serves tagging and masking over HTTP."""

from collections.abc import Callable
from pathlib import Path

from vnner import __version__
from vnner.arguments import type_names
from vnner.model.folder import GENERAL
from vnner.server.hosting import listen, run
from vnner.server.tagging import tagging_app
from vnner.tagger import load
from vnner.tagging.combination import ModelName, ModelNames, RulesFiles, Types


def serve(
    model: ModelName = GENERAL,
    *,
    also: ModelNames = (),
    rules: RulesFiles = (),
    types: Types = None,
    values: bool = False,
    host: str = "127.0.0.1",
    port: int = 8000,
    threads: int | None = None,
    ready: Callable[[str], None] = print,
) -> None:
    """Serves `/entities`, `/mask`, `/health` and a page to try them on, until Ctrl-C.

    Args:
        model: A model folder, `"general"` or a tagger.
        also: Further models. Where spans overlap, the one with the higher score is kept.
        rules: Tables of phrases and patterns. A rule wins over a model.
        types: The entity types to find and to mask, by default all, or `"personal"`.
        values: Whether `/entities` adds what each entity stands for.
        host: The address to listen on. `0.0.0.0` lets in anyone who can reach this machine.
        port: The port to listen on. 0 takes any free one.
        threads: The most CPU threads to use for one request.
        ready: Is called with the server's address.
    """
    types = None if types is None else type_names(types)
    with listen(host, port) as listener:
        tagger = load(model, threads, also=also, rules=rules, values=values)
        name = str(model) if isinstance(model, str | Path) else repr(model)
        run(tagging_app(tagger, types, name, __version__), listener, ready)
