"""`train --teacher`, with tiny encoders that the tests build."""

import json
import string

import numpy as np
import pytest
import torch

import vnner
from vnner import ModelError, UsageError
from vnner.training.encoder import Encoder

transformers = pytest.importorskip("transformers")

TINY = {"epochs": 4, "hidden_size": 16, "word_size": 16, "threads": 1, "teachers": 1}
SHAPE = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
SHAPE |= {"num_hidden_layers": 1, "max_position_embeddings": 40}


@pytest.fixture(scope="module")
def bert(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("encoders") / "tiny-bert"
    words = sorted({token for d in vnner.read(data / "train.conll") for token in d.tokens})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), **SHAPE)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def phobert(tmp_path_factory):
    """Its tokeniser is PhoBERT's, which gives no offsets. Here it cuts words into letters."""
    folder = tmp_path_factory.mktemp("encoders")
    pieces = [letter + end for letter in string.ascii_letters for end in ("", "@@")]
    (folder / "vocab.txt").write_text("".join(f"{piece} 1\n" for piece in pieces))
    (folder / "bpe.codes").write_text("")
    tokenizer = transformers.PhobertTokenizer(str(folder / "vocab.txt"), str(folder / "bpe.codes"))
    tokenizer.save_pretrained(folder / "tiny")
    torch.manual_seed(0)
    config = transformers.RobertaConfig(vocab_size=len(tokenizer), **SHAPE)
    transformers.RobertaModel(config).save_pretrained(folder / "tiny")
    return folder / "tiny"


def test_an_encoder_learns_each_word_of_long_sentences_without_offsets(phobert, tmp_path):
    words = ["Lan", "di", "Vinh", "roi", "x" * 100, "\u200b"]
    tags = list(np.random.default_rng(0).integers(len(words), size=(6, 70)))
    sentences = [[words[tag] for tag in sentence] for sentence in tags]
    encoder = Encoder(phobert, len(words), torch.device("cpu"))
    encoder.fine_tune(sentences, tags, learning_rate=0.01)
    encoder.save(tmp_path)
    scores = Encoder(tmp_path, len(words)).log_probabilities([sentences[0][::-1], [], ["di"]])
    assert [each.argmax(axis=1).tolist() for each in scores] == [tags[0][::-1].tolist(), [], [1]]


def test_the_model_is_an_ordinary_one_that_names_its_teacher(bert, data, tmp_path):
    files = {"files": data / "dev.conll", "raw": data / "train.conll"}
    shares = []
    taught = vnner.train(
        output=tmp_path / "a", teacher=bert, progress=shares.append, **files, **TINY
    )
    alone = vnner.train(output=tmp_path / "b", **files, **TINY)
    assert (taught.record["teacher"], alone.record["teacher"]) == ("tiny-bert", None)
    assert taught.model.weight_shapes() == alone.model.weight_shapes()
    assert taught.record["curve"][-1]["loss"] != alone.record["curve"][-1]["loss"]
    assert shares == sorted(shares)
    assert 0.99 < shares[-1] < 1


def test_resuming_keeps_a_finished_teacher(bert, data, tmp_path, caplog):
    settings = TINY | {"raw": data / "test.conll", "teacher": bert, "resume": True}
    whole = vnner.train(data / "dev.conll", tmp_path / "whole", **settings)
    caplog.set_level("INFO")
    caplog.clear()

    def interrupt_after(message):
        def progress(done):
            if message in caplog.text:
                raise KeyboardInterrupt

        return progress

    for message in ("is labelling", "Epoch 5/8"):
        with pytest.raises(KeyboardInterrupt):
            progress = interrupt_after(message)
            vnner.train(data / "dev.conll", tmp_path / "broken", progress=progress, **settings)
    with pytest.raises(ModelError, match="--teacher"):
        vnner.train(data / "dev.conll", tmp_path / "broken", **settings | {"teacher": None})
    resumed = vnner.train(data / "dev.conll", tmp_path / "broken", **settings)
    assert (caplog.text.count("Fine-tuning"), caplog.text.count("is labelling")) == (1, 2)
    np.testing.assert_equal(resumed.model.weights, whole.model.weights)


def test_nested_entities_are_learned_with_a_teacher(bert, tmp_path):
    places = ["Huế", "Vinh", "Cần Thơ", "Hà Nam"]
    lines = (
        f'{who} học ở <ENAMEX TYPE="ORG">Đại học <ENAMEX TYPE="LOC">{place}</ENAMEX></ENAMEX> rồi\n'
        for who in ("em", "anh", "chị", "tôi")
        for place in places
    )
    (tmp_path / "train.muc").write_text("".join(lines), "utf-8")
    (tmp_path / "raw.txt").write_text("".join(f"nó học ở Đại học {p}\n" for p in places), "utf-8")
    settings = TINY | {"raw": tmp_path / "raw.txt", "teacher": bert, "epochs": 30}
    tagger = vnner.train(tmp_path / "train.muc", tmp_path / "model", **settings)
    assert [e.text for e in tagger("nó học ở Đại học Huế").entities] == ["Đại học Huế", "Huế"]


def test_remote_code_is_never_run(bert, data, tmp_path):
    folder = tmp_path / "custom"
    transformers.AutoTokenizer.from_pretrained(bert).save_pretrained(folder)
    classes = {"AutoConfig": "own.Config", "AutoModelForTokenClassification": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match=r"custom.*no code of its own"):
        vnner.train(data / "dev.conll", tmp_path / "m", raw=data / "test.conll", teacher=folder)
    assert [path.name for path in tmp_path.iterdir()] == ["custom"]


def test_an_encoder_without_its_tokeniser_is_refused(bert, tmp_path):
    transformers.AutoModel.from_pretrained(bert).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="no tokeniser"):
        Encoder(tmp_path, 5)


def test_a_teacher_needs_raw_text(bert, data, tmp_path):
    with pytest.raises(UsageError, match="--raw"):
        vnner.train(data / "dev.conll", tmp_path / "model", teacher=bert)
