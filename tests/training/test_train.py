import hashlib
import logging
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch

import vnner
from vnner import DataError, ModelError, ReadOptions, Tagger, UsageError
from vnner.model.calibration import Calibration
from vnner.model.keys import keys_of, rows_of
from vnner.training import trainer
from vnner.training.network import BiLstmCrf

TINY = {"epochs": 2, "hidden_size": 16, "word_size": 16, "threads": 1}
SHARDED = TINY | {"threads": 2, "batch_units": 800}  # enough for two threads


@pytest.fixture
def sample(data):
    return data / "dev.conll"


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def interrupt_at(share):
    def progress(done):
        if done > share:
            raise KeyboardInterrupt

    return progress


def test_it_learns_and_keeps_the_best_epoch(tagger, data):
    best = max(point["dev_f1"] for point in tagger.record["curve"])
    assert best > 0.5
    assert vnner.evaluate(data / "dev.conll", tagger).micro.f1 == pytest.approx(best)


def test_the_record_names_the_data(tagger, data):
    digest = hashlib.sha256((data / "train.conll").read_bytes()).hexdigest()
    assert tagger.record["data"]["train"]["files"] == [{"name": "train.conll", "sha256": digest}]
    assert tagger.record["settings"]["hidden_size"] == 32


def test_the_seed_fixes_the_model(sample, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        vnner.train(sample, tmp_path / name, seed=seed, **SHARDED)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_threads_share_out_the_same_steps(preset, sample, tmp_path):
    one, two = (
        vnner.train(
            sample, tmp_path / str(n), preset=preset, dropout=0, **SHARDED | {"threads": n}
        ).record["curve"]
        for n in (1, 2)
    )
    assert one[1]["loss"] < 0.9 * one[0]["loss"]
    assert two[1]["loss"] == pytest.approx(one[1]["loss"], rel=1e-3)


def test_the_plain_network_of_a_gpu_takes_the_same_steps(tmp_path, monkeypatch):
    inner = '<ENAMEX TYPE="ORG">Đại học <ENAMEX TYPE="LOC">Huế</ENAMEX></ENAMEX>'
    (file := tmp_path / "nested.muc").write_text(f"Lan học ở {inner}\ntrời mưa to\n" * 9, "utf-8")
    settings = TINY | {"batch_units": 6}  # Some batches then have no entity.
    fast = vnner.train(file, tmp_path / "fast", **settings).record["curve"]
    monkeypatch.setattr(trainer, "BiLstmCrf", lambda *given: BiLstmCrf(*given[:-1], fast=False))
    plain = vnner.train(file, tmp_path / "plain", **settings).record["curve"]
    assert plain[1]["loss"] < 0.5 * plain[0]["loss"]
    assert plain[1]["loss"] == pytest.approx(fast[1]["loss"], rel=0.05)
    assert weights(tmp_path / "plain") != weights(tmp_path / "fast")


@pytest.mark.parametrize(("room", "name"), [(10**4, r"model\.checkpoint"), (5 * 10**6, "model")])
def test_a_full_disk_names_what_could_not_be_written(room, name, sample, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(done):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))

    try:
        with pytest.raises(DataError, match=f"{name}: this cannot be written"):
            vnner.train(sample, tmp_path / "model", progress=fill_the_disk, **TINY)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not (tmp_path / "model").exists()
    assert vnner.train(sample, tmp_path / "model", resume=True, **TINY).labels


def test_the_callers_torch_is_left_alone(sample, tmp_path):
    before = torch.get_num_threads(), torch.get_rng_state().tolist()
    vnner.train(sample, tmp_path / "model", **TINY)
    assert (torch.get_num_threads(), torch.get_rng_state().tolist()) == before


