import json
import re

import pytest

_MARKUP = re.compile(r"\[([^|\]]*)\|([^|\]]*)(?:\|([\d.]+))?\]")


def _record(line):
    text, entities, position = "", [], 0
    for found in _MARKUP.finditer(line):
        text += line[position : found.start()]
        entity = {"start": len(text), "end": len(text) + len(found[1]), "label": found[2]}
        entities.append(entity | ({"score": float(found[3])} if found[3] else {}))
        text += found[1]
        position = found.end()
    return {"text": text + line[position:], "entities": entities}


@pytest.fixture
def jsonl(tmp_path):
    """Writes records, each a dict or a line such as "Lan ở [Huế|LOC]" or "[Huế|LOC|0.9]"."""

    def write(name, *lines):
        records = [_record(line) if isinstance(line, str) else line for line in lines]
        path = tmp_path / f"{name}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture
def conll(tmp_path):
    """Writes sentences such as "Lan/O ở/O Huế/B-LOC" as columns."""

    def write(name, *sentences):
        path = tmp_path / f"{name}.conll"
        blocks = [sentence.replace(" ", "\n").replace("/", " ") for sentence in sentences]
        path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
        return path

    return write
