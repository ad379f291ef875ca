import csv
import io
import json
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vnner import DataError, Entity
from vnner.formats import Role

TEXT = "Lan ở Huế"
MEANT = [(TEXT, [("Huế", "LOC")])]
VALUE = {"start": 6, "end": 9, "text": "Huế", "labels": ["LOC"]}


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def answer(*values, **more):
    names = {"from_name": "ner", "to_name": "body", "type": "labels"}
    return {"result": [{**names, "value": value} for value in values], **more}


RECORDS = {
    "own": {"text": TEXT, "entities": [{"start": 6, "end": 9, "label": "LOC", "text": "Huế"}]},
    "doccano": {"id": 1, "text": TEXT, "label": [[6, 9, "LOC"]], "Comments": []},
    "old doccano": {"data": TEXT, "labels": [[6, 9, "LOC"]]},
    "doccano with relations": {
        "text": TEXT,
        "entities": [{"id": 4, "label": "LOC", "start_offset": 6, "end_offset": 9}],
        "relations": [],
    },
    "with a category": {"text": TEXT, "label": ["E-commerce"], "entities": [[6, 9, "LOC"]]},
    "with no category": {"text": TEXT, "tags": [], "entities": [VALUE]},
    "tokens for a text": {"text": TEXT.split(), "labels": ["O", "O", "B-LOC"]},
    "with an answer": {"text": TEXT, "answer": "Huế", "entities": [[6, 9, "LOC"]]},
    "gliner": {"tokenized_text": TEXT.split(), "ner": [[2, 2, "LOC"]]},
    "spacy": [TEXT, {"entities": [[6, 9, "LOC"]]}],
    "prodigy": {
        "text": TEXT,
        "tokens": [{"text": "Lan", "start": 0, "end": 3}],
        "spans": [{"start": 6, "end": 9, "label": "LOC"}],
    },
    "capitals": {"Text": TEXT, "Label": [[6, 9, "LOC"]]},
    "hugging face": {"tokens": TEXT.split(), "ner_tags": ["O", "O", "B-LOC"]},
    "words": {"words": TEXT.split(), "tags": ["O", "O", "S-LOC"]},
    "label studio": {"data": {"body": TEXT}, "annotations": [answer(VALUE)]},
    "json-min": {"text": TEXT, "mentions": [VALUE], "annotation_id": 1},
}
CONTAINERS = {
    "lines": lambda r: lines(r, r),
    "windows": lambda r: ("\n" + lines(r) + "\n" + lines(r)).replace("\n", "\r\n").encode("utf-16"),
    "array": lambda r: json.dumps([r, r]),
    "indented array": lambda r: json.dumps([r, r], indent=2),
    "array of lines": lambda r: f"[{json.dumps(r)},\n{json.dumps(r)}]",
}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_every_kind_of_json(files, record, container):
    assert files.labelled(container(record)) == MEANT * 2
    assert [d.text for d in files.read(container(record), role=Role.INPUT)] == [TEXT] * 2


@pytest.mark.parametrize("to", ["jsonl", "doccano", "hf", "label-studio", "conll"])
@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_predictions_are_never_taken_from_the_gold(files, record, to):
    output = files.written(files.read(lines(record), role=Role.INPUT), to, predicted=True)
    assert files.labelled(output, role=Role.PREDICTED) == [(TEXT, [])]
    if to == "jsonl" or (to == "hf" and "annotation_id" not in record):
        assert files.labelled(output) == MEANT
    elif to == "doccano":  # People may since have corrected `label`.
        with pytest.raises(DataError, match=r"original_.*--tag-column"):
            files.read(output)


def test_records_inside_one_object(files):
    export = {"classes": ["LOC"], "annotations": [RECORDS["spacy"], None]}
    assert files.labelled(json.dumps(export, indent=1)) == MEANT


def test_a_large_array_keeps_its_line_numbers(files):
    documents = files.read(json.dumps([RECORDS["doccano"]] * 3000, indent=1))
    assert [d.place.line for d in documents] == list(range(2, 2 + 12 * 3000, 12))


