"""Three rules that hold for every format and every command."""

import io
import json
import logging
import re
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import DataError, ReadOptions, UsageError
from vnner.formats import Role
from vnner.text.spans import Span, from_tokens

WORDS = ["Lan", "ở", "Huế", "đẹp", "5kg", "Tenda", "Hà_Nội"]
# Among them are names that chunks and word boundaries have too.
TYPES = st.sampled_from(["PER", "LOC", "AP", "NP", "VP", "W"])


def spans_over(count):
    labels = st.lists(st.none() | TYPES, min_size=count, max_size=count)
    return labels.map(lambda each: [Span(i, i + 1, label) for i, label in enumerate(each) if label])


@st.composite
def corpora(draw):
    """Sentences of which the first has an entity."""
    sentences = draw(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4), max_size=4))
    first = from_tokens(["Vinh", "xa"], [Span(0, 1, draw(TYPES))])
    return [first, *(from_tokens(tokens, draw(spans_over(len(tokens)))) for tokens in sentences)]


def tags(document):
    labels = {entity.start: f"B-{entity.label}" for entity in document.entities}
    return [labels.get(start, "O") for start in document.token_offsets()[0]]


def marked(document, pattern):
    pairs = zip(document.tokens, tags(document), strict=True)
    return " ".join(word if tag == "O" else pattern.format(word, tag[2:]) for word, tag in pairs)


def plus(document):
    return (
        "".join(f"{w}\t{t}\n" for w, t in zip(document.tokens, tags(document), strict=True)) + "\n"
    )


BY_HAND = {
    "a.csv": ("tokens,ner_tags\n", lambda d: f'"{d.tokens}","{tags(d)}"\n'),
    "a.tsv": ("id\ttext\ttags\n", lambda d: f"7\t{d.text}\t{' '.join(tags(d))}\n"),
    "a.yml": ("nlu:\n- intent: hoi\n  examples: |\n", lambda d: f"    - {marked(d, '[{}]({})')}\n"),
    "a.muc": ("", lambda d: marked(d, '<ENAMEX TYPE="{1}">{0}</ENAMEX>') + "\n"),
    "a.conllup": ("# global.columns = FORM NER\n", plus),
}
WRITTEN = ["conll", "conllu", "jsonl", "doccano", "hf", "label-studio"]
KINDS = st.sampled_from([*BY_HAND, *WRITTEN])


def content_of(files, documents, kind):
    if kind in WRITTEN:
        return files.written(documents, kind)
    heading, line = BY_HAND[kind]
    return heading + "".join(map(line, documents))


def essence(documents):
    return [(d.text, [entity.identity for entity in d.entities]) for d in documents]


@contextmanager
def messages():
    handler = logging.StreamHandler(log := io.StringIO())
    logging.getLogger("vnner").addHandler(handler)
    try:
        yield log
    finally:
        logging.getLogger("vnner").removeHandler(handler)


@given(documents=corpora(), kind=KINDS, to=st.sampled_from([*WRITTEN, "parquet"]))
def test_every_record_and_label_reaches_the_output(files, documents, kind, to):
    path = files.save(content_of(files, documents, kind), kind)
    assert vnner.convert(path, to, files.folder / "out") == len(documents)
    again = vnner.read(files.folder / "out")
    # Where text is cut into units, an underscore parts two.
    assert [(t.replace("_", " "), e) for t, e in essence(again)] == [
        (t.replace("_", " "), e) for t, e in essence(documents)
    ]


@given(states=st.lists(st.sampled_from(["done", "untouched", "cancelled"]), min_size=1))
def test_a_record_that_does_not_is_counted(files, states):
    answers = {"done": [{"result": []}], "untouched": [], "cancelled": [{"was_cancelled": True}]}
    tasks = [{"data": {"text": "Huế"}, "annotations": answers[state]} for state in states]
    with messages() as log:
        written = len(files.read(json.dumps(tasks), unlabelled="keep"))
    counted = log.getvalue().count("left out") + sum(
        map(int, re.findall(r"(\d+) more", log.getvalue()))
    )
    assert (written, counted) == (states.count("done"), len(states) - written)


