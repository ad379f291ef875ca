"""The manual's examples run, on the sample data."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vnner

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_A_CLUSTER = re.compile(r"--scheduler|--workers 16|\bray\.|\bspark\.")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def run_vnner(line):
    _, *arguments = shlex.split(line, comments=True)
    quickly = ["--epochs=1", "--threads=1"] if arguments[0] == "train" else []
    command = [sys.executable, "-m", "vnner", *arguments, *quickly]
    return subprocess.check_output(command, encoding="utf-8")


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
    Path("notes.csv").write_text("id,body\n1,Lan ở Huế\n", "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, users_folder):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("vnner ") and not NEEDS_A_CLUSTER.search(line):
            run_vnner(line)
        elif line.startswith("python data/"):
            subprocess.run([sys.executable, *shlex.split(line)[1:]], check=True)
    for code in blocks(page, "python"):
        if not NEEDS_A_CLUSTER.search(code):
            Path("example.py").write_text(code, "utf-8")
            subprocess.run([sys.executable, "example.py"], check=True)


def test_the_readme_shows_real_output():
    [example] = blocks(ROOT / "README.md", "console")
    command, shown = example.split("\n", 1)
    assert run_vnner(command.removeprefix("$ ")) == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
