"""One type for a name within a document."""

import re
from dataclasses import replace

import numpy as np
import pytest

import vnner
from vnner import Document
from vnner.model.folder import load_model, save_model
from vnner.model.vocabulary import Vocabulary
from vnner.tagging.consistency import unify_name_types
from vnner.tagging.span_arrays import SpanArrays
from vnner.text.layout import Layout

LABELS = ["DATE", "LOC", "ORG", "PER"]


def unified(*documents):
    """Returns the types after the vote. A document is written as `name/TYPE, name/TYPE`."""
    layout = Layout([Document(text) for text in documents], "syllable")
    found = re.finditer(r"(\w[\w ]*)/([A-Z]+)", layout.text)
    spans = SpanArrays.flat(*np.array([(*m.span(1), LABELS.index(m[2])) for m in found]).T)
    unify_name_types(spans, layout, LABELS)
    return " ".join(LABELS[number] for number in spans.types)


@pytest.mark.parametrize(
    ("document", "types"),
    [
        ("Leeds/ORG, Leeds/LOC, Leeds/ORG", "ORG ORG ORG"),
        ("Anna Berg/PER, Berg/PER, Berg/LOC", "PER PER PER"),
        ("Hà Lan/LOC, Hà Lan/LOC, Lan/PER", "LOC LOC PER"),
        ("Lê Thị Nga/PER, Nga/LOC", "PER LOC"),
        ("Tư/PER, Tư/PER, Tư/DATE", "PER PER DATE"),
    ],
)
def test_the_majority_decides_among_the_types_of_names(document, types):
    assert unified(document) == types


def test_other_documents_of_a_batch_do_not_vote():
    assert unified("Huế/PER, Huế/PER.", "Huế/LOC") == "PER PER LOC"


def test_a_saved_model_says_whether_its_names_are_unified(tmp_path):
    text = "Bà Huế bán hàng ở chợ. Con của bà Huế đã lớn. Tôi sống ở Huế."
    model, types = load_model("general"), {}
    for is_on in (False, True):
        old = model.vocabulary
        architecture = replace(old.architecture, consistent_names=is_on)
        vocabulary = Vocabulary(architecture, old.tables, old.lexicon)
        save_model(replace(model, vocabulary=vocabulary), tmp_path / str(is_on))
        types[is_on] = [each.label for each in vnner.load(tmp_path / str(is_on))(text).entities]
    assert types == {False: ["PER", "PER", "LOC"], True: ["PER", "PER", "PER"]}
