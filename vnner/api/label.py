"""Labels records, or reviews labels, in the browser."""

import logging
import os
import shlex
import subprocess
import threading
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from secrets import token_urlsafe

from vnner.arguments import as_list, type_names
from vnner.errors import Place, UsageError, require_package
from vnner.formats import Paths, Progress, Reading, ReadOptions, Role
from vnner.labelling.items import FILES, LABELS, digest
from vnner.labelling.learner import Learner
from vnner.labelling.pool import Pool
from vnner.labelling.project import MODEL, open_project
from vnner.labelling.session import Session, start_review
from vnner.rules.reading import read_phrases
from vnner.selection.suspects import find_suspects
from vnner.server.hosting import listen, run
from vnner.server.labelling import labelling_app
from vnner.tagging.combination import Combination, ModelName, RulesFiles, Types, check_spelling

logger = logging.getLogger(__name__)


def label(
    files: Paths,
    output: str | Path,
    *,
    types: Types = None,
    model: ModelName | None = None,
    rules: RulesFiles = (),
    review: bool = False,
    port: int = 0,
    browser: bool = True,
    threads: int | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    ready: Callable[[str], None] = print,
) -> None:
    """Serves the labelling page until Ctrl-C. The same call continues the project later.

    Args:
        files: Files or folders of unlabelled text, or with `review` a labelled corpus.
        output: The project folder, which gets `labels.jsonl`, `test.jsonl` and `model/`.
        types: The entity types to label. By default those of `model` and `rules`.
        model: A model to correct and extend, such as `"general"`.
        rules: Tables of phrases and patterns. They make the first suggestions and teach the model.
        review: Whether to go through the likeliest wrong labels of `files`.
        port: The port on 127.0.0.1. By default any free one.
        browser: Whether to open the page in the default browser.
        threads: The most CPU threads to train with.
        options: How to read the files.
        progress: Is called with the share of the search for wrong labels that is done.
        ready: Is called with the page's address.
    """
    if review and (model or rules):
        raise UsageError("--review trains its own models. Leave out -m and --rules.")
    for package in ("torch", "seqeval"):
        require_package(package, "labelling")
    folder, names = Path(output), () if types is None else type_names(types)
    files, rules = as_list(files), as_list(rules)
    reading = Reading(files, Role.GOLD if review else Role.INPUT, options, keep_going=not review)
    start = Combination.load(model, (), rules, None)
    _refuse_inputs_in_project([*files, *reading.files, *start.files], folder)

    def announce(address: str) -> None:
        ready(address)
        if browser:  # Some browsers block the call until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    corpus, pool = (list(reading), None) if review else ([], Pool(reading))
    with (
        listen("127.0.0.1", port) as listener,
        open_project(folder, digest(corpus) if review else None) as project,
    ):
        for name in names or (() if project.settings.types else start.labels):
            project.add_new_type(name)
        if pool is None:
            if not project.items:
                start_review(project, corpus, find_suspects(corpus, threads, progress))
            command = _command_line("train", folder / LABELS, "-o", "model")
            run(labelling_app(Session(project, None, command)), listener, announce, token_urlsafe())
            logger.info("The whole corpus, with your corrections, is in %s.", folder / LABELS)
            return
        check_spelling(start.rules, project.settings.types)
        command = _predict_command(files, folder, options or ReadOptions())
        with closing(Learner(project, pool, start, read_phrases(rules), threads)) as learner:
            session = Session(project, learner, command)
            run(labelling_app(session), listener, announce, token_urlsafe())
            if learner.is_behind:
                logger.info("Training on the last answers. They are saved, so Ctrl-C is safe.")
            learner.train()
    if (folder / MODEL).exists():
        logger.info("To use the model: %s", command)
    reading.findings.raise_unreadable()


def _predict_command(files: Iterable[str | Path], folder: Path, options: ReadOptions) -> str:
    """Returns the command that tags the pool, and reads it in the same way as `label` did."""
    words = [*files]
    for name in options.given("format", "encoding", "text_field", "token_column", "tag_column"):
        flag = "from" if name == "format" else name.replace("_", "-")
        words += [f"--{flag}", getattr(options, name)]
    words += ["--labels", ",".join(options.labels)] if options.labels else []
    words += [f"--{name}" for name in options.given("paragraphs", "whole")]
    return _command_line("predict", *words, "-m", folder / MODEL, "-o", folder / "tagged.jsonl")


def _command_line(*words: object) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["vnner", *map(str, words)])


def _refuse_inputs_in_project(inputs: Iterable[str | Path], folder: Path) -> None:
    """Refuses an input that the project would replace, or that would contain the project."""
    own = [(folder / name).resolve() for name in (*FILES, MODEL)]
    for path in inputs:
        given = Path(path).resolve()
        if any(given.is_relative_to(each) or each.is_relative_to(given) for each in own):
            message = "this input overlaps the project's own files. Give -o another folder."
            raise UsageError(message, Place(str(path)))
