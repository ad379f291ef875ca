import gzip
import io
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import pytest

import vnner
from vnner.formats import Reading, Role

LINES = 10_000
TEXT = "".join(f"Lan ở Huế từ năm {number}, và học ở đó.\n" for number in range(LINES)).encode()


@pytest.mark.parametrize("pack", [bytes, partial(gzip.compress, compresslevel=0)])
@pytest.mark.parametrize("files", [1, 3])
def test_the_share_keeps_pace_with_the_records(tmp_path, pack, files):
    for number in range(files):
        (tmp_path / f"{number}.txt").write_bytes(pack(TEXT))
    shares = []
    for count, _ in enumerate(Reading(tmp_path, Role.INPUT, progress=shares.append)):
        assert 1 > shares[-1] == pytest.approx(count / (files * LINES), abs=0.2 / files)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_select_tells_its_progress(tmp_path):
    (tmp_path / "pool.txt").write_bytes(TEXT)
    shares = []
    vnner.select(tmp_path / "pool.txt", output=io.StringIO(), n=1, progress=shares.append)
    assert 0 == shares[0] < shares[1] < shares[-1] == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("quiet", [False, True])
def test_a_terminal_shows_a_bar_unless_quiet(tmp_path, quiet):
    import termios

    (tmp_path / "text.txt").write_bytes(TEXT)
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "vnner", "predict", tmp_path / "text.txt", "--threads=1"]
    with subprocess.Popen(command + ["-q"] * quiet, stdout=subprocess.PIPE, stderr=terminal) as run:
        os.close(terminal)
        run.stdout.readline()
        time.sleep(1.1)  # The full pipe holds the command up until its bar is due.
        assert len(run.stdout.readlines()) == LINES - 1
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as stream, suppress(OSError):
        while chunk := stream.read(4096):
            shown += chunk
    assert (b"Tagging" in shown and b"% |" in shown) != quiet
