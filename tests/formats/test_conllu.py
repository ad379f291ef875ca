import conllu
import pytest

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.formats import Role

SENTENCE = """\
# sent_id = 1
# text = Hà Nội đẹp
1-2\tHà Nội đẹp\t_\t_\t_\t_\t_\t_\t_\t_
1\tHà Nội\t_\tPROPN\t_\t_\t2\tnsubj\t_\tSpaceAfter=No|{}=B-LOC
2\tđẹp\t_\tADJ\t_\t_\t0\troot\t_\t_
2.1\tlà\t_\tAUX\t_\t_\t_\t_\t_\t_

"""
MEANT = [("Hà Nội đẹp", [("Hà Nội", "LOC")])]
PLUS = "# global.columns = ID FORM CONLL:NER\n1\tHà Nội\tB-LOC\n2\tđẹp\t*\n\n"


@pytest.mark.parametrize("content", [*map(SENTENCE.format, ["NER", "NE", "name"]), PLUS])
def test_tags_are_in_misc_or_a_named_column(files, content):
    assert files.labelled(content) == MEANT


def test_a_field_can_be_a_further_input(files):
    [document] = files.read(SENTENCE.format("NER"), columns=("upos",))
    assert document.columns == {"upos": ["PROPN", "ADJ"]}


def test_predictions_change_nothing_but_misc(files):
    original = SENTENCE.format("NE")
    [document] = files.read(original, role=Role.INPUT)
    output = files.written([document.with_entities([Entity(7, 10, "X", "đẹp")])], predicted=True)
    assert output == original.replace("B-LOC", "B-LOC|NER=O").replace("t\t_\t_", "t\t_\tNER=B-X")
    assert files.labelled(output) == MEANT
    assert files.labelled(output, role=Role.PREDICTED) == [("Hà Nội đẹp", [("đẹp", "X")])]


def test_plus_without_a_place_for_tags_gets_a_column(files):
    documents = files.read("# global.columns = ID FORM\n1\tHuế\n", role=Role.INPUT)
    [sentence] = conllu.parse(files.written(documents, predicted=True))
    assert dict(sentence[0]) == {"id": 1, "form": "Huế", "ner": "O"}


def test_text_becomes_conllu_that_the_library_reads(files):
    document = Document("Ở Huế.", [Entity(2, 5, "LOC", "Huế")])
    [sentence] = conllu.parse(files.written([document], "conllu"))
    assert sentence.metadata["text"] == "Ở Huế."
    assert sentence[1]["misc"] == {"SpaceAfter": "No", "NER": "B-LOC"}


def test_faults(files):
    with pytest.raises(DataError, match="no entity tags"):
        files.read(SENTENCE.format("Other").replace("B-LOC", "x"))
    with pytest.raises(DataError, match=":5: this line has 9 fields"):
        files.read(SENTENCE.format("NER").replace("ADJ\t", ""))


@pytest.mark.parametrize(("content", "field"), [(SENTENCE.format("NER"), "MISC"), (PLUS, "3")])
def test_the_gold_tags_are_refused_as_a_further_input(files, content, field):
    with pytest.raises(DataError, match=f"column {field} holds the tags"):
        files.read(content, columns=(field,))


@pytest.mark.parametrize("content", [SENTENCE.format("NER"), PLUS])
def test_predictions_leave_the_gold_however_often_they_are_made(files, content):
    for _ in range(2):
        [document] = files.read(content, role=Role.INPUT)
        content = files.written(
            [document.with_entities([Entity(7, 10, "X", "đẹp")])], predicted=True
        )
        assert files.labelled(content) == MEANT
        assert files.labelled(content, role=Role.PREDICTED) == [("Hà Nội đẹp", [("đẹp", "X")])]


@pytest.mark.parametrize(("comment", "text"), [("", "Huế."), ("# text = Huế  .\n", "Huế  .")])
def test_a_sentence_has_its_own_text(files, comment, text):
    rows = ["1\tHuế" + "\t_" * 7 + "\tSpaceAfter=No|NER=B-LOC", "2\t." + "\t_" * 8]
    assert files.labelled(comment + "\n".join(rows)) == [(text, [("Huế", "LOC")])]


def test_new_sentences_are_composed(files):
    text = "Hue\u0302\u0301"
    output = files.written([Document(text, [Entity(0, 5, "NO\u031bI", text)])], "conllu")
    assert output == "# sent_id = 1\n# text = Huế\n1\tHuế" + "\t_" * 7 + "\tNER=B-NƠI\n\n"


def test_gold_under_any_key_is_not_replaced_by_the_predictions_beside_it(files):
    [document] = files.read(SENTENCE.format("Tag"), role=Role.INPUT)
    output = files.written([document], predicted=True)
    assert files.labelled(output, tag_column="Tag") == MEANT
    assert files.labelled(output, role=Role.PREDICTED) == [("Hà Nội đẹp", [])]
    with pytest.raises(DataError, match=r"Tag or NER.*--tag-column"):
        files.read(output)


def test_word_boundaries_beside_the_gold_are_passed_over(files):
    assert files.labelled(SENTENCE.format("Seg=B-W|NER")) == MEANT


def test_what_the_library_would_drop_is_kept(files):
    original = "# a remark\n# a = 1\n# a = 2\n1\tHuế" + "\t_" * 7 + "\tA=1|A=2|B=\n\n"
    output = files.written(files.read(original, role=Role.INPUT), predicted=True)
    assert output == original.replace("B=", "B=|NER=O")


def test_plus_may_have_one_field_but_none_twice(files):
    assert files.read("# global.columns = FORM\nHuế\n", role=Role.INPUT)[0].tokens == ["Huế"]
    with pytest.raises(DataError, match="names a field twice"):
        files.read("# global.columns = FORM NER NER\nHuế\tO\tO\n")