def test_other_fields_are_kept_exactly(files):
    record = {"id": 2**70, "body": "Huế \ud83d", "text": "khác", "meta": {"a": [1.5, None]}}
    documents = files.read(json.dumps(record), role=Role.INPUT, text_field="body")
    expected = {**record, "text": record["body"], "original_text": "khác", "entities": []}
    assert json.loads(files.written(documents, predicted=True)) == expected


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("😀😀 Lan ở Huế nhé", 11, 14),
        ("😀😀 Lan ở Huế nhé", 9, 12),
        ("👨‍👩‍👧 Lan ở Huế nhé", 8, 11),
        (unicodedata.normalize("NFD", "Việt về Huế nhé"), 8, 11),
        (unicodedata.normalize("NFD", "Việt ở Huế nhé"), 11, 16),
    ],
)
def test_offsets_are_read_as_the_tool_counted(files, text, start, end):
    [document] = files.read(lines({"text": text, "label": [[start, end, "LOC"]]}))
    assert unicodedata.normalize("NFC", document.entities[0].text) == "Huế"


def test_offsets_that_fit_two_ways_follow_the_rest_of_the_file(files):
    clear = {"text": "😀 Lan ở Huế", "label": [[8, 11, "LOC"]]}
    unclear = {"text": "😀😀😀😀 Mai Lan đi", "label": [[9, 12, "PER"]]}
    assert files.labelled(lines(unclear))[0][1] == [("Mai", "PER")]
    assert files.labelled(lines(clear, unclear))[1][1] == [("Lan", "PER")]


@pytest.mark.parametrize("odd_one_first", [True, False])
@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        ({"text": "😀😀😀😀 Mai Lan đi", "label": [[9, 12, "PER"]]}, "Lan"),
        ({"text": "😀 Lan, Huế", "label": [[3, 6, "PER"]]}, "an,"),
    ],
    ids=["fits two units", "fits another unit by chance"],
)
def test_one_record_does_not_change_the_unit_of_a_file(files, odd, expected, odd_one_first):
    clear = [{"text": "😀 Lan ở Huế", "label": [[8, 11, "LOC"]]}] * 3
    found = files.labelled(lines(odd, *clear) if odd_one_first else lines(*clear, odd))
    assert found[0 if odd_one_first else -1][1] == [(expected, "PER")]


def test_nested_spans_are_kept_and_doubles_are_not(files):
    spans = [[4, 7, "LOC"], [0, 7, "ORG"], [4, 7, "LOC"]]
    [(_, found)] = files.labelled(lines({"text": "Báo Huế", "label": spans}))
    assert found == [("Báo Huế", "ORG"), ("Huế", "LOC")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Huế", "label": [[0, 9, "LOC"]]}', "not within"),
        ('{"text": "Huế", "label": [[0, "LOC"]]}', "not a span"),
        ('{"text": "Huế", "label": [[0, 3, ""]]}', "not a type"),
        ('{"text": "Huế", "spans": [{"start": 0, "end": 2, "label": "L", "text": "Huế"}]}', "'Hu'"),
        ('{"text": "Huế"}', "no list of labels"),
        ('{"body": "Huế", "label": []}', "--text-field"),
        ('{"tokens": ["Huế"], "ner_tags": [1]}', "--labels"),
        ('{"tokens": ["Huế"], "ner_tags": []}', "1 tokens but 0"),
        ('{"text": "Huế", "label": [', "not valid JSON"),
        pytest.param('{"a": ' + "[" * 200_000, "too deeply", id="deep"),
        ("7", "not a record"),
    ],
)
def test_a_broken_record_is_refused_with_its_line(files, line, cause):
    with pytest.raises(DataError, match=cause) as error:
        files.read(lines(RECORDS["doccano"]) + line)
    assert error.value.place.line == 2


@pytest.mark.parametrize("cut", [1, 12])
def test_a_cut_off_array_is_refused(files, cut):
    with pytest.raises(DataError, match="again"):
        files.read(json.dumps([RECORDS["doccano"]] * 2)[:-cut])


