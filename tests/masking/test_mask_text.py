"""What is hidden in a text, and under which number."""

import base64
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner.masking.passages import Mention, Passage
from vnner.masking.words import TextWords, split_words
from vnner.text.layout import BATCH_CHARACTERS

PLACEHOLDER = re.compile(r"\[[A-Z]+_\d+\]")


def marked_by_rule(folder, label):
    """A tagger that finds only what stands between » and «."""
    (rules := folder / "rules.csv").write_text(f"pattern,type\n(?<=»)[^«]+,{label}\n", "utf-8")
    return vnner.load(rules=rules, types=label)


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    return marked_by_rule(tmp_path_factory.mktemp("rules"), "WHO")


@pytest.fixture(scope="module")
def general():
    return vnner.load()


def test_each_name_of_a_list_gets_its_own_placeholder(general):
    assert general.mask("Lê Hoa\nPhạm Minh\nHùng\n") == "[PER_1]\n[PER_2]\n[PER_3]\n"


def test_the_bundled_model_hides_names_places_and_numbers(general):
    text = "Chị Lan ở Đà Nẵng, gọi 0905 123 456."
    assert general.mask(text) == "Chị [PER_1] ở [LOC_1], gọi [PHONE_1]."
    assert vnner.load(types="PHONE").mask(text) == "Chị Lan ở Đà Nẵng, gọi [PHONE_1]."
    assert vnner.Masker(general, types="PHONE").mask(text) == "Chị Lan ở Đà Nẵng, gọi [PHONE_1]."


@pytest.mark.parametrize("account", ["hr_team.hcm", "cô_bé_dễ_thương", "x_y-z+tag"])
def test_no_part_of_an_email_account_is_left(general, account):
    assert general.mask(f"gửi về {account}@vidu.example nhé") == "gửi về [EMAIL_1] nhé"


def test_it_hides_more_than_it_tags(general, data):
    text = (data / "dev.conll").read_text("utf-8")
    text = re.sub(r"[ \t]\S+\n", " ", text).lower()
    tagged = sum(len(entity.text) for entity in general(text).entities)
    assert len(text) - len(PLACEHOLDER.sub("", general.mask(text))) > tagged


@pytest.mark.parametrize(
    ("text", "secrets"),
    [
        ("Nguyên đơn là bà Phạm Văn\nĐược trình bày như sau.", "Phạm Văn Được"),
        ("Gặp ông Trần Thanh\r\nBình lúc sáng.", "Trần Thanh Bình"),
        ("nguyen_van_an,tran_thi_binh", "nguyen van an tran thi binh"),
        ("Xem HDLD_TranThiGiang_2024.docx và hdld-le-van-tam.txt", "Tran Thi Giang van tam"),
        ("Số: 0\t9\t0\t0\t0\t0\t0\t1\t2\t3", "0 9 1 2 3"),
        ("| 7 | 0 | 1 | 0 | 8 | 8 | 0 | 0 | 0 | 1 | 2 | 3 |", "7 0 8 1 2 3"),
        ("gọi 0900\t000\t123", "0900 000 123"),
        ("NOP HOC PHI DO THI THU TAM LOP 3A", "DO THI THU TAM"),
        ("DUONG THI THU KHOA CHUYEN TIEN", "DUONG THI THU KHOA"),
        ("shop oi minh la vui", "vui"),
        ("/tim?ten=Nguy%E1%BB%85n+V%C4%83n+Kh%C3%B4i&email=khoi%40thu.example", "Nguy Kh khoi thu"),
        ("Gửi anh Nguy=E1=BB=85n V=C4=83n Kh=C3=B4i nhé", "Nguy Kh =C4"),
        ("Gửi anh Nguy=E1=BB=\n=85n V=C4=83n K=\r\nh=C3=B4i nhé", "Nguy =85 =B4"),
        ("From: =?utf-8?Q?L=E1=BB=A5a_Ng=C3=B4?=", "=E1 Ng"),
        ("Trả cho Nguyễn Trường A 3.500.000đ;\nTrịnh Thị L6: 2.400.000đ.", "Trịnh L6"),
        ("Khách đăng nhập từ IP 203.0.113.57 lúc sáng.", "203 113 57"),
        ("Địa chỉ ::ffff:192.0.2.1 bị khoá.", "ffff 192 2.1"),
        ("IPv6 của khách là 2001:db8:85a3::8a2e:370:7334.", "2001 db8 85a3 8a2e 370 7334"),
        (f"Nội dung:\n\n{base64.encodebytes(b'Tran Thu Ha ' * 9).decode()}", "VHJhbi SGEg"),
        ("> Nhờ bà Phan Thị\n> Được ký giúp.", "Phan Được"),
        ("MST [0][3][1][2][3][4][5][6][7][8]", "0 3 8"),
        ("CCCD\n036064001\n122\nxong", "036 122"),
        ("From: =?utf-8?B?TmfDtCBUaOG7iyBM4bulYQ==?=", "Tmf lYQ"),
        ("Mật khẩu là hoa hong 99", "hoa hong 99"),
        ("Thẻ có CVV 123, máy 3C:52:82:AA:01:FF", "123 3C 52 FF"),
        ("Gửi ông =4C=C3=AA=20=56=C4=83=6E=20=41=6E nhé", "4C 56 41 6E"),
        ("Mật khẩu: Hoanghon#88", "Hoanghon 88"),
        ("pass wifi là hoa@2024 nhé", "hoa 2024"),
        (
            "Chị/O Trần/B-PER Thu/I-PER Hà/I-PER gọi/O 0900/B-PHONE 000/I-PHONE 123/I-PHONE",
            "Trần Thu Hà 0900 000 123",
        ),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_nothing_of_a_secret_is_left(general, text, secrets, form):
    left = PLACEHOLDER.sub("", general.mask(unicodedata.normalize(form, text)))
    left = unicodedata.normalize("NFC", left)
    assert [secret for secret in secrets.split() if secret in left] == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("sđt:0900000123,0900000124", "sđt:[PHONE_1],[PHONE_2]"),
        ("0900 000 123\n2. +84 900 000 124\t5", "[PHONE_1]\n2. [PHONE_2]\t5"),
        ("01\n02\n03\n04\n05", "01\n02\n03\n04\n05"),
    ],
)
def test_the_pattern_of_a_phone_takes_no_neighbouring_number(general, text, wanted):
    assert list(vnner.Masker(general).rewrite([Passage(text, is_prose=False)])) == [wanted]


