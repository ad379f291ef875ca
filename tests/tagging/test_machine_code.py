import os
import subprocess
import sys

import numpy as np
import pytest

from vnner.kernels import hash_spans

SCRIPT = """
import os, sys, numpy as np
from vnner.kernels import hash_spans
keys = np.zeros(1, np.uint64)
hash_spans(np.array([7], np.uint32), np.array([0]), np.array([1]), keys)
os.write(1, f"{keys[0]} {'numba' in sys.modules} ".encode())  # at once, as two processes may
"""


def run_with_cache(home, script=SCRIPT, **variables):
    folders = dict.fromkeys(("XDG_CACHE_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(home))
    environment = os.environ | folders | variables
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=environment, text=True, timeout=120).split()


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


def test_the_users_numba_settings_hold_for_their_own_code_alone(tmp_path):
    script = f"{SCRIPT}import numba; print(numba.config.DISABLE_JIT, numba.config.BOUNDSCHECK)"
    settings = {"DISABLE_JIT": "1", "BOUNDSCHECK": "1", "OPT": "0", "CPU_NAME": "generic"}
    key, *rest = run_with_cache(tmp_path, script, **{f"NUMBA_{k}": v for k, v in settings.items()})
    assert rest == ["True", "1", "1"]
    # Later processes are not handed the code for a generic processor.
    assert run_with_cache(tmp_path) == [key, "True"]


def test_the_users_own_numba_code_still_compiles(tmp_path):
    script = f"""{SCRIPT}import gc, numba, vnner.kernels.lanes
own = numba.njit(lambda a: min(a[0], a[1], 9) + max(a) * min(2, 3) - (a / 2 + 1).sum())
print(own(np.array([4, 6])), gc.isenabled())"""
    assert run_with_cache(tmp_path, script)[1:] == ["True", "9.0", "True"]


@pytest.mark.parametrize("is_arm", [False, True])
def test_the_plainest_processor_finds_the_same(is_arm, tmp_path, data, model_folder, tagger):
    text = (data / "questions.txt").read_text("utf-8")
    script = f"""import vnner, vnner.kernels.lanes
vnner.kernels.lanes._IS_ARM = {is_arm}
for entity in vnner.load({str(model_folder)!r})({text!a}).entities:
    print(entity.start, entity.end, entity.score)"""
    found = run_with_cache(tmp_path, script, NUMBA_CPU_NAME="generic")
    expected = [number for e in tagger(text).entities for number in (e.start, e.end, e.score)]
    assert expected
    assert list(map(float, found)) == pytest.approx(expected, abs=1e-3)


def test_an_array_with_gaps_is_refused():
    codes, keys = np.arange(4, dtype=np.uint32)[::2], np.zeros(1, np.uint64)
    with pytest.raises(AssertionError, match="not contiguous"):
        hash_spans(codes, np.array([0]), np.array([1]), keys)


@pytest.mark.skipif(os.name != "posix", reason="forks")
def test_a_fork_while_another_thread_compiles(tmp_path):
    script = f"""
import multiprocessing, sys, threading, time
threading.Thread(target=exec, args=({SCRIPT!r}, {{}})).start()
while "numba" not in sys.modules:
    time.sleep(0.001)
child = multiprocessing.get_context("fork").Process(target=exec, args=({SCRIPT!r}, {{}}))
child.start()
child.join(60)
child.kill()
"""
    output = run_with_cache(tmp_path, script)
    assert output == output[:2] * 2 != []