def test_numbered_tags_and_further_columns(files):
    record = {"tokens": TEXT.split(), "ner_tags": [0, 0, 1], "pos": ["Np", "E", "Np"]}
    [document] = files.read(lines(record), labels=("O", "B-LOC"), columns=("pos",))
    assert (document.entities[0].text, document.columns) == ("Huế", {"pos": record["pos"]})


def test_unfinished_label_studio_tasks_are_left_out(files, caplog):
    answers = [[], [answer(was_cancelled=True)], [answer(VALUE), answer(was_cancelled=True)]]
    tasks = [{"data": {"text": TEXT}, "annotations": each} for each in [*answers, [answer()]]]
    assert files.labelled(json.dumps(tasks)) == [*MEANT, (TEXT, [])]
    assert "(and 1 more): this record has no finished annotation" in caplog.text


def test_label_studio_predictions_use_the_names_of_the_project(files):
    [task] = json.loads(files.written(files.read(lines(RECORDS["label studio"])), "label-studio"))
    [result] = task["predictions"][0]["result"]
    assert task["data"] == {"body": TEXT}
    assert result == {"id": "e0", **answer(VALUE)["result"][0]}


def test_an_unreached_tail_stops_reading_until_the_user_chooses(files):
    empty = {"text": "Xin chào", "label": []}
    content = lines(*[RECORDS["doccano"], empty, RECORDS["doccano"]] * 10, *[empty] * 300)
    with pytest.raises(DataError, match=r":31: the last 300 .*--unlabelled drop.*keep"):
        files.read(content)
    assert len(files.read(content, unlabelled="drop")) == 30
    assert len(files.read(content, unlabelled="keep")) == 330


def test_a_tail_that_may_be_chance_is_kept(files):
    empties = [{"text": "Xin chào", "label": []}] * 25
    assert len(files.read(lines(*[*empties, RECORDS["doccano"]] * 3, *empties))) == 103


@pytest.mark.parametrize(
    "content",
    [
        'id,Nội dung\n1,"Lan, ""Mai""\r\nở Huế"\n2,Vinh\n',
        'Báo cáo;\r\n;\r\nid;NOI DUNG \r\n1;"Lan, ""Mai""\r\nở Huế"\r\n;\r\n2;Vinh;',
        'sep=,\nid, Nội dung\n1, "Lan, ""Mai""\r\nở Huế"\n\n2, Vinh',
        'id, Nội dung\n1,"Lan, ""Mai""\r\nở Huế",\n2, Vinh,',
        'id\tNội dung\n1\t"Lan, ""Mai""\r\nở Huế"\n2\tVinh\n'.encode("utf-16"),
    ],
)
def test_tables_as_spreadsheets_save_them(files, content):
    documents = files.read(content, "a.csv", Role.INPUT, text_field="Nội dung")
    assert [d.text for d in documents] == ['Lan, "Mai"\r\nở Huế', "Vinh"]
    assert json.loads(files.written(documents).splitlines()[1])["id"] == "2"


@pytest.mark.parametrize("content", ["text,máu\nLan,O\nMinh,O", "text,label\nLan,1\nMinh,0"])
def test_a_table_of_texts_is_not_columns(files, content):
    assert [d.text for d in files.read(content, "a.csv", Role.INPUT)] == ["Lan", "Minh"]


def test_a_table_that_does_not_quote(files):
    documents = files.read('id\ttext\n1\t"Huế đẹp\n2\t"Vinh" xa\n', "a.tsv", Role.INPUT)
    assert [d.text for d in documents] == ['"Huế đẹp', '"Vinh" xa']


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,body\n1,Huế\n", "--text-field"),
        ("from,,kind,body\nAn,x,text,Huế\nMai,y,text,Vinh\n", "--text-field"),
        ("kind,body\n\ntext,Huế\n\ntext,Vinh\n", "--text-field"),
        ("id,text\n1,Huế, Vinh\n", ":2: this row has 3 cells"),
        ('id,text\n1,"Huế\n2,Vinh\n', ":2: a quotation mark"),
    ],
)
def test_an_ambiguous_table_is_refused(files, content, cause):
    with pytest.raises(DataError, match=cause):
        files.read(content, "a.csv", Role.INPUT)