def test_without_dev_a_share_of_much_data_is_held_out(tmp_path):
    rows = (f"{number} B-X\n" + "và O\nHuế B-Y\n" * 9 for number in range(400))
    (tmp_path / "much.conll").write_text("\n".join(rows), "utf-8")
    record = vnner.train(tmp_path / "much.conll", tmp_path / "model", **TINY).record
    assert (record["data"]["held_out"], record["units"]) == (40, 360 * 19)
    assert record["curve"][-1]["dev_f1"] is not None


def test_little_data_is_all_trained_on_and_its_scores_are_usable(sample, data, tmp_path, caplog):
    with caplog.at_level(logging.INFO):
        tagger = vnner.train(sample, tmp_path / "model", threads=1)
    assert "Training on 60 sentences" in caplog.text
    assert "dev F1" not in caplog.text
    result = vnner.evaluate(data / "train.conll", tagger)
    assert result.micro.f1 > 0.5
    raw = vnner.evaluate(
        data / "train.conll", Tagger(replace(tagger.model, calibration=Calibration()))
    )
    assert result.calibration_error < 0.6 * raw.calibration_error


def test_base_gives_a_head_start_over_the_papers_model(sample, data, tmp_path):
    default, paper = (
        vnner.train(sample, tmp_path / preset, preset=preset, epochs=15, threads=1)
        for preset in ("default", "paper")
    )
    scores = [vnner.evaluate(data / "train.conll", tagger).micro.f1 for tagger in (default, paper)]
    assert scores[0] - 0.1 > scores[1] > 0.2
    parts = ["word", "capitals", "number", "special", "cnn0", "cnn1", "cnn2"]
    assert list(paper.model.vocabulary.input_sizes) == parts
    assert (paper.record["base"], default.record["base"]["licence"]) == (None, "MIT")
    assert default.record["licence"] is None
    assert sum(file.stat().st_size for file in (tmp_path / "default").iterdir()) < 25e6


def test_best_is_one_network_that_teachers_taught(sample, tmp_path):
    settings = TINY | {"preset": "best", "dev": sample, "epochs": 12, "teachers": 2}
    tagger = vnner.train(sample, tmp_path / "whole", **settings)
    assert tagger.model.architecture.members == 1
    assert len(tagger.record["curve"]) == 24
    assert tagger.record["best_epoch"] > 12
    assert vnner.evaluate(sample, tmp_path / "whole").micro.f1 > 0.5

    for share in (0.3, 0.8):  # while the teachers learn, and while they teach
        with pytest.raises(KeyboardInterrupt):
            vnner.train(
                sample, tmp_path / "broken", resume=True, progress=interrupt_at(share), **settings
            )
    vnner.train(sample, tmp_path / "broken", resume=True, **settings)
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_raw_text_is_learned_from_without_its_labels(sample, data, tmp_path):
    texts = "\n".join(document.text for document in vnner.read(data / "train.conll"))
    (tmp_path / "raw.txt").write_text(texts, "utf-8")
    lines = (data / "train.conll").read_text("utf-8").splitlines()
    scrambled = (f"{line.split()[0]} B-JUNK" if line else "" for line in lines)
    (tmp_path / "junk.conll").write_text("\n".join(scrambled), "utf-8")

    plain = vnner.train(sample, tmp_path / "plain", **TINY)
    text = vnner.train(sample, tmp_path / "text", raw=[tmp_path / "raw.txt", sample], **TINY)
    for name, raw in {"a": data / "train.conll", "b": tmp_path / "junk.conll"}.items():
        vnner.train(sample, tmp_path / name, raw=raw, **TINY)

    assert text.record["data"]["raw"]["records"] == len(set(texts.splitlines()))
    assert text.model.vocabulary.size("word") > 2 * plain.model.vocabulary.size("word")
    assert weights(tmp_path / "a") == weights(tmp_path / "b")
    with pytest.raises(DataError, match="labelled already"):
        vnner.train(sample, tmp_path / "none", raw=sample, **TINY)


