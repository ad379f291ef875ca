"""Runs underthesea with its own model, which takes raw text."""

from underthesea import ner

from benchmarks.contenders import Contender


def load(model: str) -> Contender:
    return Contender(tag_texts=lambda texts: map(ner, texts), tag_text=ner)
