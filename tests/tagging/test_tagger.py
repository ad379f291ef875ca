import multiprocessing
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner.text.schemes import encode
from vnner.text.spans import Adjustments, flat_spans, from_tokens

QUESTION = "Thầy Nguyễn Văn Hòa dạy ở cơ sở Thủ Đức phải không ạ?"

words = st.sampled_from([*QUESTION.split(), "cơ_sở", "Thủ Đức,ạ", "_", "", "5", "triệu", "😀"])


@pytest.fixture(scope="module")
def texts(data):
    return [document.text for document in vnner.read(data / "train.conll")]


def found(document):
    return [(entity.label, entity.score) for entity in document.entities]


def test_entities(tagger):
    entities = tagger(QUESTION).entities
    assert [(entity.text, entity.label) for entity in entities] == [
        ("Nguyễn Văn Hòa", "PERSON"),
        ("cơ sở Thủ Đức", "CAMPUS"),
    ]


@pytest.mark.parametrize(
    "retyped",
    [
        unicodedata.normalize("NFD", QUESTION),
        QUESTION.replace("Hòa", "Hoà"),
        QUESTION.replace("Đ", "Ð"),
        QUESTION.replace(" ", " \u200c\u00a0"),
        QUESTION.replace("cơ sở", "cơ_sở").replace("?", " ?"),
    ],
)
def test_other_spellings_get_the_same_entities_and_scores(tagger, retyped):
    result = tagger(retyped)
    assert result.text == retyped
    assert found(result) == found(tagger(QUESTION))


@given(st.lists(words | st.text(st.characters(), max_size=5)).map(" ".join))
def test_offsets_index_the_untouched_text(tagger, text):
    end = 0
    for entity in tagger(text).entities:
        assert end <= entity.start < entity.end
        assert text[entity.start : entity.end] == entity.text
        assert 0 <= entity.score <= 1
        end = entity.end


@given(st.lists(st.lists(words), max_size=4))
def test_entities_keep_the_users_tokens_whole(tagger, sentences):
    documents = tagger.tag_documents(map(from_tokens, sentences))
    for tokens, tags, document in zip(
        sentences, tagger.tag_tokens(sentences), documents, strict=True
    ):
        changes = Adjustments()
        spans = flat_spans(document.entities, *document.token_offsets(), changes)
        assert not changes
        assert tags == encode(spans, len(tokens), "BIO")


def test_results_depend_on_neither_batch_nor_threads(model_folder, texts):
    alone = list(map(vnner.load(model_folder, threads=1), texts))
    assert list(vnner.load(model_folder, threads=3).tag_many(texts * 10)) == alone * 10


def test_threads_share_a_tagger_while_its_cache_turns_over(model_folder, texts, monkeypatch):
    expected = list(vnner.load(model_folder).tag_many(texts))
    monkeypatch.setattr("vnner.tagging.gate_cache._BYTES", 50_000)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(vnner.load(model_folder), texts * 2)) == expected * 2


def test_a_tagger_can_be_sent_to_another_process(tagger, texts):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(tagger, texts[:20]) == list(tagger.tag_many(texts[:20]))


def test_tag_many_is_lazy(tagger):
    assert list(islice(tagger.tag_many(repeat(QUESTION)), 2)) == [tagger(QUESTION)] * 2


def test_min_score(tagger, texts):
    everything = [e for document in tagger.tag_many(texts) for e in document.entities]
    sure = [e for document in tagger.tag_many(texts, min_score=0.9) for e in document.entities]
    assert everything != sure == [entity for entity in everything if entity.score >= 0.9]


def test_scores_can_be_skipped_unless_they_filter(tagger):
    entities, documents = tagger(QUESTION).entities, [vnner.Document(QUESTION)]
    [quick] = tagger.tag_documents(documents, scored=False)
    assert quick.entities == [entity._replace(score=None) for entity in entities]
    [filtered] = tagger.tag_documents(documents, scored=False, min_score=0.01)
    assert filtered.entities == entities


def test_a_name_cut_by_a_line_break_is_found_in_paragraphs(tagger):
    wrapped = QUESTION.replace("Văn ", "Văn\n")
    assert found(tagger(wrapped, paragraphs=True)) == found(tagger(QUESTION))


def test_endless_input_is_tagged_to_its_end(tagger):
    text = "em học ở cơ sở Thủ Đức thì sao " * 8000 + "x" * 200_000
    assert [entity.text for entity in tagger(text).entities] == ["cơ sở Thủ Đức"] * 8000


@pytest.mark.parametrize("paragraphs", [False, True])
def test_a_long_text_gives_the_same_entities_in_parts(tagger, texts, monkeypatch, paragraphs):
    documents = [QUESTION, "\n\n".join(texts), QUESTION]
    expected = list(tagger.tag_many(documents, paragraphs=paragraphs))
    monkeypatch.setattr("vnner.tagging.base_tagger._MAX_LAYOUT_CHARACTERS", 3000)
    monkeypatch.setattr("vnner.text.layout.batch_by_length.__defaults__", (None, 3000))
    assert list(tagger.tag_many(documents, paragraphs=paragraphs)) == expected


def test_a_string_is_not_taken_for_a_list(tagger):
    with pytest.raises(TypeError):
        tagger.tag_many(QUESTION)
    with pytest.raises(TypeError):
        tagger.tag_tokens(QUESTION.split())


def test_tagging_and_scoring_import_neither_torch_nor_numba(tagger, model_folder, data):
    tagger(QUESTION)  # compiles the kernels, if nothing has yet
    script = (
        "import sys, vnner, vnner.cli; vnner.evaluate(*sys.argv[1:]);"
        "print({'torch', 'numba'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, data / "dev.conll", model_folder]
    assert subprocess.check_output(command, text=True).strip() == "set()"
