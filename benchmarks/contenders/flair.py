"""Flair's BiLSTM-CRF over word and character embeddings, for the speed of training only."""

import time
from pathlib import Path

from flair.data import Corpus, Dictionary
from flair.datasets import ColumnDataset
from flair.embeddings import CharacterEmbeddings, OneHotEmbeddings, StackedEmbeddings
from flair.models import SequenceTagger
from flair.trainers import ModelTrainer


def train(model: str, file: str, hidden_size: str) -> float:
    """The seconds of one epoch, with no evaluation and nothing saved."""
    sentences = ColumnDataset(file, {0: "text", 1: "ner"})
    corpus = Corpus(sentences, sample_missing_splits=False)
    characters = Dictionary()
    for character in sorted(set(Path(file).read_text("utf-8"))):
        characters.add_item(character)
    words = OneHotEmbeddings.from_corpus(corpus, min_freq=1, embedding_length=96)
    embeddings = StackedEmbeddings([words, CharacterEmbeddings(characters)])
    labels = corpus.make_label_dictionary("ner")
    tagger = SequenceTagger(embeddings, labels, "ner", hidden_size=int(hidden_size))
    start = time.perf_counter()
    ModelTrainer(tagger, corpus).train(model, max_epochs=1, save_final_model=False)
    return time.perf_counter() - start
