import unicodedata

import pytest

from vnner.errors import DataError
from vnner.formats import Role

CLEAN = "Lan B-PER\nở O\nĐà B-LOC\nNẵng I-LOC\n, O\n\nHuế B-LOC\nđẹp O\n"
MEANT = [
    ("Lan ở Đà Nẵng ,", [("Lan", "PER"), ("Đà Nẵng", "LOC")]),
    ("Huế đẹp", [("Huế", "LOC")]),
]
TABS = CLEAN.replace(" ", "\t")
CSV = CLEAN.replace(",", '","').replace(" ", ",")


def each_row(template):
    rows = [line.split() for line in CLEAN.splitlines()]
    return "".join((template.format(*row, n=n) if row else "") + "\n" for n, row in enumerate(rows))


SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n \n\n") + "\n\n",
    "line of tabs": TABS.replace("\n\n", "\n\t\t\n"),
    "tabs": TABS,
    "tabs and spaces": CLEAN.replace("ở ", "ở\t"),
    "spaces and tabs": TABS.replace("ở\t", "ở "),
    "aligned": each_row("  {:8}{} "),
    "aligned with tabs": TABS.replace("ở\t", "ở\t\t").replace("Đà\t", "Đà\t\t"),
    "empty first column": each_row("\t{}\t{}"),
    "commas": CSV.replace("\n\n", "\n,\n"),
    "unquoted commas": CLEAN.replace(" ", ","),
    "semicolons": CLEAN.replace(" ", ";"),
    "heading": "Token\tNER_Tag\n" + TABS,
    "title and heading": "Dữ liệu,\n,\nword,tag\n" + CSV,
    "heading of any names": "Chữ,Loại\n" + CSV,
    "ids first": each_row("c1-{n}\t{}\t{}"),
    "remarks": "word,tag,remarks\n" + CSV.replace("B-PER", "B-PER,xem lại"),
    "tags first": "".join("\t".join(row.split()[::-1]) + "\n" for row in CLEAN.splitlines()),
    "short title": "Báo cáo\t\n\t\n" + TABS,
    "title": "Dữ liệu gán nhãn\n\n" + CLEAN,
    "document mark": "-DOCSTART- -X- -X- O\n\n" + CLEAN,
    "document mark alone": CLEAN.replace("\n\n", "\n-DOCSTART- O\n"),
    "comments": "# newdoc\n# text = Nhóm máu O\n" + CLEAN.replace("Huế", "# câu hai\nHuế"),
    "vlsp": "<title>Tin mới</title>\n<s>\n"
    + each_row("{}\tN\tB-NP\t{}\tO").replace("\n\n", "\n</s>\n<s>\n")
    + "</s>\n",
    "conll 2003": each_row("{} NNP I-NP {}"),
    "universal ner": "# sent_id = 1\n" + each_row("{n}\t{}\t{}\t-\t-"),
    "wikiann": each_row("vi:{}\t{}"),
    "sentence numbers": "Sentence #,Word,POS,Tag\nSentence: 1,Lan,Np,B-PER\n,ở,E,O\n,Đà,Np,B-LOC\n"
    ',Nẵng,Np,I-LOC\n,",",CH,O\nSentence: 2,Huế,Np,B-LOC\n,đẹp,A,O\n',
    "empty row": "sentence_id,word,tag\n1,Lan,B-PER\n,,\n1,ở,O\n1,Đà,B-LOC\n"
    '1,Nẵng,I-LOC\n1,",",O\n\n2,Huế,B-LOC\n2,đẹp,O\n',
    "lower case and zero": CLEAN.replace("B-", "b-").replace("I-", "i-").replace(" O", " 0"),
    "zero for O": CLEAN.replace(" O", " 0"),
    "underscore for O": CLEAN.replace(" O", " _"),
    "one tag in lower case": CLEAN.replace("Đà B-LOC", "Đà b-loc"),
    "underscore after prefix": CLEAN.replace("-", "_"),
    "types alone": CLEAN.replace("B-", "").replace("I-", ""),
}