@pytest.mark.parametrize("number", ["010-0000-0123", "+82 10 0000 0123", "(415) 555-0123"])
def test_a_foreign_phone_is_hidden_whole(number):
    text = f"Số bên kia {number}, gọi buổi tối 01-02-2024 10:30 nhé."
    assert vnner.load(types="PHONE").mask(text) == text.replace(number, "[PHONE_1]")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (
            "Bên A giao nhà, Bên B trả tiền. Quyền và nghĩa vụ",
            "Bên A giao nhà, Bên B trả tiền. Quyền và nghĩa vụ",
        ),
        ("Bên C bảo lãnh cho Bên B. BÊN A có", "Bên C bảo lãnh cho Bên B. BÊN A có"),
        ("Gặp ông **Đặng Hữu** Phước", "**[PER_1]** "),
        ("Gọi +84 (0) 900 000 123 nhé.", "Gọi [PHONE_1] nhé."),
        ("Chuyển vào IBAN DE89 3704 0044 0532 0130 00 của chị Lan.", "Chuyển vào "),
        ("Bị cáo Lô Thị Sáu bị phạt 06 (sáu) năm tù", "Bị cáo [PER_1] bị phạt 06 (sáu) năm tù"),
        ("Chị Trần Thị Tình vắng mặt. Tình tiết giảm nhẹ: không có.", "Tình tiết giảm nhẹ"),
    ],
)
def test_ordinary_words_stay(general, text, kept):
    assert kept in general.mask(text)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("vũ  THỊ hoà, »Vũ Thị Hòa«, vu thi hoa", "[WHO_1], »[WHO_1]«, [WHO_2]"),
        ("»Mai« nói mai đi. MAI!", "»[WHO_1]« nói mai đi. [WHO_1]!"),
        ("»Hằng« mua Hàng", "»[WHO_1]« mua Hàng"),
        ("»45« đi 45 phút", "»[WHO_1]« đi 45 phút"),
        ("»0900111222« hay »0900 111 222«", "»[WHO_1]« hay »[WHO_1]«"),
        ("»0900 111 222«: sđt0900111222, 0900.111.222", "»[WHO_1]«: sđt[WHO_1], [WHO_1]"),
        ("»0900111222«: +84 900 111 222", "»[WHO_1]«: +[WHO_1]"),
        ("»192.168.11.101« và »192.168.111.01«", "»[WHO_1]« và »[WHO_2]«"),
        ("»Vũ\xa0Thị_Hòa«, Vũ Thị Hòa, fb.com/vuthihoa", "»[WHO_1]«, [WHO_1], fb.com/[WHO_2]"),
        ("»Văn An« nói vạn ẩn. Văn, An", "»[WHO_1]« nói vạn ẩn. Văn, An"),
        ("»Ho\u0300a«, Hoà, hòa", "»[WHO_1]«, [WHO_1], hòa"),
        ("»Văn An« và Văn\r\n  An", "»[WHO_1]« và [WHO_1]\r\n  "),
        ("»a@b.vn«" + " a@b.vn" * 50, "»[WHO_1]«" + " [WHO_1]" * 50),
        ("»Văn An«, »Lê Văn An«, Lê Văn An", "»[WHO_1]«, »[WHO_2]«, [WHO_2]"),
        ("»anh« " + "anh " * 50, "»[WHO_1]« " + "anh " * 50),
    ],
)
def test_what_is_found_once_is_hidden_where_it_recurs(marked, text, wanted):
    assert marked.mask(text) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("&Ocirc;ng Ho&agrave; &amp; Nguy&#7877;n Văn An", "&Ocirc;ng [NAME_1] &amp; [NAME_2]"),
        ("log: Hu\\u1ebf\\u0021", "log: [PLACE_1]\\u0021"),
        ("\x1b[32mLan\x1b[0m x\\nHuế", "\x1b[32m[NAME_1]\x1b[0m x\\n[PLACE_1]"),
        ("<b>Nguyễn</b> Văn&nbsp;An<br/>", "<b>[NAME_1]</b> <br/>"),
        ('<a title="Lan">x</a> <Lan> &Lan;', '<a title="[NAME_1]">x</a> <[NAME_1]> &[NAME_1];'),
        ("Lan gặp [NAME_1] và NAME_3, Hòa", "[NAME_2] gặp [NAME_1] và NAME_3, [NAME_4]"),
        ("[Lan_1] [NUMBER_9003334445]", "[[NAME_1]] [NUMBER_9003334445]"),
        ("ở Huế".encode().decode("latin-1"), "ở ".encode().decode("latin-1") + "[PLACE_1]"),
        ("Lan\x1eHuế &#30; \\u001e Lan", "[NAME_1]\x1e[PLACE_1] &#30; \\u001e [NAME_1]"),
    ],
)
def test_escapes_markup_and_placeholders_stay_and_shelter_no_name(listed, text, wanted):
    assert listed.mask(text) == wanted


