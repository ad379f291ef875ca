import csv
from itertools import count

import pytest


@pytest.fixture(scope="session")
def rules_file(tmp_path_factory):
    """Writes a rules file from (phrase, type) pairs, with patterns between slashes."""
    folder, numbers = tmp_path_factory.mktemp("rules"), count()

    def write(*rules):
        path = folder / f"{next(numbers)}.csv"
        rows = [("", r[1:-1], t) if r[0] == r[-1] == "/" else (r, "", t) for r, t in rules]
        with path.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("phrase", "pattern", "type"), *rows])
        return path

    return write


@pytest.fixture(scope="session")
def general():
    import vnner

    return vnner.load(threads=1)
