"""The manual's examples run on the sample data, and print what the manual shows.

A page's blocks run in order, in the folder of `users_folder`. The words that open a block say how:

    sh        A script for bash. `train` runs for one epoch.
    python    A script. If it prints, the next block must be `text`.
    text      Straight after a script, all that it prints. `...` stands for anything.
    console   Commands after `$ `, each above what it prints.
    no-run    After the language: the block installs, builds, or needs other machines.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pytest
from markdown_it import MarkdownIt

import vnner

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
WITH_NOTHING_TO_RUN = {"architecture.md", "base.md", "benchmarks.md", "general.md", "serving.md"}
DATA_LANGUAGES = {"text", "json", "csv", "tsv", "xml", "yaml"}
SHELL = f"""
set -euo pipefail
python() {{ {shlex.quote(sys.executable)} "$@"; }}
pip() {{ echo "Mark this block no-run." >&2; false; }}
vnner() {{
    if [ "$1" = train ]; then set -- "$@" --epochs=1 --threads=1; fi
    python -m vnner "$@"
}}
"""


class Example(NamedTuple):
    language: str
    code: str
    shown: str | None  # None if any output will do


def examples(markdown):
    blocks = MarkdownIt().parse(markdown)
    for block, after in zip(blocks, [*blocks[1:], None], strict=True):
        if block.type not in ("fence", "code_block"):
            continue
        shown = after.content if after and after.info == "text" else None
        match block.info.split():
            case ["sh"]:
                yield Example("sh", block.content, shown)
            case ["python"]:
                yield Example("python", block.content, shown or "")
            case ["console"]:
                before, *parts = re.split(r"(?m)^\$ ((?:.*\\\n)*.*)\n", block.content)
                assert parts and not before, f"no $ starts {block.content}"
                yield from map(Example, ["sh"] * len(parts), parts[::2], parts[1::2])
            case words:
                known = words[1:] == ["no-run"] or block.info in DATA_LANGUAGES
                assert known, f"no known language for {block.content}"


def run(example):
    if example.language == "python":
        Path("example.py").write_text(example.code, "utf-8")
        command = [sys.executable, "example.py"]
    else:
        command = ["bash", "-c", SHELL + example.code]
    printed = subprocess.check_output(command, stdin=subprocess.DEVNULL, encoding="utf-8")
    if example.shown is not None:
        loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        same = doctest.OutputChecker().check_output(example.shown, printed, loosely)
        assert same, f"{example.code}\nprints\n{printed}\nbut the page shows\n{example.shown}"


@pytest.fixture
def users_folder(tmp_path, monkeypatch, data, model_folder):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(data, "data")
    shutil.copytree(model_folder, "model")
    shutil.copytree(model_folder, "other")
    vnner.convert("data/dev.conll", "doccano", "export.jsonl")
    vnner.predict("data/test.conll", "model", "predictions.conll")
    vnner.convert("data/test.conll", "doccano", "test.jsonl")
    shutil.copy("data/questions.txt", "notes.txt")
    for folder in ("articles", "corpus"):
        Path(folder).mkdir()
        shutil.copy("data/questions.txt", folder)
    Path("notes.csv").write_text("id,body\n1,Lan ở Huế\n", "utf-8")
    chats = openpyxl.Workbook()
    chats.active.append(["Chị Lan ở Huế"])
    chats.save("chats.xlsx")


needs_bash = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for bash")


@needs_bash
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, users_folder):
    found = list(examples(page.read_text("utf-8")))
    assert bool(found) != (page.name in WITH_NOTHING_TO_RUN)
    for example in found:
        run(example)


@needs_bash
@pytest.mark.parametrize(
    "markdown",
    [
        "```python\nprint(2)\n```\n\n```text\n3\n```",
        "```python\nprint(2)\n```",
        "```sh\necho 2\n```\n\n```text\n3\n```",
        "- In a list:\n  ```sh\n  false | cat\n  true\n  ```",
        "```console\n$ echo 1\n1\n$ echo 2\n3\n```",
        "```console\necho 1\n```",
        "```bash\ntrue\n```",
        "```\ntrue\n```",
    ],
)
def test_a_wrong_or_unchecked_example_fails(markdown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((AssertionError, subprocess.CalledProcessError)):
        for example in examples(markdown):
            run(example)


def anchors(page):
    """As GitHub makes them from the headings."""
    blocks = MarkdownIt().parse(page.read_text("utf-8"))
    headings = (after.content for block, after in pairwise(blocks) if block.type == "heading_open")
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
