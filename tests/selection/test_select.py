import io
import json
import unicodedata
from itertools import product
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import Document
from vnner.selection import choose
from vnner.selection.sample import WeightedSample


def picked(*arguments, **settings):
    out = io.StringIO()
    count = vnner.select(*arguments, output=out, **settings)
    records = [json.loads(line) for line in out.getvalue().splitlines()]
    assert count == len(records)
    return records


def texts(records):
    return [record["text"] for record in records]


@pytest.fixture
def pool(tmp_path):
    def write(*lines):
        (tmp_path / "pool.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return tmp_path / "pool.txt"

    return write


@pytest.fixture(params=["model", "no model"])
def model(request, tagger):
    return tagger if request.param == "model" else None


def test_picks_hold_more_mistakes_than_the_rest(tagger, data):
    gold = list(vnner.read(data / "test.conll"))
    mistakes = {
        right.text: len({e.identity for e in right.entities} ^ {e.identity for e in found.entities})
        for right, found in zip(gold, tagger.tag_documents(gold), strict=True)
    }
    picks = texts(picked(data / "test.conll", tagger, n=15))
    rest = [count for text, count in mistakes.items() if text not in picks]
    assert mean(map(mistakes.get, picks)) > 1.5 * mean(rest)


def test_records_keep_their_text_and_fields_and_gain_predictions(tagger, tmp_path):
    text = unicodedata.normalize("NFD", "  Em học ở cơ sở Thủ Đức.\n\tĐúng  không? 😀")
    (tmp_path / "pool.jsonl").write_text(json.dumps({"id": 7, "text": text}))
    [record] = picked(tmp_path / "pool.jsonl", tagger, n=1)
    assert (record["id"], record["text"]) == (7, text)
    assert [tuple(each.values()) for each in record["entities"]] == tagger(text).entities != []


def test_no_blank_and_no_text_twice(model, pool, caplog):
    file = pool("Lan ở Huế.", "", "lan ở  huế .", " ", "Phòng 12", "Phòng 13")
    assert sorted(texts(picked(file, model))) == ["Lan ở Huế.", "Phòng 12", "Phòng 13"]
    assert "only 3 different records" in caplog.text
    assert picked(pool(), model) == picked(pool("", " "), model) == []


def test_a_template_does_not_take_every_place(model, pool, data):
    copies = [f"Zyx Qwv gặp Kpr Jjh ở Wqz Xvb tại Fgh Mnb số {n}" for n in range(10_000, 15_000)]
    questions = [each.text for each in vnner.read(data / "test.conll")]
    picks = texts(picked(pool(*copies, *questions), model, n=20))
    assert sum(text in questions for text in picks) >= 17


@pytest.mark.parametrize("to", ["jsonl", "doccano", "label-studio", "conll", "hf", "text"])
def test_what_was_picked_is_excluded_in_any_format(model, data, tmp_path, to):
    file, done = data / "questions.txt", tmp_path / "done"
    vnner.select(file, model, done, n=3, to=to)
    rest = set(file.read_text("utf-8").splitlines()) - set(texts(picked(file, model, n=3)))
    assert set(texts(picked(file, model, exclude=done))) == rest


def test_excluded_files_need_not_be_laid_out_as_the_pool(tmp_path):
    (tmp_path / "pool.csv").write_text("id,body\n1,một\n2,hai\n3,ba\n", "utf-8")
    (tmp_path / "a.csv").write_text("id,body\n1,một\n", "utf-8")
    (tmp_path / "b.jsonl").write_text('{"text": "hai", "label": []}\n')
    done, options = [tmp_path / "a.csv", tmp_path / "b.jsonl"], vnner.ReadOptions(text_field="body")
    assert texts(picked(tmp_path / "pool.csv", exclude=done, options=options)) == ["ba"]


def test_without_a_model_half_match_rules_and_the_matches_vary(data):
    records = picked(data / "train.conll", n=16, rules=data / "rules.csv")
    assert [bool(record["entities"]) for record in records] == [True, False] * 8
    assert len({e["text"].lower() for record in records for e in record["entities"]}) >= 7


def test_picked_columns_stay_apart(tmp_path):
    (tmp_path / "pool.conll").write_text("a O\n\nb O\nc O\nd O")
    vnner.select(tmp_path / "pool.conll", output=tmp_path / "out.conll")
    out = vnner.read(tmp_path / "out.conll", vnner.formats.Role.INPUT)
    assert [document.text for document in out] == ["b c d", "a"]


def test_uncertainty_is_about_the_given_types(tagger, data):
    dates, places = (picked(data / "test.conll", tagger, n=8, types=t) for t in ("DATE", "CAMPUS"))
    assert {e["label"] for record in dates for e in record["entities"]} == {"DATE"}
    assert len(set(texts(dates)) & set(texts(places))) < 4


def test_threads_change_nothing(model_folder, pool, data):
    questions = [each.text for each in vnner.read(data / "train.conll")]
    file = pool(*(f"{text} {n}" for n in range(6) for text in questions))
    assert picked(file, model_folder, threads=1) == picked(file, model_folder, threads=3)


def test_the_output_cannot_replace_labelled_work(data, pool):
    done = pool("Lan ở Huế.")
    with pytest.raises(vnner.DataError, match="also an input"):
        vnner.select(data / "questions.txt", output=done, exclude=done)
    assert done.read_text("utf-8") == "Lan ở Huế.\n"


@given(st.lists(st.text("ab ", max_size=4), max_size=40), st.integers(1, 8))
def test_the_sample_is_full_and_has_no_blank_or_repeated_text(pool, size):
    sample = WeightedSample(size, set())
    for text in pool:
        sample.offer(Document(text), 1.0)
    distinct = {tuple(text.split()) for text in pool} - {()}
    kept = [tuple(document.text.split()) for document in sample.documents()]
    assert len(kept) == len(distinct.intersection(kept)) == min(size, len(distinct))


def test_the_sample_favours_heavy_records_and_keeps_some_light_ones():
    sample = WeightedSample(200, set())
    texts = ["".join(letters) for letters in product("abcdefghijklm", repeat=3)]
    heavy = set(texts[: len(texts) // 2])
    for text in texts:
        sample.offer(Document(text), 4.0 if text in heavy else 1.0)
    assert 0.7 < mean(document.text in heavy for document in sample.documents()) < 0.9


def test_a_typical_record_comes_before_an_off_topic_one(tagger):
    typical = [f"{name} hỏi về Qwv Zyx" for name in ("An", "Bình", "Chi", "Dung", "Giang", "Hà")]
    [pick] = choose(map(Document, ["Kpr Jjh Wqz Xvb Fgh", *typical]), 1, tagger)
    assert pick.text in typical


def test_an_unreadable_file_is_named_after_the_picks_are_written(pool, tmp_path):
    pool("Lan ở Huế.")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    out = io.StringIO()
    with pytest.raises(vnner.DataError, match=r"photo\.png"):
        vnner.select(tmp_path, output=out)
    assert json.loads(out.getvalue())["text"] == "Lan ở Huế."


@pytest.mark.parametrize("key", ["label", "entities"])
def test_picks_from_an_export_can_be_trained_on_once_corrected(key, tmp_path, tagger):
    (tmp_path / "pool.jsonl").write_text(json.dumps({"id": 7, "text": "ở cơ sở Thủ Đức", key: []}))
    vnner.select(tmp_path / "pool.jsonl", tagger, tmp_path / "picks.jsonl", to="doccano")
    [document] = vnner.read(tmp_path / "picks.jsonl")
    assert [entity.label for entity in document.entities] == ["CAMPUS"]
    assert document.record.fields["id"] == 7


def test_a_format_that_would_lose_the_picks_is_refused(pool, tmp_path):
    with pytest.raises(vnner.UsageError, match="CSV"):
        vnner.select(pool("Lan ở Huế"), output=tmp_path / "picks.csv")