def test_markup_and_placeholders_are_never_taken_for_names(marked):
    assert marked.mask("»a</td><td>[WHO_1] b«") == "»[WHO_2]</td><td>[WHO_1] «"


def test_a_rule_of_type_o_spares_its_phrase(tmp_path):
    (rules := tmp_path / "rules.csv").write_text(
        "phrase,type\nHòa,WHO\nHòa Phát,O\nĐà Nẵng,O\n", "utf-8"
    )
    masked = vnner.load(rules=rules).mask("Chị Hòa làm cho Hòa Phát ở Đà Nẵng.")
    assert masked == "Chị [WHO_1] làm cho Hòa Phát ở Đà Nẵng."


def test_one_person_has_one_pseudonym_and_two_never_share_one(general):
    text = (
        "Bà Trần Thu Hà gặp ông Phan Văn Hùng và ông Lê Mạnh Hùng. Chị Hà nói ông Hùng đã ký. "
        "Xem TranThuHa.pdf do ông PHAN VĂN HÙNG gửi.\nmã: Hà"
    )
    assert general.mask(text) == (
        "Bà [PER_1] gặp ông [PER_2] và ông [PER_3]. Chị [PER_1] nói ông [PER_4] đã ký. "
        "Xem [PER_1].pdf do ông [PER_2] gửi.\nmã: [PER_1]"
    )


def test_a_man_and_a_woman_of_one_name_stay_apart_over_turns(general):
    masker = vnner.Masker(general)
    turns = ["Tôi đã gặp anh Minh rồi.", "Tôi đã gặp chị Minh rồi.", "Tôi sẽ gọi anh Minh sau."]
    assert [PLACEHOLDER.findall(masker.mask(turn)) for turn in turns] == [
        ["[PER_1]"],
        ["[PER_2]"],
        ["[PER_1]"],
    ]


def test_personal_hides_people_and_keeps_what_an_auditor_needs(general):
    text = (
        "Ngày 12/6/2024, ông Lê Văn Bình, sinh ngày 22/9/1988, trú tại số 45 đường Lê Lợi, "
        "phường Bến Nghé, quận 1, điện thoại 0900 000 123, đã trả 15 triệu đồng theo Nghị định "
        "số 13/2023/NĐ-CP cho Công ty TNHH Hòa Bình.\n"
        "Trụ sở: số 7 đường Nguyễn Văn Linh, thành phố Đà Nẵng."
    )
    masked = vnner.Masker(general, types="personal").mask(text)
    for hidden in ("Lê Văn Bình", "1988", "45", "Lê Lợi", "Bến Nghé", "quận 1", "0900"):
        assert hidden not in masked
    assert masked.startswith("Ngày 12/6/2024, ông [PER_1], sinh ")
    assert masked.endswith(text[text.index(", đã trả") :])
    assert "Hòa Bình" not in vnner.Masker(general, types="personal,ORG").mask(text)