HEADED = [name for name in SAVED if "title" in name or "heading" in name]
HEADED += ["remarks", "sentence numbers", "empty row"]


@pytest.mark.parametrize("name", ["data.txt", "data.conll", "data.csv"])
@pytest.mark.parametrize("variant", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(files, variant, name):
    content = SAVED[variant]
    assert files.labelled(content, name) == MEANT
    if variant in HEADED and name == "data.txt":
        with pytest.raises(DataError, match=r":1: most lines .*--from conll"):
            files.read(content, name, Role.INPUT)
        return
    tokens = [d.tokens for d in files.read(content, name, Role.INPUT) if d.tokens != []]
    assert tokens == [text.split() for text, _ in MEANT]


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_predictions_are_a_last_column_that_leaves_the_gold(files, content):
    documents = files.read(content, "data.conll", Role.INPUT)
    gold = iter(files.read(content))
    guesses = [d.with_entities(next(gold).entities[1:]) if d.tokens else d for d in documents]
    output = files.written(guesses, predicted=True)
    assert files.labelled(output) == MEANT
    assert files.labelled(output, role=Role.PREDICTED) == [(t, found[1:]) for t, found in MEANT]


def test_the_same_lines_come_back(files):
    documents = files.read("-DOCSTART-\tO\n\n\n# id = 1\nHà Nội\tB-LOC\n\nxa\tO", role=Role.INPUT)
    expected = "-DOCSTART-\tO\tO\n\n\n# id = 1\nHà Nội\tB-LOC\tO\n\nxa\tO\tO\n"
    assert files.written(documents, predicted=True) == expected


def test_a_hash_may_be_a_token(files):
    [document] = files.read("# sent_id = 1\n#SaPa B-LOC\n# O\n1 O")
    assert document.tokens == ["#SaPa", "#", "1"]
    assert document.place.line == 2


@pytest.mark.parametrize("row", ["Hà Nội\tB-LOC", "Hà_Nội B-LOC", "Hà Nội B-LOC"])
def test_a_word_of_two_syllables_is_one_token(files, row):
    [document] = files.read(f"{row}\nđẹp O\n")
    assert list(document.tokens) == [row[:6], "đẹp"]


@pytest.mark.parametrize(
    "tags",
    [
        "I-LOC B-LOC I-LOC I-LOC",
        "B-LOC B-LOC I-LOC I-LOC",
        "S-LOC B-LOC I-LOC E-LOC",
        "U-LOC B-LOC I-LOC L-LOC",
        "S-LOC B-LOC M-LOC E-LOC",
        "E-LOC I-LOC I-LOC I-LOC",
        "LOC-B LOC-B LOC-I LOC-I",
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_every_scheme_gives_the_same_spans(files, tags, strict):
    if strict and tags.startswith("I-"):
        tags = "B" + tags[1:]
    content = "\n".join(map(" ".join, zip(["Huế", "Hồ", "Chí", "Minh"], tags.split(), strict=True)))
    assert files.labelled(content, strict=strict)[0][1] == [("Huế", "LOC"), ("Hồ Chí Minh", "LOC")]


@pytest.mark.parametrize("tags", [("I-ORG", "I-ORG"), ("B-ORG", "I-ORG\n\nHuế S-LOC\nVinh S-LOC")])
def test_an_ill_formed_span_is_no_entity_only_when_strict(files, tags):
    content = "ở O\nBộ {}\nYT {}\n".format(*tags)
    assert files.labelled(content, role=Role.PREDICTED)[0][1] == [("Bộ YT", "ORG")]
    assert files.labelled(content, role=Role.PREDICTED, strict=True)[0][1] == []


@pytest.mark.parametrize("label", ["LOC-GPE", "PATIENT_ID", "toloc.city_name", "ĐỊA_DANH"])
def test_a_type_keeps_its_spelling(files, label):
    content = unicodedata.normalize("NFD", f"Hue B-{label}\ndep O\n")
    assert files.labelled(content) == [("Hue dep", [("Hue", label)])]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("có", "tag is missing"),
        ("có _", "tag is missing"),
        ("Hà Nội", "not a tag"),
        ("có 3", "--labels"),
        ("có O O", "3 columns"),
        ("có V O", "3 columns"),
        *(
            (f"có {tag}", "not a tag")
            for tag in ["LOC", "BLOC", "B-", "B-O", "B-B-LOC", "B-LOC,", "B-LOC,O", "B-LOC\0"]
        ),
    ],
)
def test_a_broken_row_is_refused_with_its_line(files, row, cause):
    with pytest.raises(DataError, match=cause) as error:
        files.read(f"Long_An B-LOC\n{row}\nrất O\nxa O\nlắm O\n")
    assert error.value.place.line == 2


@pytest.mark.parametrize(("content", "line"), [("Long_An B-LOC\ncó", 2), ("có\nHuế B-LOC", 1)])
def test_a_missing_tag_in_a_tiny_file(files, content, line):
    with pytest.raises(DataError, match="tag is missing") as error:
        files.read(content)
    assert error.value.place.line == line


def test_a_broken_first_row_is_no_title(files):
    with pytest.raises(DataError, match=":1: "):
        files.read("Huế B - LOC\nrất O\nxa O\n")


def test_chunks_alone_are_no_entities(files):
    with pytest.raises(DataError, match="--tag-column"):
        files.read("Huế\tNp\tB-NP\nxa\tA\tB-AP\n")


@pytest.mark.parametrize(
    ("content", "tokens"),
    [
        ("Hà Nội B-LOC\nViệt Nam B-LOC\nHuế B-LOC", ["Hà Nội", "Việt Nam", "Huế"]),
        ("Huế huế B-LOC\nđẹp đẹp O", ["Huế", "đẹp"]),
        ("1 Huế B-LOC\n2 đẹp O", ["Huế", "đẹp"]),
    ],
)
def test_a_second_word_is_told_from_a_second_column(files, content, tokens):
    assert files.read(content)[0].tokens == tokens


def test_only_numbers_that_repeat_end_sentences(files):
    tags_first = files.read("O\tở\n" * 5 + "B-LOC\tHuế\n")
    assert [d.text for d in tags_first] == ["ở ở ở ở ở Huế"]
    numbered = files.read("0\tở\tO\n" * 5 + "1\tHuế\tB-LOC\n")
    assert [d.text for d in numbered] == ["ở ở ở ở ở", "Huế"]


def test_numbered_tags_need_their_names(files):
    content = "Huế 1\nđẹp 0\nquá 0\n"
    with pytest.raises(DataError, match="--labels"):
        files.read(content)
    assert files.labelled(content, labels=("O", "B-LOC")) == [("Huế đẹp quá", [("Huế", "LOC")])]


def test_columns_can_be_chosen(files):
    content = "Huế Np B-LOC B-CITY\nđẹp A O O\n"
    [document] = files.read(content, tag_column=4, columns=("2",))
    assert document.entities[0].label == "CITY"
    assert document.columns == {"2": ["Np", "A"]}
    with pytest.raises(DataError, match="no column '5'"):
        files.read(content, columns=("5",))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Hà Nội\nđẹp\n", "a.conll"),
        ("Hà_Nội Np\nđẹp A\n", "a.conll"),
        ("Hà_Nội _\nđẹp _\n", "a.txt"),
        ("Hà_Nội O\nđẹp O\n", "a.txt"),
    ],
)
def test_untagged_columns_are_input(files, content, name):
    [document] = files.read(content, name, Role.INPUT)
    assert [token.replace("_", " ") for token in document.tokens] == ["Hà Nội", "đẹp"]


