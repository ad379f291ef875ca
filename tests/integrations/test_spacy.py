import pickle

import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

TEXT = "Thầy Nguyễn Văn Hòa dạy ở cơ sở Thủ Đức phải không ạ?"


@pytest.fixture
def nlp(model_folder):
    nlp = spacy.blank("xx")
    nlp.add_pipe("vnner", config={"model": str(model_folder)})
    return nlp


def entities(doc):
    return [(s.start_char, s.end_char, s.label_, s.text, s._.score) for s in doc.ents]


def test_ents_are_the_taggers(nlp, tagger):
    assert entities(nlp(TEXT)) == tagger(TEXT).entities != []


def test_pipe(nlp):
    texts = [TEXT, "", "Học phí 5 triệu"]
    assert list(map(entities, nlp.pipe(texts))) == [entities(nlp(text)) for text in texts]


def test_earlier_entities_stay(nlp):
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 0, 2, "MINE")]
    assert [span.label_ for span in nlp(doc).ents] == ["MINE", "CAMPUS"]


def test_a_saved_pipeline_loads(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert entities(spacy.load(tmp_path)(TEXT)) == entities(nlp(TEXT))


def test_scores_come_back_from_other_processes(nlp, tagger):
    sent = pickle.dumps(nlp)
    Span.remove_extension("score")  # as in a process that has made no component yet
    docs = pickle.loads(sent).pipe([TEXT] * 2, n_process=2, batch_size=1)
    assert list(map(entities, docs)) == [tagger(TEXT).entities] * 2


def test_evaluate_scores_the_entities(nlp, tagger):
    gold = [entity.identity for entity in tagger(TEXT).entities[1:]]
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc(TEXT), {"entities": gold})])
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)


def test_spans_have_values_on_request():
    nlp = spacy.blank("xx")
    nlp.add_pipe("vnner", config={"values": True, "threads": 1})
    [span] = nlp("Tổng cộng là 15 triệu đồng.").ents
    assert (span._.values["amount"], span._.values["currency"]) == (15_000_000, "VND")
