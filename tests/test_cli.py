import os
import signal
import subprocess
import sys
from dataclasses import fields
from inspect import signature

import pytest

import vnner
from vnner.cli import app
from vnner.model.config import Architecture, Recipe

COMMAND = [sys.executable, "-m", "vnner"]
COMMANDS = {each.callback.__name__: each.callback for each in app.registered_commands}
TINY = ["--epochs=2", "--hidden-size=16", "--threads=1"]


def run(*arguments, **environment):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | environment
    )


def test_version():
    assert run("--version").stdout == f"vnner {vnner.__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_shows_flags_without_a_value(command):
    shown = run(command, "--help", NO_COLOR="1").stdout
    assert f"Example: vnner {command} " in shown
    assert "bool" not in shown.lower()


def test_shell_completion():
    asked = {"_VNNER_COMPLETE": "complete_bash", "COMP_WORDS": "vnner pre", "COMP_CWORD": "1"}
    assert run(**asked).stdout.split() == ["predict"]


def test_train_logs_a_line_an_epoch_and_no_bar(data, tmp_path):
    flags = ["--no-char-cnn", "--no-features", "--decoder=softmax", *TINY]
    done = run("train", data / "dev.conll", "-o", tmp_path / "model", *flags)
    assert (done.returncode, done.stdout) == (0, "")
    assert [line[:9] for line in done.stderr.splitlines() if "loss" in line] == [
        "Epoch 1/2",
        "Epoch 2/2",
    ]
    assert "|" not in done.stderr
    network = vnner.load(tmp_path / "model").model.architecture
    assert (network.char_heights, network.features, network.decoder) == ((), (), "softmax")


def test_quiet(data, tmp_path):
    done = run("train", data / "dev.conll", "-o", tmp_path / "model", "--quiet", *TINY)
    assert (done.returncode, done.stderr) == (0, "")


def test_bad_data_is_one_error_and_status_1(tmp_path):
    (tmp_path / "bad.conll").write_text("Cà_Mau B-LOC\nxa\n", "utf-8")
    done = run("train", tmp_path / "bad.conll", "-o", tmp_path / "model")
    assert done.returncode == 1
    [message] = done.stderr.splitlines()
    assert "bad.conll:2" in message
    assert [path.name for path in tmp_path.iterdir()] == ["bad.conll"]


def test_a_bad_option_is_status_2(data, tmp_path):
    assert run("train", data / "dev.conll", "-o", tmp_path / "m", "--epochs=0").returncode == 2


def test_output_is_utf8_whatever_the_console(model_folder):
    done = run(
        "predict", "-m", model_folder, "--text", "Huế", LC_ALL="C", PYTHONIOENCODING="cp1252"
    )
    assert '"Huế"' in done.stdout


@pytest.mark.parametrize("ending", ["closed pipe", "Ctrl-C"])
def test_being_cut_short_ends_quietly(ending, model_folder, tmp_path):
    if ending == "Ctrl-C" and os.name == "nt":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    (tmp_path / "long.txt").write_text("Em học ở cơ sở Thủ Đức.\n" * 50_000, "utf-8")
    command = [*COMMAND, "predict", tmp_path / "long.txt", "-m", model_folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"entities" in process.stdout.readline()
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
            assert process.wait() == 130
        process.stdout.close()
        assert process.stderr.read() == b""
        assert ending == "Ctrl-C" or process.wait() == 0


@pytest.mark.parametrize("name", [name for name in COMMANDS if "mask" not in name])
def test_each_option_is_a_keyword_of_the_function(name):
    known = {"quiet", "as_json", *signature(getattr(vnner, name)).parameters}
    for config in (vnner.ReadOptions, *((Architecture, Recipe) if name == "train" else ())):
        known.update(field.name for field in fields(config))
    assert set(signature(COMMANDS[name]).parameters) <= known