FOLDER = {
    "a.conll": "Huế B-LOC\n",
    "b/c.jsonl": '{"text": "Vinh", "label": [[0, 4, "LOC"]]}\n',
    "columns.txt": "Lan B-PER\n",
    "notes.txt": "Chưa ai gán nhãn.\n",
    "annotation.conf": "[entities]\n",
    ".hidden.conll": "Huế B-LOC\n",
}


@given(names=st.sets(st.sampled_from(sorted(FOLDER))))
def test_every_file_of_a_folder_is_read_or_named(files, names):
    folder = "-".join(["folder", *(str(sorted(FOLDER).index(name)) for name in sorted(names))])
    files.save("Huế", f"{folder}/x.txt"), files.save("T1\tLOC 0 3\tHuế\n", f"{folder}/x.ann")
    paths = [files.save(FOLDER[name], f"{folder}/{name}") for name in names]
    with messages() as log:
        read = {document.place.file for document in vnner.read(files.folder / folder)}
    assert all((str(path) in read) != (str(path) in log.getvalue()) for path in paths)


@given(documents=corpora(), kind=KINDS, data=st.data())
def test_what_check_calls_broken_the_other_commands_refuse(files, documents, kind, data):
    content = content_of(files, documents, kind)
    at = data.draw(st.integers(0, len(content) - 1))
    slip = data.draw(st.sampled_from(["", " ", "\t", "\n", '"', ",", "9", "x"]))
    path = files.save(content[:at] + slip + content[at + data.draw(st.integers(0, 4)) :], kind)
    broken = bool(vnner.check(path).faults)
    try:
        vnner.convert(path, "jsonl", io.StringIO())
    except DataError:
        assert broken
    else:
        assert not broken
    if broken:
        with pytest.raises(DataError):
            vnner.evaluate(path, pred=path)
        with pytest.raises(DataError):
            vnner.train(path, files.folder / "model")


OPTIONS = {
    "text_field": "nowhere",
    "token_column": "99",
    "tag_column": "nowhere",
    "labels": ("O", "B-NOWHERE"),
    "columns": ("nowhere",),
    "format": "parallel",
}


@given(documents=corpora(), kind=KINDS, option=st.sampled_from(sorted(OPTIONS)))
def test_an_option_that_fits_nothing_in_a_file_is_refused(files, documents, kind, option):
    path = files.save(content_of(files, documents, kind), kind)
    with pytest.raises((UsageError, DataError)):
        vnner.convert(
            path, "jsonl", io.StringIO(), options=ReadOptions(**{option: OPTIONS[option]})
        )


@pytest.mark.parametrize("option", ["paragraphs", "whole"])
def test_an_option_is_refused_unless_some_file_uses_it(files, option):
    paths = [files.save("Lan ở Huế\n", "a.txt"), files.save("Huế B-LOC\n", "b.conll")]
    assert len(list(vnner.read(paths, Role.INPUT, ReadOptions(**{option: True})))) == 2
    with pytest.raises(UsageError, match=f"--{option} has no use"):
        list(vnner.read(paths[1], Role.INPUT, ReadOptions(**{option: True})))


KEEP_GOLD = {
    "conll": (None, "conll"),
    "conllu": (None, "conllu"),
    "a.conllup": (None, "conllu"),
    "a.yml": (),
    "a.muc": (),
}


@given(documents=corpora(), kind=KINDS, to=st.sampled_from([None, *WRITTEN]), data=st.data())
def test_predictions_and_gold_are_never_taken_for_each_other(files, documents, kind, to, data):
    inputs = files.read(content_of(files, documents, kind), kind, Role.INPUT)
    guesses = [from_tokens(d.tokens, data.draw(spans_over(len(d.tokens)))) for d in documents]
    scored = ([entity._replace(score=0.5) for entity in guess.entities] for guess in guesses)
    tagged = [d.with_entities(next(scored)) if d.text else d for d in inputs]
    output = files.written(tagged, to, predicted=True)

    def labels(documents):
        return [[entity.identity for entity in document.entities] for document in documents]

    assert labels(files.read(output, role=Role.PREDICTED)) == labels(guesses)
    # Where the output has room for one set of labels alone, it has no gold to mistake.
    if to in KEEP_GOLD.get(kind, (None, "jsonl", "doccano", "hf", "label-studio")):
        try:
            assert labels(files.read(output)) == labels(documents)
        except DataError as error:
            assert "--tag-column" in error.message
