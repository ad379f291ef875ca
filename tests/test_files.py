"""An output harms no other file."""

import gzip
import io
import lzma
import os
import signal
import stat
import subprocess
import sys

import pytest

import vnner
from vnner import DataError
from vnner.files import atomic_text, is_pipe

COMMAND = [sys.executable, "-m", "vnner"]
COLUMNS = "Huế\tB-LOC\n\n"
posix_only = pytest.mark.skipif(
    os.name != "posix", reason="needs Unix permissions, signals or links"
)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    (path := tmp_path / "in/a.conll").write_text(COLUMNS, "utf-8")
    return path


def test_output_sent_into_an_input_folder_is_not_read(source):
    with (output := source.with_name("all.conll")).open("w") as stream:
        subprocess.run(
            [*COMMAND, "convert", source.parent, "--to=conll"], stdout=stream, check=True
        )
    assert output.read_text("utf-8") == COLUMNS


def test_output_is_not_added_to_an_input(source):
    with source.open("a") as stream, pytest.raises(DataError, match="also an input"):
        vnner.convert(source, "conll", stream)
    assert source.read_text("utf-8") == COLUMNS


def test_the_file_behind_standard_input_is_not_replaced(source):
    with source.open() as stream:
        command = [*COMMAND, "convert", "-", "--to=jsonl", "-o", source]
        done = subprocess.run(command, stdin=stream, capture_output=True, text=True, check=False)
    assert "also an input" in done.stderr
    assert source.read_text("utf-8") == COLUMNS


def test_the_model_is_not_replaced(source, model_folder):
    with pytest.raises(DataError, match="also an input"):
        vnner.predict(source, model_folder, model_folder / "model.json")
    with pytest.raises(DataError, match="also an input"):
        vnner.evaluate(source, model_folder, report=model_folder / "model.json")


def test_a_read_only_file_is_not_replaced(source, tmp_path):
    (output := tmp_path / "out.jsonl").touch(0o444)
    with pytest.raises(DataError, match="read-only"):
        vnner.convert(source, output=output)


@posix_only
def test_a_draft_is_private_and_the_target_keeps_its_mode_and_owner(tmp_path):
    (output := tmp_path / "out").touch(0o600)
    if os.getuid() == 0:
        os.chown(output, 1234, 1234)
    before = output.stat()
    with atomic_text(output) as stream:
        stream.write("Huế")
        assert {stat.S_IMODE(entry.stat().st_mode) & 0o077 for entry in tmp_path.iterdir()} == {0}
    after = output.stat()
    assert (after.st_mode, after.st_uid, after.st_size) == (before.st_mode, before.st_uid, 5)


@posix_only
def test_a_closed_terminal_leaves_no_draft(tmp_path):
    command = [*COMMAND, "convert", "-", "-o", tmp_path / "out.jsonl"]
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **restore) as process:
        process.stdin.write(COLUMNS.encode() * 20_000)  # More than a pipe holds, so it has begun.
        assert list(tmp_path.iterdir())
        process.send_signal(signal.SIGHUP)
        process.wait()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("extension", "module"), [("gz", gzip), ("xz", lzma)])
def test_the_extension_compresses(source, tmp_path, extension, module):
    vnner.convert(source, output=(output := tmp_path / f"out.conll.{extension}"))
    assert module.decompress(output.read_bytes()).decode() == COLUMNS


def test_the_null_device_is_an_output(source):
    assert vnner.convert(source, "conll", os.devnull) == 1


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks open files")
def test_an_output_that_is_open_elsewhere_is_to_be_closed(source, tmp_path):
    with (output := tmp_path / "out.csv").open("w"), pytest.raises(DataError, match="Close it"):
        vnner.convert(source, output=output)


@posix_only
@pytest.mark.parametrize("name", ["loop", "/dev/full"])
def test_an_output_that_fails_is_named(source, tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(DataError, match=f"{name}: this cannot be written"):
        vnner.convert(source, "conll", tmp_path / name)


def test_a_pipe_is_known_though_it_claims_to_be_seekable(source):
    class AsOnWindows(io.FileIO):
        def seekable(self):
            return True

    reading, writing = os.pipe()
    os.close(writing)
    with AsOnWindows(reading) as pipe, source.open("rb") as file:
        assert list(map(is_pipe, (pipe, file, io.BytesIO()))) == [True, False, False]
