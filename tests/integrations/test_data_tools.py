"""Results in pandas, pyarrow and FastAPI, and as the records that the command writes."""

import io
import json

import pandas as pd
import pyarrow as pa
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

import vnner
from vnner import Entity

TEXT = "Thầy Nguyễn Văn Hòa dạy ở cơ sở Thủ Đức phải không ạ?"
FIELDS = ["start", "end", "label", "text", "score"]
FILES = {
    "doccano.jsonl": json.dumps({"id": 7, "text": TEXT, "label": [[5, 19, "PER"]]}),
    "own.jsonl": json.dumps({"text": TEXT, "entities": [{"start": 5, "end": 19, "label": "PER"}]}),
    "columns.conll": "Thầy O\nHòa B-PER\n\nạ O\n",
}


def written(command, *arguments, **options):
    command(*arguments, output=(out := io.StringIO()), to="jsonl", **options)
    return list(map(json.loads, out.getvalue().splitlines()))


@pytest.mark.parametrize("text", [TEXT, ""])
def test_a_result_is_the_record_that_predict_writes(tagger, text):
    assert [tagger(text).to_dict()] == written(vnner.predict, model=tagger, text=text)


@pytest.mark.parametrize("name", FILES)
def test_so_is_a_document_from_a_file_and_its_gold_is_what_convert_writes(tagger, tmp_path, name):
    (file := tmp_path / name).write_text(FILES[name], "utf-8")
    gold = list(vnner.read(file))
    assert [each.to_dict() for each in gold] == written(vnner.convert, file)
    predicted = [each.to_dict() for each in tagger.tag_documents(gold)]
    assert predicted == written(vnner.predict, file, tagger)


def test_an_entity_is_a_tuple_too():
    entity = Entity(0, 3, "PER", "Lan")
    assert (*entity[:3], entity[-1]) == (0, 3, "PER", None)
    assert {entity} == {(0, 3, "PER", "Lan", None)}


def test_tables_have_the_field_names(tagger):
    document = tagger(TEXT)
    rows = pd.DataFrame(document.entities).to_dict("records")
    assert rows == document.to_dict()["entities"] and list(rows[0]) == FIELDS
    table = pa.Table.from_pylist([tagger("").to_dict(), document.to_dict()])
    assert table["entities"].to_pylist() == [[], rows]


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_missing_value_names_its_row(tagger, dtype):
    with pytest.raises(TypeError, match=r"row 2, counted from 0, is (nan|<NA>)"):
        list(tagger.tag_many(pd.Series([TEXT, "", float("nan")], dtype=dtype)))


def test_a_web_response_has_the_field_names(tagger):
    app, document = FastAPI(), tagger(TEXT)
    app.get("/record")(lambda: document.to_dict())
    app.get("/entities")(lambda: document.entities)
    app.get("/declared", response_model=list[Entity])(lambda: document.entities)
    client = TestClient(app)
    entities = client.get("/entities").json()
    assert list(entities[0]) == FIELDS
    assert client.get("/record").json() == {"text": TEXT, "entities": entities}
    assert client.get("/declared").json() == entities
    declared = app.openapi()["paths"]["/declared"]["get"]["responses"]["200"]["content"]
    assert list(declared["application/json"]["schema"]["items"]["properties"]) == FIELDS
