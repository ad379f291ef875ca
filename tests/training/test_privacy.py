"""What a model's folder gives away of the data that it was trained on."""

import json
import unicodedata

import numpy as np
import pytest

import vnner
from vnner.model.keys import keys_of, rows_of
from vnner.model.vocabulary import Words, key_words

QUICK = {"epochs": 2, "threads": 1}
SECRETS = ["Giàng", "Mỷ", "HoaSua"]


def write(path, *texts):
    records = (json.dumps({"text": text, "label": [[0, 3, "X"]]}) for text in texts)
    path.write_text("\n".join(records))
    return path


def word_rows(model, words):
    return model.vocabulary.encode(key_words(Words(words), model.architecture)).rows[:, 0]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_no_word_is_spelled_and_rare_ones_get_no_row(preset, tmp_path):
    secret = "Chị Giàng Thị Mỷ, mật khẩu HoaSua. Zeppelin! Nhắc lại: HoaSua. Giàng Thị Mỷ."
    others = ["Anh Zeppelin", "Ông ZEPPELIN", "Ông HoaSua"]
    file = write(tmp_path / "records.jsonl", secret, secret, secret, *others)
    model = vnner.train(file, tmp_path / "model", preset=preset, **QUICK).model

    for part in (tmp_path / "model").iterdir():
        content = part.read_bytes().lower()
        for word in ("giàng", "giang", "hoasua", "zeppelin", "khẩu"):
            for form in ("NFC", "NFD"):
                assert unicodedata.normalize(form, word).encode() not in content
    assert word_rows(model, [*SECRETS, "Zeppelin"]).tolist() == [0, 0, 0, 1]
    for keys in model.vocabulary.tables.values():
        assert keys.tolist() == sorted(keys.tolist())


def test_copies_of_two_sentences_do_not_make_their_word_common(tmp_path):
    sentences = ["Anh Zeppelin đã về.", "Chị Zeppelin ở lại."]
    file = write(tmp_path / "records.jsonl", *sentences, sentences[0] + " ", sentences[1].upper())
    raw = [unicodedata.normalize("NFD", f"Chào cô. {text}") for text in sentences]
    (tmp_path / "raw.txt").write_text("\n".join([*raw, "cô ơi", "nhờ cô"]), "utf-8")
    model = vnner.train(file, tmp_path / "model", raw=tmp_path / "raw.txt", **QUICK).model
    assert (word_rows(model, ["Zeppelin", "cô"]) > 0).tolist() == [False, True]


def test_a_rare_word_leaves_no_mark_on_a_row_that_the_parent_had(tmp_path):
    common = [f"{title} Zeppelin" for title in ("Anh", "Ông", "Chị")]
    parent = write(tmp_path / "parent.jsonl", *(f"{text} Giàng Tẩn" for text in common))
    child = write(tmp_path / "child.jsonl", *common, "Chị Giàng")
    before = vnner.train(parent, tmp_path / "parent", **QUICK).model
    after = vnner.train(child, tmp_path / "child", init=tmp_path / "parent", **QUICK).model

    old, new = (
        model.weights["0.embeddings.word.weight"][word_rows(model, ["Giàng", "Tẩn", "Zeppelin"])]
        for model in (before, after)
    )
    decay = new[1].sum() / old[1].sum()  # all that happens to the word that is absent
    np.testing.assert_allclose(new[0], decay * old[0], atol=1e-7)
    assert not np.allclose(new[2], decay * old[2], atol=1e-4)


def test_a_vector_file_adds_no_row_for_a_rare_word(tmp_path):
    file = write(tmp_path / "records.jsonl", "Anh Zeppelin", "Ông Zeppelin", "Chị Zeppelin HoaSua")
    (tmp_path / "words.vec").write_text("xa 1 2\nhoasua 3 1\nzeppelin 2 2\n")
    settings = QUICK | {"vectors": tmp_path / "words.vec", "max_words": 1}
    table = vnner.train(file, tmp_path / "model", **settings).model.vocabulary.tables["word"]
    assert (rows_of(keys_of(["xa", "hoasua", "zeppelin"]), table) > 0).tolist() == [
        True,
        False,
        True,
    ]