def test_a_faint_chance_of_a_person_does_not_hide_a_place_that_stays(general):
    masked = vnner.Masker(general, types="personal").mask("Bà Trần Thu Hà gọi từ Huế.")
    assert masked == "Bà [PER_1] gọi từ Huế."


def test_personal_reads_a_cell_with_its_heading(general):
    cells = [Passage("22/9/1988", heading="Ngày sinh"), Passage("12/6/2024", heading="Ngày ký")]
    assert list(vnner.Masker(general, types="personal").rewrite(cells)) == ["[DATE_1]", "12/6/2024"]


def test_an_unknown_type_is_refused(general):
    with pytest.raises(vnner.UsageError, match=r"'per'.*'personal'"):
        vnner.Masker(general, types="per")


def test_markup_is_searched_only_for_full_names_and_contacts(general):
    kept = ["Họ và Tên", "Ngày Sinh", "ly_do", "luong_thang", "Nam", "Hồ Sơ Đào Tạo", "15000000"]
    hidden = ["Lê Văn Sinh", "cv-dinh-van-nam", "an@vidu.example", "0900000123", "fb.com/be.na.94"]
    passages = [Passage(text, is_prose=False) for text in kept + hidden]
    passages.append(Passage("Ông Lê Văn Sinh gặp ông Đinh Văn Nam."))
    assert list(vnner.Masker(general).rewrite(passages))[:-1] == [
        *kept,
        *("[PER_1]", "cv-[PER_2]", "[EMAIL_1]", "[PHONE_1]", "[ID_1]"),
    ]


def test_a_labelled_cell_is_hidden_whole_and_is_no_short_form(general):
    cells = [Passage(text, label="PER") for text in ("Trần Thu Hà", " Hà ", "", "Trần Thu Hà")]
    assert list(vnner.Masker(general).rewrite(cells)) == [
        "[PER_1]",
        " [PER_2] ",
        "",
        "[PER_1]",
    ]


def test_mentions_have_written_offsets_and_use_no_number(listed):
    masker = vnner.Masker(listed)
    found = masker.mentions([Passage("&amp; x"), Passage("&amp; Lan")])
    assert list(found) == [[], [Mention(6, 9, "NAME")]]
    assert masker.mask("Hoà") == "[NAME_1]"


def test_a_name_is_repeated_across_batches_and_into_later_sections(marked, monkeypatch):
    monkeypatch.setattr("vnner.masking.masker._SECTION_CHARACTERS", 4 * BATCH_CHARACTERS + 30)
    filler = "x " * BATCH_CHARACTERS * 2
    texts = [f"Vũ Hòa {filler}sđt0900111222", "»Vũ Hòa«, »0900 111 222«", "Vũ Hòa"]
    assert list(vnner.Masker(marked).rewrite(map(Passage, texts))) == [
        f"[WHO_1] {filler}sđt[WHO_2]",
        "»[WHO_1]«, »[WHO_2]«",
        "[WHO_1]",
    ]


fragments = st.sampled_from(
    [
        *(
            "Chị Lan",
            "Trần Thu Hà",
            "nguyen_van_an",
            "0900 000 123",
            "a@b.vn",
            " ở Huế",
            "sinh năm 1990",
        ),
        *(
            " ",
            "\n",
            "\t",
            "\x1e",
            "_",
            "<b>",
            "&amp;",
            "%C3%A0",
            "[PER_1]",
            "a\u0300",
            "İ",
            ":",
            "Ã",
        ),
    ]
)
texts = st.lists(fragments | st.text(st.characters(), max_size=3)).map("".join)


@given(
    st.lists(st.builds(Passage, texts, st.booleans(), texts), max_size=4),
    st.sampled_from([None, "personal"]),
)
def test_replacements_are_sorted_disjoint_and_keep_line_breaks(general, passages, types):
    found = vnner.Masker(general, types=types).replacements(passages)
    for passage, replacements in zip(passages, found, strict=True):
        done = 0
        for start, end, _ in replacements:
            assert done <= start < end <= len(passage.text)
            assert not {"\n", "\t"} & set(passage.text[start:end])
            done = end


@given(texts)
def test_long_and_short_texts_are_split_into_the_same_words(text):
    text = "".join(character for character in text if ord(character) < 0x10000)
    words = TextWords(text)
    assert [words[n] for n in range(len(words.starts))] == split_words(text)
