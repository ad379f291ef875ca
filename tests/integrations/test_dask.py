"""Real clusters, on loopback."""

import json
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import vnner

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses process groups and signals")

QUESTION = "Học phí ngành Công nghệ thông tin là bao nhiêu?"
PREDICT = ["-m", "vnner", "predict"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def write_questions(path, count):
    path.write_text("".join(f"{number}. {QUESTION}\n" for number in range(count)), "utf-8")


def parts(folder):
    return sorted(folder.glob("part-*"))


def joined(folder):
    return b"".join(part.read_bytes() for part in parts(folder))


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts Python in a process group of its own, which ends with the test."""
    monkeypatch.chdir(tmp_path)
    started = []

    def start(*arguments, cwd=None, stderr=subprocess.PIPE):
        command = [sys.executable, *map(str, arguments)]
        started.append(
            subprocess.Popen(command, cwd=cwd, stderr=stderr, text=True, start_new_session=True)
        )
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture
def dask(start, tmp_path):
    """Starts a `dask` command in another working folder than the client's."""
    (elsewhere := tmp_path / "elsewhere").mkdir()
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    return lambda *arguments: start(
        "-m", "dask", *arguments, *quiet, cwd=elsewhere, stderr=subprocess.DEVNULL
    )


def test_no_record_is_lost_or_doubled_when_a_worker_is_killed(
    start, dask, tagger, model_folder, tmp_path
):
    write_questions(tmp_path / "in.txt", 30_000)
    shutil.copytree(model_folder, tmp_path / "model")
    out, contact = tmp_path / "out", tmp_path / "scheduler.json"
    dask("scheduler", "--port", 0, "--scheduler-file", contact)
    address = json.loads(wait_for(lambda: contact.exists() and contact.read_text()))["address"]
    doomed = dask("worker", address, "--nthreads", 1, "--no-nanny")
    client = start(*PREDICT, "in.txt", "-m", "model", "-o", "out", "--scheduler", address)

    def is_stopped_midway():
        doomed.send_signal(signal.SIGSTOP)
        wait_for(lambda: psutil.Process(doomed.pid).status() == psutil.STATUS_STOPPED)
        if parts(out) and list(out.glob(".part-*")):
            return True
        return doomed.send_signal(signal.SIGCONT)

    wait_for(lambda: parts(out))
    wait_for(is_stopped_midway)
    # The second worker joins late, and can have the model only from the scheduler.
    shutil.rmtree(tmp_path / "model")
    dask("worker", address, "--nthreads", 1, "--no-nanny")
    with distributed.Client(address, set_as_default=False) as observer:
        observer.wait_for_workers(2, timeout=120)
        doomed.kill()
        messages = client.communicate(timeout=120)[1]
        assert client.returncode == 0, messages
        plugins = observer.run(lambda dask_worker: list(dask_worker.plugins))
    assert not [name for names in plugins.values() for name in names if "vnner" in name]
    vnner.predict("in.txt", tagger, "alone.jsonl")
    assert joined(out) == (tmp_path / "alone.jsonl").read_bytes()
    assert sorted(out.iterdir()) == [out / ".vnner.json", *parts(out)]

    lost, *kept = parts(out)
    lines, inodes = lost.read_bytes().count(b"\n"), [part.stat().st_ino for part in kept]
    lost.unlink()
    assert vnner.predict("in.txt", tagger, "out", scheduler=address) == lines
    assert [part.stat().st_ino for part in kept] == inodes
    assert joined(out) == (tmp_path / "alone.jsonl").read_bytes()

    (tmp_path / "bad.jsonl").write_text('{"text": "Lan"}\n' * 17_000 + "{oops}\n")
    with pytest.raises(vnner.DataError, match=r"^bad\.jsonl:17001: "):
        vnner.predict("bad.jsonl", tagger, "bad", scheduler=address)


def test_a_local_cluster_is_private_and_ends_quietly_on_ctrl_c(start, model_folder, tmp_path):
    write_questions(tmp_path / "in.txt", 300_000)
    client = start(*PREDICT, "in.txt", "-m", model_folder, "-o", "out", "--workers", 2, "-q")
    wait_for(lambda: parts(tmp_path / "out"))
    processes = [parent := psutil.Process(client.pid), *parent.children(recursive=True)]
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    os.killpg(client.pid, signal.SIGINT)
    assert client.communicate(timeout=120)[1] == ""
    assert client.returncode == 130
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            wait_for(lambda process=process: process.status() == psutil.STATUS_ZOMBIE)
    assert not list((tmp_path / "out").glob(".part-*"))


@pytest.mark.parametrize("form", ["127.0.0.1:{}", "127.0.0.1:{}x", "tpc://127.0.0.1:{}"])
def test_a_scheduler_that_does_not_answer_is_one_error(tagger, data, tmp_path, monkeypatch, form):
    monkeypatch.setattr("vnner.integrations.dask._TIMEOUT", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = form.format(unheard.getsockname()[1])
        with pytest.raises(vnner.VnnerError, match=f"no Dask scheduler answers at {address}"):
            vnner.predict(data / "dev.conll", tagger, tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("node", "version", "message"),
    [("scheduler", "", "has no vnner"), ("worker", "0.0.1", r"at tcp:\S+ has vnner 0\.0\.1")],
)
def test_a_machine_without_this_vnner_is_named(dask, data, tmp_path, node, version, message):
    def start_node(*arguments):
        if arguments[0] == node:  # What is in its working folder hides what is installed.
            (other := tmp_path / "elsewhere" / "vnner.dist-info").mkdir()
            (other / "METADATA").write_text(f"Name: vnner\nVersion: {version}\n")
        dask(*arguments)

    start_node("scheduler", "--port", 0, "--scheduler-file", contact := tmp_path / "scheduler.json")
    address = json.loads(wait_for(lambda: contact.exists() and contact.read_text()))["address"]
    if node == "worker":
        with distributed.Client(address, set_as_default=False) as observer:
            observer.get_versions(packages=["vnner"])  # The scheduler remembers its first answer.
            start_node("worker", address, "--nthreads", 1, "--no-nanny")
            observer.wait_for_workers(1, timeout=120)
    with pytest.raises(vnner.VnnerError, match=f"^the {node} {message}. Install vnner"):
        vnner.predict(data / "dev.conll", output="out", scheduler=address)
    assert not (tmp_path / "out").exists()


def test_only_workers_need_dask(start, model_folder, tmp_path):
    write_questions(tmp_path / "in.txt", 1)
    script = f"""
import sys, vnner.cli
sys.modules["dask"] = sys.modules["distributed"] = None
vnner.predict("in.txt", {str(model_folder)!r}, "alone.jsonl")
vnner.cli.main()
"""
    client = start("-c", script, "predict", "in.txt", "-o", "out", "--workers", 2)
    [message] = client.communicate(timeout=120)[1].splitlines()
    assert message.startswith("Error: this needs dask.") and "pip install" in message
    assert (tmp_path / "alone.jsonl").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        {"workers": 0},
        {"scheduler": ""},
        {"workers": 2, "scheduler": "127.0.0.1:0"},
        {"workers": 2, "output": None},
        {"workers": 2, "files": "-"},
        {"workers": 2, "files": (), "text": QUESTION},
    ],
)
def test_arguments_that_cannot_work_are_refused(tagger, data, tmp_path, arguments):
    defaults = {"files": data / "dev.conll", "model": tagger, "output": tmp_path / "out"}
    with pytest.raises(vnner.UsageError):
        vnner.predict(**defaults | arguments)


def test_a_tagger_can_be_sent_to_another_process(tagger):
    entities = pickle.loads(pickle.dumps(tagger))(QUESTION).entities
    assert entities and entities == tagger(QUESTION).entities


def test_workers_write_the_rest_of_a_folder_and_name_the_bad_file_in_every_run(tagger, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.txt").write_bytes(b"\xe1 \xff")
    write_questions(folder / "b.txt", 3)
    for _ in range(2):
        with pytest.raises(vnner.DataError, match=r"a\.txt"):
            vnner.predict(folder, tagger, tmp_path / "out", workers=1)
        assert joined(tmp_path / "out").count(b"\n") == 3
