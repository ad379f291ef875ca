import json
import subprocess
import sys

import pytest

import vnner


@pytest.fixture(scope="module")
def general():
    return vnner.load()


@pytest.fixture(scope="module")
def questions(data):
    return list(vnner.read(data / "test.conll"))


def best_first(entities):
    kept = []
    for entity in sorted(entities, key=lambda entity: -entity.score):
        if all(entity.end <= other.start or other.end <= entity.start for other in kept):
            kept.append(entity)
    return sorted(kept)


@pytest.mark.parametrize("types", [None, ["PER", "CAMPUS"]])
def test_the_higher_score_wins_among_the_types_kept(tagger, general, questions, types):
    both, overlaps = vnner.load(tagger, also=general, types=types), 0
    for first, second, merged in zip(
        *(each.tag_documents(questions) for each in (tagger, general, both)), strict=True
    ):
        candidates = [e for e in first.entities + second.entities if not types or e.label in types]
        assert merged.entities == best_first(candidates)
        overlaps += len(candidates) - len(merged.entities)
    assert overlaps or types
    assert set(both.labels) == set(types or tagger.labels + general.labels)


def test_tags_agree_with_entities(tagger, general, questions):
    both = vnner.load(tagger, also=[general])
    tags = both.tag_tokens(question.tokens for question in questions)
    expected = [[e.label for e in each.entities] for each in both.tag_documents(questions)]
    assert [[tag[2:] for tag in row if tag[0] == "B"] for row in tags] == expected


@pytest.mark.parametrize(("types", "cause"), [("PER,per", "names 'per'.*'PER'"), ([], "no type")])
def test_types_that_nothing_finds_are_refused(general, types, cause):
    with pytest.raises(vnner.UsageError, match=cause):
        vnner.load(general, types=types)


def test_evaluate_leaves_other_types_out_of_the_gold_too(tagger, data, tmp_path):
    gold, predicted = data / "test.conll", tmp_path / "predicted.conll"
    vnner.predict(gold, tagger, predicted)
    expected = {"DATE": vnner.evaluate(gold, tagger).types["DATE"]}
    assert vnner.evaluate(gold, tagger, types="DATE").types == expected
    assert vnner.evaluate(gold, pred=predicted, types=["DATE"]).types == expected
    with pytest.raises(vnner.UsageError, match="--also and --rules"):
        vnner.evaluate(gold, pred=predicted, also="general")


def run(*arguments):
    command = [sys.executable, "-m", "vnner", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_the_command(model_folder, data):
    options = ["--also=general", "--rules", data / "rules.csv", "--types=LOC", "--types=MONEY"]
    done = run("predict", "-m", model_folder, "--text", "Gửi 7 triệu về Cần Thơ.", *options)
    assert [each["text"] for each in json.loads(done.stdout)["entities"]] == ["7 triệu", "Cần Thơ"]


def test_a_second_m_is_an_error_that_names_also():
    done = run("predict", "-m", "a", "-m", "b", "--text", "Huế")
    assert (done.returncode, done.stdout) == (2, "")
    assert "-m a --also b" in done.stderr
