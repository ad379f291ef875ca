"""Defines `vnner train`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from vnner.cli.console import Quiet, progress_bar
from vnner.cli.options import Threads, reading
from vnner.formats import ReadOptions


def _network(*flags: str, help: str, **more: Any) -> Any:
    return Option(*flags, help=help, rich_help_panel="The network", **more)


def _learning(*flags: str, help: str, **more: Any) -> Any:
    return Option(*flags, help=help, rich_help_panel="Learning", **more)


@reading("columns", "unlabelled")
def train(
    files: Annotated[list[str], Argument(metavar="TRAIN", help="Labelled files.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The model folder to write.")
    ],
    dev: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Picks the best epoch.", show_default="a tenth of a large TRAIN"
        ),
    ] = None,
    raw: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Unlabelled text of the same kind, for self-training."),
    ] = None,
    teacher: Annotated[
        str | None,
        Option(metavar="NAME", help="A Hugging Face encoder, fine-tuned to label the --raw text."),
    ] = None,
    preset: Annotated[
        Literal["default", "best", "paper"],
        Option(help="`best` is more accurate, and far slower to train. `paper` is not pretrained."),
    ] = "default",
    flat: Annotated[
        bool, Option("--flat", help="Learn only the outermost of nested entities.")
    ] = False,
    init: Annotated[
        str | None, Option(metavar="MODEL", help="Fine-tune this model, such as `general`.")
    ] = None,
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help="Word vectors in word2vec's text format.")
    ] = None,
    rules: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A table of phrases and patterns to store with the model."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the model or interrupted run at MODEL.")
    ] = False,
    licence: Annotated[
        str | None, Option(metavar="NAME", help="A licence to record in the model.")
    ] = None,
    threads: Threads = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Option(help="`auto` takes a CUDA GPU if there is one.")
    ] = "auto",
    quiet: Quiet = False,
    seed: Annotated[
        int | None, _learning(help="The random seed. The model also depends on --threads.")
    ] = None,
    epochs: Annotated[int | None, _learning(help="By default, fewer for more data.")] = None,
    batch_units: Annotated[int | None, _learning(help="The syllables in a batch.")] = None,
    learning_rate: Annotated[float | None, _learning(help="The peak learning rate.")] = None,
    dropout: Annotated[float | None, _learning(help="By default, less for more data.")] = None,
    noise: Annotated[
        float | None, _learning(help="The share of sentences that lose their case or accents.")
    ] = None,
    swap: Annotated[
        float | None, _learning(help="The share of entities replaced by others of their type.")
    ] = None,
    language_loss: Annotated[
        float | None, _learning(help="The weight of predicting the next word.")
    ] = None,
    rehearsal: Annotated[
        int | None, _learning(help="Under --init, the rehearsed sentences in each batch.")
    ] = None,
    max_words: Annotated[int | None, _learning(help="The most new words to embed.")] = None,
    unit: Annotated[
        Literal["syllable", "token"] | None,
        _network(help="`token` takes the file's tokens, and does not split them."),
    ] = None,
    no_char_cnn: Annotated[bool, _network("--no-char-cnn", help="No character CNN.")] = False,
    no_features: Annotated[
        bool, _network("--no-features", help="No handcrafted features.")
    ] = False,
    decoder: Annotated[Literal["crf", "softmax"] | None, _network(help="The top layer.")] = None,
    hidden_size: Annotated[int | None, _network(help="The LSTM's size in each direction.")] = None,
    word_size: Annotated[int | None, _network(help="The size of a word's embedding.")] = None,
    feature_size: Annotated[int | None, _network(help="A feature embedding's size.")] = None,
    char_size: Annotated[int | None, _network(help="A character embedding's size.")] = None,
    char_filters: Annotated[int | None, _network(help="The CNN's filters per height.")] = None,
    *,
    options: ReadOptions,
) -> None:
    """Train a tagger on labelled files.

    Example: vnner train train.conll --dev dev.conll -o model
    """
    from vnner.api.train import train

    with progress_bar("Training") as progress:
        train(
            files,
            output,
            dev=dev,
            raw=raw,
            teacher=teacher,
            preset=preset,
            flat=flat,
            init=init,
            vectors=vectors,
            rules=rules or (),
            resume=resume,
            overwrite=overwrite,
            licence=licence,
            threads=threads,
            device=device,
            options=options,
            progress=progress,
            seed=seed,
            epochs=epochs,
            batch_units=batch_units,
            learning_rate=learning_rate,
            dropout=dropout,
            noise=noise,
            swap=swap,
            language_loss=language_loss,
            rehearsal=rehearsal,
            max_words=max_words,
            unit=unit,
            char_heights=() if no_char_cnn else None,
            features=() if no_features else None,
            decoder=decoder,
            hidden_size=hidden_size,
            word_size=word_size,
            feature_size=feature_size,
            char_size=char_size,
            char_filters=char_filters,
        )
