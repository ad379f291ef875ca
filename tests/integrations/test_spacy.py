import pytest
import spacy
from spacy.tokens import Span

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
