import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import Document
from vnner.rules.patterns import compile_pattern

SENTENCE = "Bà Trần Thu Hà sống ở Cần Thơ."


def found(tagger, text, **options):
    return [(entity.text, entity.label) for entity in tagger(text, **options).entities]


@pytest.fixture(scope="module")
def only(general, rules_file):
    """A tagger that reports these rules' matches alone."""

    def make(*rules):
        types = {label for _, label in rules} - {"O"}
        return vnner.load(general, rules=rules_file(*rules), types=types)

    return make


@pytest.mark.parametrize(
    "typed",
    [
        "HÒA ĐÀ",
        "hoà   đà",
        "Hòa_Ðà",
        "hòa\u00a0đ\u200cà",
        unicodedata.normalize("NFD", "Hoà Đà"),
    ],
)
def test_a_phrase_matches_however_it_is_typed(only, typed):
    assert found(only((" Hòa Đà", "X")), f"😀 tới {typed}, nhé") == [(typed, "X")]


@pytest.mark.parametrize("text", ["vitamin B13", "vitamin B123", "vitamín B12", "vitamin\nB12"])
def test_other_digits_accents_and_lines_do_not_match(only, text):
    assert found(only(("vitamin B12", "X")), text) == []


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("toi o da nang – mai ve", ["da nang"]),
        ("TOI O DA NANG! Tôi bị da nang.", ["DA NANG"]),
        ("nha 4×12 o da nang", ["da nang"]),
        ("da nang long", []),
        ("bệnh da nang", []),
    ],
)
def test_a_phrase_matches_without_accents_in_a_sentence_that_has_none(only, text, matches):
    tagger = only(("Đà Nẵng", "X"), ("da nang lông", "O"), ("đa năng", "O"))
    assert [match for match, _ in found(tagger, text)] == matches


def test_a_phrase_crosses_a_wrapped_line_and_a_stop_but_no_record(only):
    tagger = only(("Yahoo! Việt Nam", "X"))
    assert found(tagger, "Yahoo! Việt\nNam", paragraphs=True) == [("Yahoo! Việt\nNam", "X")]
    assert [d.entities for d in tagger.tag_many(["Yahoo! Việt", "Nam", "", " "])] == [[]] * 4


def test_no_match_cuts_a_token(only):
    tagger = only(("Hà", "X"), ("Cần Thơ", "X"), ("/Nội/", "X"))
    assert tagger.tag_tokens([["Hà_Nội", "Hà", "Cần_Thơ"], []]) == [["O", "B-X", "B-X"], []]


words = st.lists(st.sampled_from("abc"), min_size=1, max_size=6).map(tuple)


@given(st.dictionaries(words, st.sampled_from("XO")), st.lists(st.sampled_from("abc"), max_size=30))
def test_the_longest_wins_and_then_the_leftmost(only, phrases, tokens):
    tagger = only(("z", "X"), *((" ".join(phrase), label) for phrase, label in phrases.items()))
    expected, free = ["O"] * len(tokens), set(range(len(tokens)))
    for length in range(6, 0, -1):
        for first in range(len(tokens)):
            span = range(first, first + length)
            if free.issuperset(span) and (label := phrases.get(tuple(tokens[first : span.stop]))):
                free -= set(span)
                if label == "X":
                    expected[first : span.stop] = ["B-X"] + ["I-X"] * (length - 1)
    assert tagger.tag_tokens([tokens]) == [expected]


def test_more_matches_than_units(only):
    tagger = only(*((" ".join("a" * n), "X") for n in range(1, 41)))
    assert [len(text.split()) for text, _ in found(tagger, "a " * 100)] == [40, 40, 20]


def test_a_rule_beats_the_model_and_scores_1(general, rules_file):
    tagger = vnner.load(general, rules=rules_file(("thu hà", "SONG")))
    assert found(tagger, SENTENCE) == [("Thu Hà", "SONG"), ("Cần Thơ", "LOC")]
    assert tagger(SENTENCE).entities[0].score == 1
    assert tagger(SENTENCE).entities[1] == general(SENTENCE).entities[1]


@pytest.mark.parametrize(
    ("forbidden", "left"),
    [
        ("cần thơ", ["Trần Thu Hà"]),
        ("ở Cần Thơ.", ["Trần Thu Hà"]),
        ("Hà sống", ["Cần Thơ"]),
        ("Bà Trần", ["Cần Thơ"]),
        ("Hà", ["Trần Thu Hà", "Cần Thơ"]),
        ("sống ở", ["Trần Thu Hà", "Cần Thơ"]),
    ],
)
def test_o_forbids_all_but_a_longer_name(general, rules_file, forbidden, left):
    tagger = vnner.load(general, rules=rules_file((forbidden, "O")))
    assert [text for text, _ in found(tagger, SENTENCE)] == left
    assert tagger.labels == general.labels


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_patterns_know_vietnamese_letters_in_any_form(only, form):
    text, name = (unicodedata.normalize(form, t) for t in ("ở phường Bến Nghé, ạ", "Bến Nghé"))
    assert found(only((r"/(?<=phường )\w+ \w+\b/", "X")), text) == [(name, "X")]


def test_patterns_match_whole_units_and_a_phrase_overrules_them(only):
    tagger = only((r"/\d{4}|\d{6} ?/", "X"), ("2020", "O"), ("/y*/", "X"))
    assert found(tagger, "a1234 123456 12345 2020 2021") == [("123456", "X"), ("2021", "X")]


def test_a_pattern_cannot_hang_the_run(only):
    slow = Document("a" * 80 + "b", place=vnner.errors.Place("in.txt", 7))
    with pytest.raises(vnner.DataError, match=r"in.txt:7: the pattern '\(a\|aa\)\+\$' takes too"):
        list(only(("/(a|aa)+$/", "X")).tag_documents([slow]))


def test_the_later_file_overrules_the_earlier(general, rules_file):
    files = [rules_file(("a b", "X"), ("c", "X"), ("/d/", "X")), rules_file(("a", "Y"), ("c", "Y"))]
    tagger = vnner.load(general, rules=files, types="X,Y")
    assert found(tagger, "a b c d a") == [("a b", "X"), ("c", "Y"), ("d", "X"), ("a", "Y")]


def test_a_verbose_pattern_may_end_in_a_comment():
    assert compile_pattern(r"(?x) B \d+  # a vitamin").findall("uống B12 đi") == ["B12"]