@pytest.mark.parametrize(
    "content",
    [
        "Nhóm máu O\n",
        "Nhóm máu O\nNhóm máu O\n",
        "Lan\nMinh\n\nHùng\n",
        "Trần Lan\nLê Minh\n",
        "Máy bay B-52\nGửi E-mail\n",
        "Bài 1\nBài 2\nBài 3\n",
        "Công ty FPT\nCông ty VNG\n",
        "[Tin nóng] Bão vào Huế\n",
        "{tên} ở Huế\n",
        "# Tiêu đề\n\nLan ở Huế\n",
    ],
)
def test_text_that_resembles_another_format_is_text(files, content):
    documents = files.read(content, role=Role.INPUT)
    assert [(d.text, d.tokens) for d in documents] == [(t, None) for t in content.splitlines()]


def test_line_numbers_hold_across_blocks(files):
    documents = files.read((CLEAN + "\n").replace("\n", "\r\n") * 3000)
    assert [d.place.line for d in documents] == [9 * n + k for n in range(3000) for k in (1, 7)]


def test_a_token_that_resembles_metadata_is_kept(files):
    content = "#sent_id=1\n# text = O\nXem O\n#trang=2 O\nHuế B-LOC\n"
    assert files.labelled(content) == [("Xem #trang=2 Huế", [("Huế", "LOC")])]


