import pickle
from dataclasses import FrozenInstanceError

import pytest

import vnner
from vnner import DataError, Document, Entity


def test_a_document_is_frozen_and_can_be_sent():
    document = Document("Lan, Minh", [Entity(0, 3, "PER", "Lan")], ["Lan", ",", "Minh"])
    with pytest.raises(FrozenInstanceError):
        document.text = "Mai"
    assert pickle.loads(pickle.dumps(document)) == document
    assert document.token_offsets() == ([0, 3, 5], [3, 4, 9])


@pytest.mark.parametrize(
    "fields",
    [
        {"tokens": ["Lan", "Minh"]},
        {"tokens": ["Lan", ","]},
        {"tokens": ["Minh", ",", "Lan"]},
        {"tokens": ["Lan,", "Minh"], "columns": {"pos": ["Np"]}},
        {"entities": [Entity(0, 3, "PER", "Mai")]},
        {"entities": [Entity(5, 12, "PER", "Minh")]},
        {"entities": [Entity(3, 3, "PER", "")]},
    ],
)
def test_a_wrong_one_cannot_be_made(fields):
    with pytest.raises(DataError):
        Document("Lan, Minh", **fields)


def test_entities_come_in_order():
    entities = [Entity(5, 9, "PER", "Minh"), Entity(0, 3, "PER", "Lan")]
    assert Document("Lan, Minh").with_entities(entities).entities == entities[::-1]


def test_tokens_are_tagged_alike_however_they_are_spaced():
    tagger, tokens = vnner.load(threads=1), ["Chị", "Lan", ",", "5", "kg", "ở", "Hà_Nội"]
    texts = ["  Chị Lan, 5kg\nở  Hà_Nội ", " ".join(tokens)]
    documents = [Document(text, tokens=tokens) for text in texts]
    first, _, second = tagger.tag_documents([documents[0], Document("", tokens=[]), documents[1]])
    assert [e[2:] for e in first.entities] == [e[2:] for e in second.entities]
    assert [entity.text for entity in second.entities] == ["Lan", "Hà_Nội"]
