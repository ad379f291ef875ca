"""Defines `vnner train`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import vnner
from vnner.cli.console import progress_bar
from vnner.cli.options import READING, THREADS, files_option, option, with_options

_learning = partial(option, rich_help_panel="Learning")
_network = partial(option, rich_help_panel="The network")


@with_options(
    reading=[*READING, "columns", "unlabelled"],
    dev=files_option("Picks the best epoch. By default a tenth of a large TRAIN."),
    raw=files_option("Unlabelled text of the same kind, for self-training."),
    teacher=option(str, "A Hugging Face encoder, fine-tuned to label --raw.", metavar="NAME"),
    preset=option(
        Literal["default", "best", "paper"],
        "`best` is more accurate, and far slower to train. `paper` is not pretrained.",
    ),
    flat=option(bool, "Learn only the outermost of nested entities.", "--flat"),
    init=option(str, "Fine-tune this model, such as `general`.", metavar="MODEL"),
    vectors=option(Path, "Word vectors in word2vec's text format.", metavar="FILE"),
    rules=files_option("A table of phrases and patterns to store with the model."),
    resume=option(bool, "Continue an interrupted run.", "--resume"),
    overwrite=option(bool, "Replace the model or interrupted run at MODEL.", "--overwrite"),
    licence=option(str, "A licence to record in the model.", metavar="NAME"),
    threads=THREADS,
    device=option(Literal["auto", "cpu", "cuda"], "By default a CUDA GPU if there is one."),
    seed=_learning(int, "The random seed. The model also depends on --threads."),
    epochs=_learning(int, "By default, fewer for more data."),
    batch_units=_learning(int, "The syllables in a batch."),
    learning_rate=_learning(float, "The peak learning rate."),
    dropout=_learning(float, "By default, less for more data."),
    noise=_learning(float, "The share of sentences that lose their case or accents."),
    swap=_learning(float, "The share of entities replaced by others of their type."),
    language_loss=_learning(float, "The weight of predicting the next word."),
    rehearsal=_learning(int, "Under --init, the rehearsed sentences in each batch."),
    max_words=_learning(int, "The most new words to embed."),
    unit=_network(Literal["syllable", "token"], "`token` takes the file's tokens as they are."),
    char_heights=_network(bool, "No character CNN.", "--no-char-cnn", convert=lambda _: ()),
    features=_network(bool, "No handcrafted features.", "--no-features", convert=lambda _: ()),
    decoder=_network(Literal["crf", "softmax"], "The top layer."),
    hidden_size=_network(int, "The LSTM's size in each direction."),
    word_size=_network(int, "The size of a word's embedding."),
    feature_size=_network(int, "A feature embedding's size."),
    char_size=_network(int, "A character embedding's size."),
    char_filters=_network(int, "The CNN's filters per height."),
)
def train(
    files: Annotated[list[str], Argument(metavar="TRAIN", help="Labelled files.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    **arguments: Any,
) -> None:
    """Train a tagger on labelled files.

    Example: vnner train train.conll --dev dev.conll -o model
    """
    with progress_bar("Training") as progress:
        vnner.train(files, output, progress=progress, **arguments)
