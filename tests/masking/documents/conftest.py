import pytest

import vnner


@pytest.fixture
def lines(tmp_path):
    """Gives the texts of the records that `predict` would tag in a file."""

    def read(name, content, **options):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [each.text for each in vnner.read(file, "input", vnner.ReadOptions(**options))]

    return read


@pytest.fixture
def masked_bytes(listed, tmp_path):
    def run(name, content, output=None, **options):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        vnner.mask(file, listed, output := tmp_path / (output or f"out-{name}"), **options)
        return output.read_bytes()

    return run
