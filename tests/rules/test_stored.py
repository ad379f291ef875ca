import os
import pickle
import shutil

import pytest
import spacy

import vnner

TEXT = "uống zorbamycin 5 mg với quuxol"
TINY = {"epochs": 1, "threads": 1}


def by_rule(tagger):
    return [(e.text, e.label) for e in tagger(TEXT).entities if e.label in ("DRUG", "DOSE")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("stored") / "model"
    rules = folder.with_name("rules.csv")
    rules.write_text("phrase,pattern,type,value\nZorbamycin,,DRUG,Z1\n,\\d+ mg,DOSE,D1\n", "utf-8")
    vnner.train(data / "dev.conll", folder, rules=rules, hidden_size=16, **TINY)
    return folder


def test_stored_rules_apply_and_survive_pickling(folder):
    tagger = pickle.loads(pickle.dumps(vnner.load(folder)))
    assert by_rule(tagger) == [("zorbamycin", "DRUG"), ("5 mg", "DOSE")]
    assert by_rule(vnner.load(also=folder)) == by_rule(tagger)
    assert list(tagger.matcher.values([tagger(TEXT)])[0].values()) == ["Z1", "D1"]


def test_the_folder_does_not_spell_the_phrases(folder):
    assert not any(b"orbamycin" in file.read_bytes() for file in folder.iterdir())


def test_given_rules_overrule_stored_ones(folder, rules_file):
    assert by_rule(vnner.load(folder, rules=rules_file(("zorbamycin", "O")))) == [("5 mg", "DOSE")]


def test_init_keeps_them_and_can_replace_its_own_folder(folder, data, rules_file, tmp_path):
    own, more = shutil.copytree(folder, tmp_path / "model"), rules_file(("quuxol", "DRUG"))
    vnner.train(data / "dev.conll", own, init=own, rules=more, overwrite=True, **TINY)
    assert [text for text, _ in by_rule(vnner.load(own))] == ["zorbamycin", "5 mg", "quuxol"]


@pytest.mark.parametrize("name", ["rules.json", "rules.safetensors"])
def test_lost_rules_are_an_error(folder, tmp_path, name):
    (shutil.copytree(folder, tmp_path / "model") / name).unlink()
    with pytest.raises(vnner.ModelError, match=f"{name}: this part of the model is missing"):
        vnner.load(tmp_path / "model")


def test_spacy(folder, rules_file):
    nlp, rules = spacy.blank("xx"), str(rules_file(("quuxol", "DRUG")))
    nlp.add_pipe("vnner", config={"also": [str(folder)], "rules": rules, "types": ["DRUG"]})
    assert [span.text for span in nlp(TEXT).ents] == ["zorbamycin", "quuxol"]


@pytest.mark.skipif(os.name != "posix", reason="under Wine, Dask hangs as it sets its clock")
def test_workers_use_rules_and_notice_other_ones(folder, rules_file, tmp_path):
    (tmp_path / "in.txt").write_text(TEXT + "\n", "utf-8")
    files = tmp_path / "in.txt", "general", tmp_path / "parts"
    settings = {"also": folder, "rules": rules_file(("quuxol", "DRUG")), "types": "DRUG"}
    vnner.predict(*files, workers=1, **settings)
    [part] = (tmp_path / "parts").glob("[!.]*")
    [document] = vnner.read(part, vnner.formats.Role.PREDICTED)
    assert [entity.text for entity in document.entities] == ["zorbamycin", "quuxol"]
    for change in ({"rules": rules_file(("uống", "DRUG"))}, {"types": "DOSE"}):
        with pytest.raises(vnner.VnnerError, match="model"):
            vnner.predict(*files, workers=1, **settings | change)
