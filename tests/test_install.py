"""`.ci/installed` does the installs themselves."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_tagging_alone_needs_every_dependency_but_torch_and_seqeval():
    everything = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (ROOT / "requirements-tagging.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if not line.startswith("#")] == [
        each for each in everything["dependencies"] if not each.startswith(("torch", "seqeval"))
    ]
