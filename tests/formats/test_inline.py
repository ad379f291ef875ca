"""The formats that are read but not written."""

import pytest

from vnner.errors import DataError
from vnner.formats import read

TEXT = "Lan ở Đà\nNẵng và Huế.\n"
STANDOFF = (
    "T1\tPER 0 3\tLan\nR1\tLives Arg1:T1 Arg2:T2\nT2\tLOC 6 8;9 13\tĐà Nẵng\n"
    "#1\tAnnotatorNotes T1\tghi chú\nT3\tLOC 17 20\tHuế\n"
)


def found(documents):
    return [[" ".join(entity.text.split()) for entity in d.entities] for d in documents]


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT])
@pytest.mark.parametrize("names", [[""], ["a.ann"], ["a.txt"], ["a.ann", "a.txt"]])
def test_brat(files, text, names):
    folder = files.save(text, "brat/a.txt").parent
    files.save(STANDOFF, "brat/a.ann")
    files.save("[entities]\nPER\n", "brat/annotation.conf")
    files.save("Chưa ai gán nhãn.", "brat/b.txt")
    assert found(read([folder / name for name in names])) == [["Lan", "Đà Nẵng", "Huế"]]


def test_brat_offsets_may_count_the_byte_order_mark(files):
    files.save("\ufeffHuế đẹp", "marked/a.txt")
    assert found(read(files.save("T1\tLOC 1 4\tHuế\n", "marked/a.ann"))) == [["Huế"]]


@pytest.mark.parametrize("line", ["T2\tLOC 5 8\tHuế", "T2\tLOC năm tám"])
def test_brat_faults_name_the_annotation(files, line):
    files.save(TEXT, "broken/a.txt")
    with pytest.raises(DataError, match=r"a\.ann:2: "):
        list(read(files.save(f"T1\tPER 0 3\tLan\n{line}\n", "broken/a.ann").parent))


def test_enamex_may_nest(files):
    line = 'Ở <ENAMEX TYPE="ORG">Sở <enamex type=LOC>Huế</enamex></ENAMEX>, 1 < 2'
    expected = [("Tin", []), ("Ở Sở Huế, 1 < 2", [("Sở Huế", "ORG"), ("Huế", "LOC")])]
    assert files.labelled(f"Tin\n\n{line}\n") == expected


@pytest.mark.parametrize("line", ['<ENAMEX TYPE="LOC">Huế', "Huế</ENAMEX>", "<ENAMEX>H</ENAMEX>"])
def test_broken_enamex_is_refused(files, line):
    with pytest.raises(DataError, match=r":2: .*ENAMEX"):
        files.read(f"Tin\n{line}\n")


def test_a_brat_span_with_a_gap_is_an_entity_for_each_part(files):
    files.save("Lan/Minh", "gap/a.txt")
    assert found(read(files.save("T1\tPER 0 3;4 8\tLan Minh\n", "gap/a.ann"))) == [["Lan", "Minh"]]


RASA = {
    "lines": "đi [Huế](city) nhé\nchào\n",
    "value": "- đi [Huế](city:hue) nhé\n- chào\n",
    "markdown": "# Bot\n## intent:a\n- đi [Huế](city) nhé\n\n"
    "## synonym:b\n- HCM\n## intent:c\n* chào\n",
    "yaml": "nlu:\n- lookup: b\n  examples: |\n    - HCM\n- intent: a\n  examples: |\n"
    '    - đi [Huế]{"entity": "city", "role": "to"} nhé\n    - chào\n',
    "comment": "nlu:\n- intent: a\n  examples: |\n    - đi [Huế](city) nhé\n    # - [Vinh](city)\n"
    "    - chào\n",
    "list": "nlu:\n- intent: a\n  examples:\n  - text: |\n      đi [Huế](city) nhé\n  - chào\n",
}


@pytest.mark.parametrize("content", RASA.values(), ids=RASA)
def test_rasa(files, content):
    assert files.labelled(content) == [("đi Huế nhé", [("Huế", "city")]), ("chào", [])]


def test_broken_rasa_markup_is_refused_with_its_line(files):
    with pytest.raises(DataError, match=":5: this markup is broken"):
        files.read("nlu:\n- intent: a\n  examples: |\n    - chào\n    - đi [Huế](city\n")


@pytest.mark.parametrize(("tags", "line"), [("O B-to\n", 2), ("O B-to\nO\nO\n", 3), ("O\nO\n", 1)])
def test_parallel_files_must_match(files, tags, line):
    files.save("đi huế\nchào\n", "atis/seq.in"), files.save("flight\ngreet\n", "atis/label")
    with pytest.raises(DataError, match=f"seq.in:{line}: there are"):
        list(read(files.save(tags, "atis/seq.out").parent))


def test_a_part_of_speech_may_stand_between_a_word_and_its_tag(files):
    assert files.labelled("Huế/Np/B-LOC 2/9/M/O\n") == [("Huế 2/9", [("Huế", "LOC")])]


def test_a_rasa_type_may_hold_a_space_or_a_dot(files):
    [(_, found)] = files.labelled("từ [Huế](nơi đi) tới [Vinh](to.city)\n")
    assert found == [("Huế", "nơi đi"), ("Vinh", "to.city")]


def test_the_stories_in_a_rasa_folder_are_left_out(files, caplog):
    files.save('version: "3.1"\nstories:\n- story: a\n  steps: []\n', "bot/stories.yml")
    assert found(read(files.save(RASA["yaml"], "bot/nlu.yml").parent)) == [["Huế"], []]
    assert "stories.yml: this YAML file has no `nlu`" in caplog.text


def test_brat_fragments_may_come_in_any_order(files):
    files.save("Lan và bà Minh", "order/a.txt")
    path = files.save("T1\tPER 7 14;0 3\tbà Minh Lan\n", "order/a.ann")
    assert found(read(path)) == [["Lan", "bà Minh"]]


def test_the_value_of_a_rasa_entity_may_hold_brackets(files):
    content = "nlu:\n- intent: a\n  examples: |\n    - đi [SG](city:Sài Gòn (cũ)) nhé\n"
    assert files.labelled(content, "a.yml") == [("đi SG nhé", [("SG", "city")])]


def test_any_yaml_without_examples_is_left_out_of_a_rasa_folder(files, caplog):
    files.save("responses:\n  utter_a:\n  - text: chào\n", "replies/responses.yml")
    assert found(read(files.save(RASA["yaml"], "replies/nlu.yml").parent)) == [["Huế"], []]
    assert "responses.yml" in caplog.text