def test_an_invisible_character_makes_no_new_type(files):
    assert files.labelled(CLEAN.replace("I-LOC", "I-LOC\u200b")) == MEANT


def test_the_gold_tags_are_refused_as_a_further_input(files):
    with pytest.raises(DataError, match="column 2 holds the tags"):
        files.read(CLEAN, columns=("2",))


@pytest.mark.parametrize(
    "content",
    [
        "Xe Mercedes E-Class\nXe Mercedes S-Class\n",
        "Gửi E-mail\nXe E-Class\n",
        "Nguyễn Văn An, Hà Nội, O\nLê Thị Mai, Huế, O\n",
        "Tôi thích nghe B-Ray\n",
        '["Bố già"] là phim hay\n',
        "Thẻ <enamex dùng để đánh dấu\n",
        "Xem [ở đây](https://vidu.example) và [tài liệu](README.md)\n",
        "Nhóm A/O\n",
        "An\tE-Class\nMai\tS-Class\n",
        "An\tHà Nội\tO\n",
        'Gửi {"a": 1}\n',
    ],
)
def test_text_with_a_stray_sign_of_another_format_is_kept(files, content):
    test_text_that_resembles_another_format_is_text(files, content)


def test_a_type_may_be_called_as_a_word_boundary_is(files):
    assert files.labelled("5kg B-W\n", "a.conll") == [("5kg", [("5kg", "W")])]


def test_an_empty_column_before_the_tags_is_skipped_only_after_a_part_of_speech(files):
    assert files.labelled("Huế Np O B-LOC\nxa A O O\n") == [("Huế xa", [("Huế", "LOC")])]
    with pytest.raises(DataError, match=r"column 2 .*--tag-column"):
        files.read("Huế O B-LOC\nxa O O\n")


def test_a_broken_row_does_not_turn_columns_into_text(files):
    with pytest.raises(DataError, match=":3: this line has 4 columns"):
        files.read("Huế B-LOC\nxa O\ncó V O O\n", role=Role.INPUT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Lan B-Tên người\nở O\nHuế B-Địa điểm\n", ":1: .*a type holds a space"),
        ("Lan\tB-PER\tở\tO\nVinh\tB-LOC\n", "one token on each line"),
        ("sentence_id,tag\n1,B-PER\n1,O\n", "no column holds the tokens"),
        ("Huế NNP B-LOC\nxa O\nvà O\nrất O\n", ":1: this line has 3 columns"),
    ],
)
def test_no_count_of_rows_settles_what_is_unclear(files, content, cause):
    with pytest.raises(DataError, match=cause):
        files.read(content)


def test_most_tokens_may_hold_a_space(files):
    [document] = files.read("New York B-LOC\nBill Gates B-PER\nxa O\n")
    assert document.tokens == ["New York", "Bill Gates", "xa"]


def test_a_heading_says_which_column_is_predicted(files):
    content = "token,y_pred,y_true\nLan,O,B-PER\nHuế,B-LOC,O\n"
    assert files.labelled(content) == [("Lan Huế", [("Lan", "PER")])]
    assert files.labelled(content, role=Role.PREDICTED) == [("Lan Huế", [("Huế", "LOC")])]


