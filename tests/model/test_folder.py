import json
import shutil

import pytest

import vnner
from vnner.model.folder import FILES


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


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
    edit_config(copy, format=2, architecture="something new")
    with pytest.raises(vnner.ModelError, match="Upgrade"):
        vnner.load(copy)


def test_weights_of_another_shape_are_refused(copy):
    edit_config(copy, labels=["ONE"])
    with pytest.raises(vnner.ModelError, match="does not fit"):
        vnner.load(copy)


def test_no_folder(tmp_path):
    with pytest.raises(vnner.ModelError, match="no model here"):
        vnner.load(tmp_path / "typo")
