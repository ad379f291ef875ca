"""`--init` with rehearsal, and training in memory."""

import json
import pickle
from pathlib import Path

import pytest

import vnner
from vnner import DataError, Document, Entity, Tagger
from vnner.formats import write
from vnner.model.folder import load_model
from vnner.training.job import fit
from vnner.training.rehearsal import SENTENCES

WRITTEN = Path(__file__).parents[2] / "recipe" / "written"
PEOPLE = ["Lan", "Minh", "Hùng", "Thảo", "Dũng", "Hoa"]
DRUGS = ["panadol", "aspirin", "berberin"]


def document(text, **labels):
    spans = sorted((text.index(part), label, part) for label, part in labels.items())
    return Document(text, [Entity(at, at + len(part), label, part) for at, label, part in spans])


# Nobody labelled the places and phone numbers.
PRESCRIPTIONS = [
    document(f"Chị {who} ở Đà Nẵng, số 0900 000 12{n}, uống {drug} nhé", PER=who, DRUG=drug)
    for n, who in enumerate(PEOPLE)
    for drug in DRUGS
]


def found(tagger, text):
    return {entity.text: entity.label for entity in tagger(text).entities}


def test_init_adds_a_type_and_keeps_the_others(tmp_path, caplog):
    caplog.set_level("INFO")
    write(PRESCRIPTIONS, file := tmp_path / "train.jsonl")
    tagger = vnner.train(file, tmp_path / "model", init="general", dev=file, threads=1)
    assert found(tagger, "Anh Nam ở Huế, số 0911 222 333, uống aspirin nhé") == {
        "Nam": "PER",
        "Huế": "LOC",
        "0911 222 333": "PHONE",
        "aspirin": "DRUG",
    }
    assert tagger.record["curve"][-1]["dev_f1"] == 1  # The filled-in types are not errors.
    assert "--rehearsal 0" in caplog.text
    before, after = (
        vnner.evaluate(WRITTEN / "dev-news.jsonl", model, types="PER,ORG,LOC").micro.f1
        for model in ("general", tagger)
    )
    assert after > before - 0.025


def test_data_that_shares_no_type_is_a_new_task_unless_its_types_are_named():
    documents = [document(f"uống {drug} nhé", DRUG=drug) for drug in DRUGS]
    general = load_model("general")
    assert fit(documents, init=general, epochs=1).labels == ("DRUG",)
    extended = fit(documents, init=general, types=["DRUG"], epochs=1)
    assert set(extended.labels) == {"DRUG", *general.labels}


def test_a_type_that_was_looked_for_is_not_filled_in():
    model = fit(PRESCRIPTIONS, init=load_model("general"), types=["LOC"])
    assert set(found(Tagger(model), PRESCRIPTIONS[0].text).values()) == {"PER", "PHONE", "DRUG"}


def test_the_rehearsed_sentences_are_the_projects_own():
    lines = (line for file in WRITTEN.rglob("*.jsonl") for line in file.read_bytes().splitlines())
    assert set(SENTENCES.read_text("utf-8").splitlines()) < {json.loads(x)["text"] for x in lines}


def test_a_word_list_teaches_and_is_not_stored():
    documents = [document(f"mua {drug} và bánh mì", DRUG=drug) for drug in DRUGS]
    documents += [document(f"mua {food} và bánh mì") for food in ("gạo", "nước mắm", "dầu ăn")]
    word_list = [("dầu gió xanh", "DRUG"), ("Huế", "LOC")]
    models = fit(documents * 4), fit(documents * 4, word_list=word_list)
    plain, taught = (found(Tagger(model), "mua dầu gió xanh và bánh mì") for model in models)
    assert taught == {"dầu gió xanh": "DRUG"} != plain
    assert (models[1].labels, models[1].rules) == (("DRUG",), None)


def test_one_document_is_enough_and_none_is_refused():
    model = pickle.loads(pickle.dumps(fit([document("Lan ở Huế", LOC="Huế")])))
    assert found(Tagger(model), "Lan ở Huế") == {"Huế": "LOC"}
    for documents in ([], [Document("trời mưa")]):
        with pytest.raises(DataError, match="no entities"):
            fit(documents)


@pytest.mark.parametrize(("rule", "lowers"), [("panadol,DRUG", False), ("nhé,DRUG", True)])
def test_rules_that_lower_the_score_get_a_warning(rule, lowers, tmp_path, caplog):
    write(PRESCRIPTIONS, file := tmp_path / "train.jsonl")
    (rules := tmp_path / "rules.csv").write_text(f"phrase,type\n{rule}\n", "utf-8")
    vnner.train(file, tmp_path / "model", rules=rules, epochs=15, threads=1)
    assert ("rules lower F1 on the training data from 100.0 to 80.0" in caplog.text) == lowers
