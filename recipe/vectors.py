"""Word vectors from Wikipedia, which tell the student about words that no label reaches."""

import sys
from functools import cache
from pathlib import Path

import typer
from gensim.models import Word2Vec

from recipe.records import load
from vnner.model import features
from vnner.text.normal import spelling
from vnner.text.units import units


@cache
def _word(unit: str) -> str:
    return sys.intern(features.word(spelling(unit)))


def main(sentences: Path, output: Path) -> None:
    words = [list(map(_word, units(record["text"]))) for record in load(sentences)]
    # A narrow window groups words by their role: surnames with surnames, towns with towns.
    model = Word2Vec(words, vector_size=64, window=2, min_count=5, sg=True, epochs=4, workers=1)
    model.wv.save_word2vec_format(str(output))


if __name__ == "__main__":
    typer.run(main)
