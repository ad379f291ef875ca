"""Draws the sentences that `train --init` rehearses from the project's own written text."""

import random

from recipe.records import HERE, load
from vnner.training.rehearsal import SENTENCES

# The records of `all-types` have the rarer types, such as PHONE and ID.
_COUNTS = {"train-*.jsonl": 1000, "all-types/*.jsonl": 1000}
_MAX_CHARACTERS = 200


def main() -> None:
    lines = []
    for pattern, count in _COUNTS.items():
        texts = {record["text"] for record in load(*sorted((HERE / "written").glob(pattern)))}
        short = sorted(
            text for text in texts if len(text) <= _MAX_CHARACTERS and text.isprintable()
        )
        lines += random.Random(0).sample(short, count)
    SENTENCES.write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
