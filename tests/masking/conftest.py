import pytest

import vnner

PHRASES = {
    "NAME": ["Nguyễn Văn An", "Lan", "Hoà"],
    "NUMBER": ["0900 111 222", "900333444"],
    "PLACE": ["Huế"],
}


@pytest.fixture(scope="session")
def listed(tmp_path_factory):
    """A tagger that finds a few phrases and nothing else, so that results can be spelled out."""
    rules = tmp_path_factory.mktemp("rules") / "rules.csv"
    rows = [f"{phrase},{label}" for label, phrases in PHRASES.items() for phrase in phrases]
    rules.write_text("\n".join(["phrase,type", *rows]), "utf-8")
    return vnner.load(rules=rules, types=list(PHRASES))


@pytest.fixture
def masked(listed, tmp_path):
    def run(name, content, **options):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        vnner.mask(file, listed, output := tmp_path / f"out-{name}", **options)
        return output.read_bytes().decode()

    return run