def test_labels_in_a_later_column_are_counted_wherever_they_start(files, caplog):
    documents = files.read("Trời O O\nmưa O O\n\n" * 3000 + "Huế O B-LOC\n")
    assert not documents[-1].entities
    assert ":9001: the labels in column 3 are not read" in caplog.text


def test_ids_of_any_form_end_sentences(files):
    content = "Mã;Từ;Nhãn\nC9;Lan;B-PER\nC9;xa;O\nC2;Huế;B-LOC\n"
    assert [document.text for document in files.read(content)] == ["Lan xa", "Huế"]


def test_a_line_of_text_that_ends_like_a_tag_is_text(files):
    [document] = files.read("Nghe nhạc B-RAY\n", role=Role.INPUT)
    assert (document.text, document.tokens) == ("Nghe nhạc B-RAY", None)


def test_what_may_be_chunks_before_an_empty_column_is_not_taken_for_gold(files):
    with pytest.raises(DataError, match="--tag-column"):
        files.read("trời B-NP O\nmưa B-VP O\n")


def test_a_document_has_the_tags_of_its_file_in_standard_spelling(files):
    [document] = files.read("Huế U-LOC\nvà 0\nĐà b-loc\nNẵng L-LOC\nxa I-LOC\n")
    assert document.tags == ["S-LOC", "O", "B-LOC", "E-LOC", "I-LOC"]


def test_among_bare_types_a_token_without_its_tag_makes_no_new_type(files):
    with pytest.raises(DataError, match=r":3: 'Nam' is not a tag"):
        files.read("Huế LOC\nvà O\nHà Nam\nxa O\nlắm O\n", "a.conll")


@pytest.mark.parametrize("row", ["{} B-LOC", "{} Np B-LOC", "1 {} B-LOC", "B-LOC {}"])
@pytest.mark.parametrize(
    "names", [["Hà Nội"], ["ha noi"], ["New York"], ["Hồ Chí Minh", "Cần Thơ"]]
)
def test_every_token_may_have_several_words(files, row, names):
    [document] = files.read("".join(row.format(name) + "\n" for name in names), "a.conll")
    assert [entity.text for entity in document.entities] == list(document.tokens) == names


@pytest.mark.parametrize("value", ["huế", "noun", "Nu", "A", "_"])
def test_a_lemma_or_a_code_is_not_part_of_the_token(files, value):
    assert files.labelled(f"Huế {value} B-LOC\n", "a.conll") == [("Huế", [("Huế", "LOC")])]


@pytest.mark.parametrize("row", ["{} B-LOC", "{} Np B-LOC", "B-LOC {}"])
def test_a_number_at_the_end_of_every_token_is_not_dropped(files, row):
    def content(*names):
        return "".join(row.format(name) + "\n" for name in names)

    with pytest.raises(DataError, match=r"numbers in column .*--token-column"):
        files.read(content("Quận 1", "Phường 12"), "a.conll")
    names = ["Quận 1", "Quận 3", "Hà Nội"]
    assert files.read(content(*names), "a.conll")[0].tokens == names


def test_a_column_of_numbers_is_known_by_an_option_or_by_punctuation(files):
    assert files.read("Huế 7 B-LOC\n", "a.conll", token_column=1)[0].tokens == ["Huế"]
    assert files.read("Huế 7 B-LOC\n. 8 O\n", "a.conll")[0].tokens == ["Huế", "."]


def test_one_column_in_a_tsv_file_is_tokens_only_if_declared(files):
    with pytest.raises(DataError, match=r"--text-field.*--from text.*--from conll"):
        files.read("Hà Nội\nđẹp\n.\n", "a.tsv", Role.INPUT)
    [document] = files.read("Hà Nội\nđẹp\n.\n", "a.tsv", Role.INPUT, format="conll")
    assert list(document.tokens) == ["Hà Nội", "đẹp", "."]