@pytest.mark.parametrize("label", ["O", "B-LOC", "o", "b-loc", "I_LOC"])
def test_a_tag_is_no_type(files, label):
    with pytest.raises(DataError, match="not a type"):
        files.read(lines({"text": TEXT, "label": [[6, 9, label]]}))


@pytest.mark.parametrize(
    "names",
    [
        [{"text": "Huế", "label": "LOC"}],
        [{"loai": "LOC", "ten": "Huế"}],
        [{"entity": "LOC", "value": "Huế"}],
        [["Huế", "LOC"]],
        {"LOC": ["Huế"], "PER": []},
        {"LOC": "Huế", "PER": None},
        {"Huế": "LOC"},
    ],
)
def test_a_name_without_offsets_is_each_whole_word_that_it_is(files, names):
    [document] = files.read(lines({"text": "Huế, Huếch và Hue\u0302\u0301", "entities": names}))
    assert [(entity.start, entity.end) for entity in document.entities] == [(0, 3), (14, 19)]
    with pytest.raises(DataError, match="not in the text"):
        files.read(lines({"text": "Huếch", "entities": names}))


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_flat_label_studio_exports_give_one_record_for_each_finished_task(files, name):
    rows = [(1, 5, []), (1, 6, [VALUE]), (2, "", []), (3, 7, [])]
    records = [{"id": i, "annotation_id": a, "text": TEXT, "ner": spans} for i, a, spans in rows]
    table = csv.DictWriter(out := io.StringIO(), records[0])
    table.writeheader()
    table.writerows({**r, "ner": json.dumps(r["ner"]) if r["ner"] else ""} for r in records)
    content = out.getvalue() if name == "a.csv" else json.dumps(records)
    assert files.labelled(content, name) == [*MEANT, (TEXT, [])]


def test_tasks_before_the_first_annotated_one_get_the_names_of_the_project(files):
    content = lines({"data": {"body": TEXT}, "annotations": []}, RECORDS["label studio"])
    found = [Entity(6, 9, "LOC", "Huế")]
    documents = [d.with_entities(found) for d in files.read(content, role=Role.INPUT)]
    tasks = json.loads(files.written(documents, "label-studio", predicted=True))
    assert [task["predictions"][0]["result"][0]["to_name"] for task in tasks] == ["body"] * 2


@pytest.mark.parametrize(
    "records",
    [
        [{"text": "😀 Huế"}, {"text": TEXT}],
        [{"text": "😀", "label": [], "offset_unit": "utf-16"}, {"text": TEXT, "label": None}],
        [{"data": {"body": TEXT}, "annotations": []}, RECORDS["label studio"]],
        [{"text": TEXT, "entities": [VALUE | {"score": 0.9}]}, {"text": TEXT, "entities": []}],
    ],
    ids=["emoji", "offset_unit", "some annotated", "some predicted"],
)
def test_no_field_is_added_to_only_some_records_as_doccano_would_import_none(files, records):
    output = files.written(files.read(lines(*records), role=Role.INPUT), "doccano", predicted=True)
    first, second = map(json.loads, output.splitlines())
    assert first.keys() == second.keys()


def test_predictions_are_gold_only_when_named(files):
    content = lines(
        {"text": TEXT, "entities": [{"start": 6, "end": 9, "label": "LOC", "score": 1}]}
    )
    with pytest.raises(DataError, match="only a model's predictions"):
        files.read(content)
    assert files.read(content, tag_column="entities")[0].entities == [Entity(6, 9, "LOC", "Huế")]


def test_two_lists_of_spans_that_differ_need_a_choice(files):
    with pytest.raises(DataError, match=r"label or spans.*--tag-column"):
        files.read(lines({"text": TEXT, "label": [[6, 9, "LOC"]], "spans": [[0, 3, "PER"]]}))


