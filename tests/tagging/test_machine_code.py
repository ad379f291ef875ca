import os
import subprocess
import sys

import pytest

SCRIPT = """
import sys, numpy as np
from vnner.kernels import hash_spans
keys = np.zeros(1, np.uint64)
hash_spans(np.array([7], np.uint32), np.array([0]), np.array([1]), keys)
print(keys[0], "numba" in sys.modules)
"""


def run_with_cache(home):
    environment = os.environ | {"XDG_CACHE_HOME": str(home), "HOME": str(home)}
    return subprocess.check_output(
        [sys.executable, "-c", SCRIPT], env=environment, text=True
    ).split()


def test_code_is_compiled_once_and_again_if_damaged(tmp_path):
    key, compiled = run_with_cache(tmp_path)
    assert compiled == "True"
    assert run_with_cache(tmp_path) == [key, "False"]
    [file] = tmp_path.rglob("hash_spans*")
    file.write_bytes(file.read_bytes()[:100])
    assert run_with_cache(tmp_path) == [key, "True"]


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")
def test_a_cache_is_private_and_one_that_others_can_write_is_not_run(tmp_path):
    run_with_cache(tmp_path)
    [file] = tmp_path.rglob("hash_spans*")
    assert [path.stat().st_mode & 0o077 for path in (file, file.parent)] == [0, 0]
    for path in (file, file.parent):
        path.chmod(0o777)
        assert run_with_cache(tmp_path)[1] == "True"
    assert run_with_cache(tmp_path)[1] == "False"
    if os.geteuid() == 0:
        os.chown(file, 12345, -1)
        assert run_with_cache(tmp_path)[1] == "True"


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert run_with_cache(tmp_path / "file")[1] == "True"