def test_the_text_field_may_be_for_the_raw_text_alone(sample, tmp_path):
    (tmp_path / "raw.csv").write_text("id,body\n1,Lan ở Huế\n2,Minh ở Vinh\n", "utf-8")
    settings = TINY | {"raw": tmp_path / "raw.csv", "options": ReadOptions(text_field="body")}
    record = vnner.train(sample, tmp_path / "model", **settings).record
    assert (record["data"]["train"]["records"], record["data"]["raw"]["records"]) == (60, 2)
    with pytest.raises(UsageError, match="--text-field has no use"):
        vnner.train(sample, tmp_path / "other", **settings | {"raw": sample.with_stem("test")})


def test_max_words_caps_words_alone(sample, tmp_path):
    few, all_ = (
        vnner.train(sample, tmp_path / str(most), preset="paper", max_words=most, **TINY)
        for most in (3, 1000)
    )
    sizes = [{n: len(k) for n, k in t.model.vocabulary.tables.items()} for t in (few, all_)]
    assert sizes[0] == sizes[1] | {"word": 3} != sizes[1]


@pytest.mark.parametrize("words", ["train -o out", "label --no-browser -o out", "check --suspects"])
def test_without_torch_one_error_names_what_to_install(words, sample, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from vnner.cli import main; main()"
    command = [sys.executable, "-c", program, *words.split(), sample]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "pip install torch" in done.stderr


def test_one_sentence_is_enough(tmp_path):
    (tmp_path / "one.conll").write_text("Lan B-PER\nở O\nHuế B-LOC\n", "utf-8")
    tagger = vnner.train(tmp_path / "one.conll", tmp_path / "model", threads=1)
    assert tagger.tag_tokens([["Lan", "ở", "Huế"]]) == [["B-PER", "O", "B-LOC"]]


@pytest.mark.parametrize(
    "settings",
    [
        {"decoder": "softmax"},
        {"char_heights": ()},
        {"features": ()},
        {"unit": "token"},
        {"members": 2},
        {"preset": "paper"},
    ],
    ids=str,
)
def test_each_variant_learns(settings, sample, tmp_path):
    settings = TINY | {"epochs": 25, "learning_rate": 0.03, "dropout": 0.0} | settings
    vnner.train(sample, tmp_path / "model", dev=sample, **settings)
    assert vnner.evaluate(sample, tmp_path / "model").micro.f1 > 0.6


def test_an_extra_column_is_used_and_then_needed(tmp_path):
    rows = ["nó P O\nđi V O\n", "nó N B-X\nđi V O\n"]
    file = tmp_path / "pos.conll"
    file.write_text("\n".join(rows * 40), "utf-8")
    options = ReadOptions(columns=("2",))
    tagger = vnner.train(file, tmp_path / "model", options=options, **TINY | {"epochs": 30})
    assert vnner.evaluate(file, tagger).micro.f1 == 1
    with pytest.raises(DataError, match="extra column 2"):
        tagger("nó đi")
    (tmp_path / "plain.txt").write_text("nó đi học rồi\nhôm nay nó không đi đâu cả\n", "utf-8")
    with pytest.raises(DataError, match="column 2 is needed"):
        vnner.predict(tmp_path / "plain.txt", tagger, tmp_path / "out.jsonl")


def test_nothing_is_overwritten_unasked(sample, tmp_path):
    folder = tmp_path / "model"
    vnner.train(sample, folder, **TINY)
    first = weights(folder)
    with pytest.raises(ModelError, match="--overwrite"):
        vnner.train(sample, folder, seed=1, **TINY)
    assert weights(folder) == first
    vnner.train(sample, folder, seed=1, overwrite=True, **TINY)
    assert weights(folder) != first

    (folder / "notes.txt").write_text("mine")
    for output in (folder, folder / "notes.txt"):
        with pytest.raises(ModelError, match=r"notes\.txt"):
            vnner.train(sample, output, overwrite=True, **TINY)
    assert (folder / "notes.txt").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_users_file_with_the_name_of_a_models_is_safe(sample, tmp_path):
    vnner.convert(sample, "doccano", mine := tmp_path / "training.json")
    for output in (tmp_path, mine):
        with pytest.raises(ModelError, match="not part of a model"):
            vnner.train(mine, output, overwrite=True, **TINY)


def test_half_an_emoji_can_be_trained_on(tmp_path):
    (tmp_path / "cut.jsonl").write_text(r'{"text": "Lan \ud83d", "label": [[0, 3, "PER"]]}')
    vnner.train(tmp_path / "cut.jsonl", tmp_path / "model", **TINY)
    assert vnner.load(tmp_path / "model").labels == ("PER",)


def test_init_hands_on_members_and_licence(sample, tmp_path):
    vnner.train(sample, tmp_path / "parent", members=2, licence="CC0-1.0", **TINY)
    child = vnner.train(sample, tmp_path / "child", init=tmp_path / "parent", **TINY)
    assert (child.model.architecture.members, child.record["licence"]) == (2, "CC0-1.0")


@pytest.mark.parametrize(
    "settings",
    [
        {"epochs": 0},
        {"hidden_size": 0},
        {"dropout": 1.0},
        {"noise": 2.0},
        {"unit": "word"},
        {"epoch": 3},
        {"features": ("number", "number")},
    ],
    ids=str,
)
def test_bad_settings_are_refused(settings, sample, tmp_path):
    with pytest.raises(UsageError, match=next(iter(settings))):
        vnner.train(sample, tmp_path / "model", **settings)


def test_data_without_entities_is_refused(tmp_path):
    (tmp_path / "plain.conll").write_text("trời O\nmưa O\n", "utf-8")
    with pytest.raises(DataError, match=r"plain\.conll"):
        vnner.train(tmp_path / "plain.conll", tmp_path / "model")


def test_resuming_after_a_kill_gives_the_unbroken_model(sample, tmp_path):
    flags = ["--epochs=25", "--hidden-size=16", "--word-size=16", "--threads=1"]
    command = [sys.executable, "-m", "vnner", "train", sample, "-o", tmp_path / "broken", *flags]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (tmp_path / "broken.checkpoint").exists():
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "broken").exists()

    resumed = subprocess.run([*command, "--resume"], capture_output=True, text=True, check=True)
    vnner.train(sample, tmp_path / "whole", **TINY | {"epochs": 25})

    assert "Resuming after epoch" in resumed.stderr
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert not (tmp_path / "broken.checkpoint").exists()