@pytest.mark.parametrize(("tool", "own"), [("doccano",) * 2, ("hf", "words"), ("spacy", "prodigy")])
def test_from_may_name_the_tool(files, tool, own):
    assert files.labelled(lines(RECORDS[own]), format=tool) == MEANT


def test_a_table_without_a_heading_is_read_by_numbers(files):
    content = f"{TEXT}\tO O B-LOC\n"
    assert files.labelled(content, "a.tsv", text_field="1", tag_column="2") == MEANT


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_gold_outlives_predictions_made_twice(files, record):
    content, found = lines(record), [Entity(0, 3, "PER", "Lan", 0.5)]
    for _ in range(2):
        [document] = files.read(content, role=Role.INPUT)
        content = files.written([document.with_entities(found)], predicted=True)
        assert files.labelled(content) == MEANT
        assert files.read(content, role=Role.PREDICTED)[0].entities == found


@pytest.mark.parametrize(
    "cell", ["O O B-LOC", "O,O,B-LOC", "['O' 'O'\n 'B-LOC']", "[(6, 9, 'LOC')]"]
)
def test_a_cell_may_hold_a_list_as_any_tool_prints_it(files, cell):
    assert files.labelled(f'sentence,labels\n{TEXT},"{cell}"\n', "a.csv") == MEANT


def test_a_column_of_texts_may_hold_tokens(files):
    content = f'cau,nhan\n"{TEXT.split()}",O O B-LOC\n'
    assert files.labelled(content, "a.csv", text_field="cau", tag_column="nhan") == MEANT


@pytest.mark.parametrize("cell", ["{'entities': [(6, 9, 'LOC')]}", "{'LOC': ['Huế']}"])
def test_a_cell_may_hold_an_object(files, cell):
    assert files.labelled(f'text,annotations\n{TEXT},"{cell}"\n', "a.csv") == MEANT


@pytest.mark.parametrize("key", ["predicted_tags", "ner_tags_pred", "Dự đoán"])
def test_a_field_that_is_named_for_predictions_holds_them(files, key):
    content = lines({**RECORDS["hugging face"], key: ["B-PER", "O", "O"]})
    assert files.labelled(content) == MEANT
    assert files.labelled(content, role=Role.PREDICTED) == [(TEXT, [("Lan", "PER")])]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"words": ["Ở", "Huế"], "spans": [[0, 1, "X"], [1, 2, "LOC"]]}, "count tokens"),
        ({"id": 5, "comments": [RECORDS["doccano"]]}, "--text-field"),
        ({"post": {"body": TEXT}, "replies": [RECORDS["doccano"]]}, "--text-field"),
        ({"text": TEXT, "spans": [{"offset": 6, "text": "Huế", "label": "LOC"}]}, "not a span"),
        ({"data": {"text": "upload/1/a.txt"}, "annotations": []}, "the path"),
        (
            {"data": {"text": TEXT}, "annotations": [answer({"start": 6, "taxonomy": [["LOC"]]})]},
            "taxonomy",
        ),
        (
            {"text": TEXT, "annotation_id": 1, "x": [{"start": "/p", "hypertextlabels": ["LOC"]}]},
            "not a span",
        ),
    ],
)
def test_a_record_is_not_read_in_part(files, record, cause):
    with pytest.raises(DataError, match=cause):
        files.read(lines(record))


@pytest.mark.parametrize("span", [[6, 9, "LOC"], {"start": 6, "end": 9, "type": "LOC"}])
def test_spans_under_another_key_are_read_when_named(files, span):
    record = json.dumps({"text": "Lan ở Huế", "label": [], "thuc_the": [span]})
    assert files.labelled(record, tag_column="thuc_the") == [("Lan ở Huế", [("Huế", "LOC")])]


def test_a_name_inside_a_longer_one_counts_only_if_it_is_nowhere_else(files):
    names = {"LOC": ["Huế", "Hà Lan"], "PER": ["Lan"], "ORG": ["Báo Huế"]}
    [(_, found)] = files.labelled(lines({"text": "Lan ở Hà Lan, Báo Huế", "entities": names}))
    assert found == [("Lan", "PER"), ("Hà Lan", "LOC"), ("Báo Huế", "ORG"), ("Huế", "LOC")]


