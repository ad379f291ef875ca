"""Stands in for a person at doccano: gives picked questions their labels from train.conll.

Usage: python data/correct.py PICKED.jsonl LABELLED.jsonl
"""

import json
import sys
from pathlib import Path

import vnner

picked, labelled = map(Path, sys.argv[1:])
answers = {each.text: each.entities for each in vnner.read(Path(__file__).with_name("train.conll"))}
labelled.parent.mkdir(exist_ok=True)
with labelled.open("w", encoding="utf-8") as out:
    for record in map(json.loads, picked.read_text("utf-8").splitlines()):
        record["label"] = [entity.identity for entity in answers[record["text"]]]
        print(json.dumps(record, ensure_ascii=False), file=out)