def test_an_interrupted_run_resumes_only_as_it_was(sample, data, tmp_path):
    folder = tmp_path / "model"
    with pytest.raises(KeyboardInterrupt):
        vnner.train(sample, folder, progress=interrupt_at(0.6), **TINY)
    with pytest.raises(ModelError, match="--resume"):
        vnner.train(sample, folder, **TINY)
    with pytest.raises(ModelError, match="the training data"):
        vnner.train(data / "test.conll", folder, resume=True, **TINY)
    with pytest.raises(ModelError, match="seed"):
        vnner.train(sample, folder, resume=True, seed=5, **TINY)
    assert len(vnner.train(sample, folder, resume=True, **TINY).record["curve"]) == 2


def test_a_diverging_run_stops_with_a_message(sample, tmp_path):
    with pytest.raises(ModelError, match=r"NaN.*Nothing was saved"):
        vnner.train(sample, tmp_path / "model", learning_rate=1e6, **TINY)
    assert not list(tmp_path.iterdir())


def test_a_run_that_diverges_later_keeps_its_best_epoch(sample, tmp_path):
    # The long warm-up keeps the first epochs' steps small.
    with pytest.raises(ModelError, match=r"NaN.*is saved"):
        vnner.train(
            sample, tmp_path / "model", learning_rate=1e3, **TINY | {"epochs": 2000, "top_rate": 1}
        )
    assert all(np.isfinite(w).all() for w in vnner.load(tmp_path / "model").model.weights.values())


