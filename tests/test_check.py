import json
from pathlib import Path

import pytest

from vnner import ReadOptions
from vnner.api.check import check
from vnner.checking.summary import summary


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def test_format_scheme_and_counts(save):
    checked = check(save("a.txt", "Huế S-LOC\nxa O\n\n" * 25 + "Lan S-PER\n"))
    [file] = checked.files
    assert (file.records, file.tokens, file.types) == (26, 51, {"LOC": 25, "PER": 1})
    assert "conll" in file.format
    assert "BIOES" in file.format
    assert checked.rare_types == {"PER": 1}
    assert summary(checked).endswith("No broken lines.")


def test_every_broken_line_of_every_file(save):
    good = '{"text": "Huế", "label": [[0, 3, "LOC"]]}\n'
    checked = check(
        [
            save("a.conll", "Huế B-LOC\ncó\nxa O\n\nVinh B-\nxa O O\nở O\n"),
            save("b.txt", b"\xff\xff"),
            save("c.jsonl", good + "{\n" + good.replace("3", "9") + good),
        ]
    )
    places = [Path(str(place)).name for place, _ in checked.faults]
    assert sorted(places) == [
        "a.conll:2",
        "a.conll:5",
        "a.conll:6",
        "b.txt:1",
        "c.jsonl:2",
        "c.jsonl:3",
    ]
    assert all(place in summary(checked) for place in places)


def test_a_phrase_labelled_in_different_ways(save):
    usual = "Hòa B-LOC\nBình I-LOC\n\n" * 3
    checked = check(save("a.conll", usual + "Hoà_Bình B-ORG\n\nở O\nHòa O\nBình O\n"))
    [(phrase, uses)] = checked.conflicts
    assert phrase == "Hòa Bình"
    assert [(u.label, u.times, u.first.line) for u in uses] == [
        ("LOC", 3, 1),
        ("ORG", 1, 10),
        (None, 1, 12),
    ]


def test_shared_sentences_are_found_across_formats(save):
    train = save("train.conll", "Hà_Nội B-LOC\n. O\n\nHuế B-LOC\n\nHuế B-LOC\n")
    records = [{"text": text, "label": []} for text in ("Vinh.", "Hà Nội.", "Huế")]
    checked = check([train, save("test.jsonl", "\n".join(map(json.dumps, records)))])
    [overlap] = checked.overlaps
    assert [(here.line, there.line) for here, there in overlap.places] == [(2, 1), (3, 4)]
    [shared] = json.loads(json.dumps(checked.to_dict()))["shared"]
    assert (shared["count"], shared["identical"]) == (2, 1)


def test_warnings_name_their_lines(save):
    spans = [[0, 4, "LOC"], [0, 3, "loc"]]
    columns = save("a.conll", "Huế B-LOC\nvà O\nVinh I-LOC\n")
    text = summary(check([columns, save("b.json", json.dumps({"text": "Huế xa", "label": spans}))]))
    assert "a.conll:3: these tags are not well-formed BIO" in text
    assert "b.json:1: a span has a space" in text
    assert "b.json:1: a span lies inside" in text
    assert "differ only in case" in text


def test_a_warning_that_repeats_is_spelled_out_once(save):
    text = summary(check(save("a.conll", "Huế B-LOC\n\n" * 9 + "và O\nVinh I-LOC\n\n" * 2)))
    assert text.count("not well-formed") == 1
    assert "a.conll:20" in text
    assert "a.conll:23" in text


def test_words_are_counted_once_whatever_spans_lie_on_them(save):
    spans = [[0, 9, "ORG"], [5, 9, "LOC"], [5, 13, "LOC"], [17, 18, "PER"]]
    result = check(save("a.json", json.dumps({"text": "UBND tỉnh Huế và Lan.", "label": spans})))
    assert result.files[0].tokens == 6
    assert "a.json:1: a span crosses another" in summary(result)


def test_layers_of_tags_that_cross_are_told_of(save):
    path = save("a.conll", "Lan B-PER O\n\nSở B-ORG O\nHà I-ORG B-LOC\nNam O I-LOC\n")
    assert "a.conll:3: a span crosses another" in summary(
        check(path, ReadOptions(tag_column="2,3"))
    )


def test_a_phrase_is_not_found_across_an_entity(save):
    usual = "Hà B-LOC\nNam I-LOC\n\n" * 3
    assert not check(save("a.conll", usual + "Hà O\nLan B-PER\nNam O\n")).conflicts


def test_a_letter_with_a_hundred_thousand_marks_is_one_word(save):
    word = "a" + "\u0301\u0323" * 50_000
    record = {"text": f"{word} xa", "entities": [{"text": word, "label": "LOC"}]}
    [file] = check(save("a.jsonl", json.dumps(record))).files
    assert (file.tokens, file.types) == (2, {"LOC": 1})
