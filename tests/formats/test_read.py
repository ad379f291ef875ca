import pytest

import vnner


def test_a_role_may_be_given_by_name(tmp_path):
    (path := tmp_path / "a.conll").write_text("Huế B-LOC B-ORG\n", "utf-8")
    labels = [next(vnner.read(path, role)).entities[0].label for role in ("gold", "predicted")]
    assert labels == ["LOC", "ORG"]
    with pytest.raises(vnner.UsageError, match="gold, predicted"):
        vnner.read(path, "pred")