def test_init_keeps_what_was_learned_and_adds_words_and_types(model_folder, tagger, data, tmp_path):
    rows = (f"{word} O\nZeppelin B-CRAFT\n" for word in ("tàu", "chiếc", "con"))
    (tmp_path / "new.conll").write_text("\n".join(rows), "utf-8")
    files = [tmp_path / "new.conll", data / "dev.conll"]
    child = vnner.train(files, tmp_path / "child", init=model_folder, epochs=1, learning_rate=1e-9)
    assert set(child.labels) == {*tagger.labels, "CRAFT"}
    assert keys_of(["zeppelin"])[0] in child.model.vocabulary.tables["word"]
    assert child.record["init"]["sha256"] == hashlib.sha256(weights(model_folder)).hexdigest()
    assert vnner.evaluate(data / "train.conll", child).micro.f1 > 0.6
    with pytest.raises(UsageError, match="hidden_size"):
        vnner.train(files, tmp_path / "other", init=model_folder, hidden_size=8)
    with pytest.raises(UsageError, match="paper"):
        vnner.train(files, tmp_path / "other", init=model_folder, preset="paper")


def test_without_rehearsal_init_has_just_the_types_of_its_data_and_says_so(tmp_path, caplog):
    (tmp_path / "new.conll").write_text("Lan B-PER\nuống O\nPanadol B-DRUG\n", "utf-8")
    settings = {"init": "general", "epochs": 1, "learning_rate": 1e-9, "threads": 1}
    settings["rehearsal"] = 0
    child = vnner.train(tmp_path / "new.conll", tmp_path / "child", **settings)
    assert child.labels == ("DRUG", "PER")
    assert [entity.label for entity in child("Bà Trần Thu Hà đã về.").entities] == ["PER"]
    [message] = [record.message for record in caplog.records if "LOC, MONEY, ORG" in record.message]
    assert "--also general" in message


@pytest.mark.parametrize("size", [4, 40])
@pytest.mark.parametrize("header", [True, False])
def test_vectors_start_the_embeddings(size, header, sample, tmp_path, caplog):
    first, second = (" ".join(map(str, row)) for row in np.random.default_rng(0).random((2, size)))
    lines = [f"3 {size}"] * header + [f"Em {first} ", f"zeppelin {first}", f"học {second}"]
    (tmp_path / "words.vec").write_text("\n".join(lines), "utf-8")
    with caplog.at_level(logging.INFO):
        settings = TINY | {"learning_rate": 1e-9}
        model = vnner.train(
            sample, tmp_path / "m", vectors=tmp_path / "words.vec", **settings
        ).model
    assert "vectors for 2 of the" in caplog.text
    rows = rows_of(keys_of(["em", "zeppelin", "học"]), model.vocabulary.tables["word"])
    assert rows.all()
    table = model.weights["0.embeddings.word.weight"][rows, :size]
    assert np.allclose(table[0], table[1], atol=1e-5)
    assert not np.allclose(table[0], table[2], atol=1e-2)


def test_a_broken_vector_names_its_line(sample, tmp_path):
    (tmp_path / "words.vec").write_text("2 2\nem 1 2\nhọc 1 x\n", "utf-8")
    with pytest.raises(DataError, match=r"words\.vec:3"):
        vnner.train(sample, tmp_path / "model", vectors=tmp_path / "words.vec")


def test_files_may_be_what_glob_gives(data, tmp_path):
    (raw := tmp_path / "raw.txt").write_text("Lan ở Huế\n", "utf-8")
    settings = TINY | {"teachers": 1, "raw": iter([raw])}
    tagger = vnner.train(data.glob("dev.conll"), tmp_path / "model", **settings)
    assert tagger.record["data"]["train"]["records"] == 60
    with pytest.raises(vnner.UsageError, match="at least one file"):
        vnner.train(data.glob("*.none"), tmp_path / "none")