def test_doccano_gets_no_null_and_the_same_fields_on_every_record(files):
    content = '{"text": "a", "x": null, "y": NaN}\n{"text": "b", "z": 1}\n'
    output = files.written(files.read(content, role=Role.INPUT), "doccano", predicted=True)
    assert [(r["x"], r["y"], r["z"]) for r in map(json.loads, output.splitlines())] == [
        ("", "", ""),
        ("", "", 1),
    ]


def test_an_array_keeps_what_python_writes(files):
    content = json.dumps([{"text": "Hu\ud83dế", "id": 2**70, "rating": float("nan")}])
    [document] = files.read(content, role=Role.INPUT)
    assert (document.text, document.record.fields["id"]) == ("Hu\ud83dế", 2**70)


def test_a_record_that_a_person_has_answered_is_never_taken_as_unreached(files):
    empty = {"text": "Xin chào", "entities": [], "labelling": {}}
    assert len(files.read(lines(*[RECORDS["own"]] * 30, *[empty] * 60))) == 90


def test_one_span_that_cuts_a_word_does_not_shift_the_others(files):
    record = {
        "text": "😀😀 Lan ở Huế, hẻm 8M",
        "label": [[3, 6, "PER"], [9, 12, "LOC"], [18, 19, "N"]],
    }
    assert files.labelled(lines(record))[0][1] == [("Lan", "PER"), ("Huế", "LOC"), ("8", "N")]


@pytest.mark.parametrize(
    "gold", [[[6, 9, "LOC"]], [VALUE], [["Huế", "LOC"]], ["O", "O", "B-LOC"], '[[6, 9, "LOC"]]']
)
def test_an_empty_list_beside_labels_under_another_key_needs_the_option(files, gold):
    content = lines({"text": TEXT, "label": [], "mine": gold})
    with pytest.raises(DataError, match=r"label or mine.*--tag-column"):
        files.read(content)
    assert files.labelled(content, tag_column="mine") == MEANT
    assert files.labelled(content, tag_column="label") == [(TEXT, [])]


def test_other_lists_beside_an_empty_one_are_not_labels(files):
    others = {"tokens": [{"start": 0, "end": 3, "tag": "Np"}], "sents": [{"start": 0, "end": 9}]}
    record = {"text": TEXT, "ents": [], "topics": ["E-commerce"], "note": '["a', **others}
    assert files.labelled(lines(record)) == [(TEXT, [])]


@pytest.mark.parametrize(("words", "label"), [("3", "1"), ("3", "O"), (["Huế"], "1")])
def test_a_count_or_a_keyword_in_words_does_not_replace_the_text(files, words, label):
    record = lines({"text": TEXT, "words": words, "label": label})
    table = f"text,words,label\n{TEXT},{words[0]},{label}\n"
    for content, name in (record, "a.jsonl"), (table, "a.csv"):
        assert [document.text for document in files.read(content, name, Role.INPUT)] == [TEXT]


@pytest.mark.parametrize("heading", ["id,title,price", "id,title,words"])
def test_a_table_without_a_text_column_has_its_headings_listed(files, heading):
    with pytest.raises(DataError, match=r"'id', 'title', .*--text-field"):
        files.read(f"{heading}\n1,{TEXT},3\n", "a.csv", Role.INPUT)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize("heading", ["title", "Họ và tên", "product_name"])
def test_a_single_column_under_a_clear_heading_needs_no_option(files, heading, name):
    documents = files.read(f"{heading}\nLan\nHuế, Vinh\n", name, Role.INPUT)
    assert [document.text for document in documents] == ["Lan", "Huế, Vinh"]


def test_the_only_column_of_a_parquet_file_is_the_text(files):
    pq.write_table(pa.table({"anything": [TEXT]}), path := files.folder / "a.parquet")
    assert [d.text for d in files.read(path.read_bytes(), path.name, Role.INPUT)] == [TEXT]
