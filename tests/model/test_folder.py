import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import vnner
from vnner.model.folder import FILES, FORMAT_VERSION

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def copy(tmp_path):
    """Of a model that has every kind of file."""
    return shutil.copytree(RELEASED / "format-2/model", tmp_path / "model")


@pytest.fixture
def format_1(tmp_path):
    return shutil.copytree(RELEASED / "format-1/model", tmp_path / "old")


def edit_config(folder, **changes):
    config = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(config | changes))


@pytest.mark.parametrize("name", FILES)
def test_a_cut_off_or_missing_file_is_named(copy, name):
    content = (copy / name).read_bytes()
    (copy / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(vnner.ModelError, match=f"{name}.*damaged"):
        vnner.load(copy)
    (copy / name).unlink()
    with pytest.raises(vnner.ModelError, match=f"{name}.*missing"):
        vnner.load(copy)


def test_a_later_format_asks_for_an_upgrade(copy):
    edit_config(copy, format=FORMAT_VERSION + 1, architecture="something new")
    with pytest.raises(vnner.ModelError, match="Upgrade"):
        vnner.load(copy)


def test_weights_of_another_shape_are_refused(format_1):
    edit_config(format_1, labels=["ONE"])
    with pytest.raises(vnner.ModelError, match="does not fit"):
        vnner.load(format_1)


@pytest.mark.parametrize("name", FILES[:-1])
def test_one_changed_byte_is_noticed(copy, name):
    content = bytearray((copy / name).read_bytes())
    content[content.rindex(b"1")] = ord("2")
    (copy / name).write_bytes(content)
    with pytest.raises(vnner.ModelError, match=f"{name}.*damaged"):
        vnner.load(copy)


def test_windows_line_ends_harm_nothing(copy):
    record = vnner.load(copy).record
    for file in copy.glob("*.json"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert vnner.load(copy).record == record


@pytest.mark.parametrize("folder", ["copy", "format_1"])
@pytest.mark.parametrize("damage", ["zeros", "nan", "float16", "int8"])
def test_spoiled_weights_are_refused(folder, damage, request):
    file = request.getfixturevalue(folder) / "weights.safetensors"
    content, weights = file.read_bytes(), safetensors.numpy.load_file(file)
    if damage == "zeros":
        file.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    elif damage == "nan":
        weights["0.output.bias"][0] = np.nan
        safetensors.numpy.save_file(weights, file)
    else:
        safetensors.numpy.save_file({k: v.astype(damage) for k, v in weights.items()}, file)
    with pytest.raises(vnner.ModelError, match=r"weights\.safetensors.*damaged"):
        vnner.load(file.parent)


def test_a_format_1_model_can_be_fine_tuned_and_replaced(format_1, data):
    before = vnner.load(format_1)
    settings = {"epochs": 1, "learning_rate": 1e-9, "overwrite": True, "threads": 1}
    vnner.train(data / "train.conll", format_1, init=format_1, **settings)
    assert json.loads((format_1 / "model.json").read_text())["format"] == FORMAT_VERSION
    sentences = [document.tokens for document in vnner.read(data / "dev.conll")]
    assert vnner.load(format_1).tag_tokens(sentences) == before.tag_tokens(sentences)


def test_no_folder(tmp_path):
    with pytest.raises(vnner.ModelError, match="no model here"):
        vnner.load(tmp_path / "typo")
