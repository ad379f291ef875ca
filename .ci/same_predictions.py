"""Fails unless two outputs of `vnner predict` have the same entities, with nearly equal scores."""

import json
import sys
from pathlib import Path

TOLERANCE = 0.00015  # Scores are rounded to 0.0001, so the last digit may differ by one.

expected, found = (
    [
        entity
        for line in Path(name).read_bytes().splitlines()
        for entity in json.loads(line)["entities"]
    ]
    for name in sys.argv[1:]
)
assert expected, "there are no predictions to compare"
for one, other in zip(expected, found, strict=True):
    assert abs(one.pop("score") - other.pop("score")) < TOLERANCE and one == other, (one, other)
print(f"{len(expected):,} entities are the same.")
