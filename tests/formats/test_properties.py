import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnner.document import Document, Entity
from vnner.errors import VnnerError
from vnner.formats import Role, write
from vnner.formats.registry import READERS, TOOLS, WRITERS
from vnner.text.schemes import SCHEMES
from vnner.text.spans import Span, from_tokens

LABELS = st.sampled_from(["LOC", "PATIENT_ID", "Tên người", "to.city-name"])
WORDS = ["Huế", "Hà Nội", "Hà_Nội", "#", "#SaPa", "O", "B-52", '"', ",", "<s>", "1", "😀", "_", "="]


@st.composite
def sentences(draw):
    groups = st.tuples(st.lists(st.sampled_from(WORDS), min_size=1, max_size=3), st.none() | LABELS)
    tokens, spans = [], []
    for words, label in draw(st.lists(groups, min_size=1, max_size=5)):
        spans += [Span(len(tokens), len(tokens) + len(words), label)] if label else []
        tokens += words
    return from_tokens(tokens, spans)


@st.composite
def texts(draw):
    text = draw(st.text(st.sampled_from('aế e\u0302😀\r\n\t"\\\u200d\x00'), min_size=1))
    edges = st.integers(0, len(text))
    spans = draw(st.sets(st.tuples(edges, edges, LABELS), max_size=4))
    order = sorted((start, -end, label) for start, end, label in spans if start < end)
    return Document(text, [Entity(s, -e, label, text[s:-e]) for s, e, label in order])


def essence(documents):
    return [(document.text, list(document.entities)) for document in documents]


@pytest.mark.parametrize("to", ["jsonl", "doccano", "label-studio"])
@given(data=st.data())
def test_any_span_survives_the_formats_with_offsets(files, to, data):
    # doccano does not quote a span's text, so one that cuts a word cannot be told from a slip.
    documents = data.draw(st.lists(sentences() if to == "doccano" else texts(), max_size=4))
    again = files.read(files.written(documents, to))
    assert essence(again) == essence(documents)


@pytest.mark.parametrize("to", ["conll", "conllu", "hf"])
@given(
    documents=st.lists(sentences(), min_size=1, max_size=4),
    scheme=st.sampled_from([scheme for scheme in SCHEMES if scheme != "IO"]),
)
def test_spans_of_whole_tokens_survive_the_formats_with_tags(files, to, documents, scheme):
    again = files.read(files.written(documents, to, scheme=scheme))
    assert essence(again) == essence(documents)
    assert [d.tokens for d in again] == [d.tokens for d in documents]


FRAGMENTS = [
    *'\n\n\n\t\t  ,;"{}[]:#_\r0-\ufeff',
    *("Huế", "O", " O\n", "\tB-LOC\n", "I-", "text", "word", "tag", "-DOCSTART-", "<s>", "²"),
    *('<ENAMEX TYPE="L">', "</ENAMEX>", "# global.columns = ID FORM NE\n", "1" + "\t_" * 9),
    *("nlu:\n", "- intent: a\n", "  examples: |\n", "[Huế](LOC)", "tokens,ner_tags\n", "'", "|O"),
]
KEYS = (
    "text data label entities tokens ner_tags annotations predictions "
    "result value labels start end score type to_name annotation_id id original_label"
)
VALUES = st.recursive(
    st.none()
    | st.integers(-1, 4)
    | st.floats()
    | st.sampled_from(["Huế ở", "B-LOC", "labels", ""]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
)
CONTENT = (
    st.binary()
    | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)
    | VALUES.map(json.dumps)
    | st.dictionaries(st.sampled_from(KEYS.split()), VALUES).map(
        lambda r: json.dumps({"text": "Huế ở", **r})
    )
)


@pytest.mark.parametrize("name", [None, *READERS, *TOOLS])
@given(content=CONTENT, role=st.sampled_from(Role), to=st.sampled_from(list(WRITERS)))
def test_any_input_gives_a_result_or_a_clear_error(files, name, content, role, to):
    if name == "brat":
        files.save(content, "any.ann")
    with suppress(VnnerError):
        documents = files.read(content, "any.txt" if name == "brat" else "a.txt", role, format=name)
        for document in documents:
            assert all(document.text[e.start : e.end] == e.text for e in document.entities)
        write(documents, io.StringIO(), to)
        files.written(documents, predicted=True)
