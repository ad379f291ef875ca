import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vnner.values.names import Name, group_names


def fullest_names(marked, label="PER"):
    """The fullest name of each mention in square brackets, or None."""
    text = re.sub(r"[][]", "", marked)
    names = [
        Name.at(text, match.start() - 2 * number, match.end() - 2 * number - 2, label)
        for number, match in enumerate(re.finditer(r"\[.*?\]", marked))
    ]
    return [None if index is None else names[index].text for index in group_names(names)]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("marked", "fullest"),
    [
        ("[Hà] kể: bà [Trần Thu Hà], tức là [Thu Hà], ký [TRẦN THU HÀ].", "Trần Thu Hà"),
        ("[TRAN THU HA] chuyển tiền. Bà [Trần Thu Hà] xác nhận.", "Trần Thu Hà"),
        ("Bà [Tống Mỹ Duyên] đã ký là [TONG MY DUYEN] ở đó.", "Tống Mỹ Duyên"),
        ("Bà [Lê Thúy] và bà [Thuý]", "Lê Thúy"),
        ("[Donald J. Trump], [Donald Trump], [D. Trump] và ông [Trump]", "Donald J. Trump"),
        ("Thủ tướng Anh [Theresa May] nói. Bà [May] đi.", "Theresa May"),
        ("Ông [Tập Cận Bình] đến. Ông [Tập] nói.", "Tập Cận Bình"),
        ("Anh [Y Blăk Niê] đến. [Blăk] nói.", "Y Blăk Niê"),
        ("Chị [N.T.H.] kể. Chị [H.] khóc.", "N.T.H."),
        ("[Phan Văn Hùng] (tên gọi khác: [Cu Tèo]) khai. [Tèo] bỏ đi.", "Phan Văn Hùng"),
    ],
)
def test_short_forms_of_a_person_get_the_fullest_name(marked, fullest, form):
    found = fullest_names(unicodedata.normalize(form, marked))
    assert set(found) == {unicodedata.normalize(form, fullest)}


@pytest.mark.parametrize(
    "marked",
    [
        "[Hoàng Văn Nam] gặp [Hoàng]",
        "[Lê Trần Văn Nam] gặp [Trần Văn Nam]",
        "[Lê Tuấn Anh] gặp [Lê Anh]",
        "[Lê Văn Thành] đã gặp người bạn [Thanh] ở chợ",
        "[Lê Văn Hùng] gặp [Lê Văn Hưng]",
        "[Phan Thành Long] gặp [Phan Thanh Long] ở chợ",
        "[Lê Văn An] rất tức [Bình]",
        "Ông [Lê Minh] gặp chị [Minh]",
        "[Trần Văn Tùng] đánh anh [T.]",
        "[Donald Trump Jr.] và [Donald Trump]",
    ],
)
def test_different_people_stay_apart(marked):
    assert fullest_names(marked) == re.findall(r"\[(.*?)\]", marked)


def test_a_shared_given_name_gets_no_group_unless_something_decides():
    marked = "[Phan Văn Hùng] khai. [Hùng] rủ [Lê Mạnh Hùng]. [Mạnh Hùng] đi. [Hùng] về."
    first, second = "Phan Văn Hùng", "Lê Mạnh Hùng"
    assert fullest_names(marked) == [first, first, second, second, None]
    marked = "Ông [Lê Văn Hà] và [Vũ Thị Hà] đến. Bà [Hà] nói, ông [Hà] nghe."
    assert fullest_names(marked)[2:] == ["Vũ Thị Hà", "Lê Văn Hà"]


def test_a_man_and_a_woman_with_one_name_are_two_groups():
    names = [Name("Minh", "PER", before) for before in ("anh ", "chị ", "gặp anh ", "")]
    assert group_names(names) == [0, 1, 0, None]


def test_a_given_name_without_accents_joins_in_text_without_accents():
    names = [Name("Trần Thu Hà", "PER"), Name("ha", "PER", "gui cho chi ", " nhe")]
    assert group_names(names) == [0, 0]


@pytest.mark.parametrize(
    ("marked", "fullest"),
    [
        ("[WHO] họp. [Tổ chức Y tế Thế giới] ([WHO]) nói.", "Tổ chức Y tế Thế giới"),
        ("[FAO] ([Tổ chức Nông Lương]) và [FAO]", "Tổ chức Nông Lương"),
        ("[Công ty TNHH Sao Mai], [Cty Sao Mai] hay [Sao Mai]", "Công ty TNHH Sao Mai"),
        ("[UBND TP.HCM] và [Uỷ ban nhân dân TP Hồ Chí Minh]", "Uỷ ban nhân dân TP Hồ Chí Minh"),
    ],
)
def test_short_forms_of_an_organisation_get_the_fullest_name(marked, fullest):
    assert set(fullest_names(marked, "ORG")) == {fullest}


@pytest.mark.parametrize(
    "marked",
    [
        "[Cục Thuế] ([Bộ Tài chính])",
        "[Bộ Ngoại giao Mỹ] và [Bộ Ngoại giao]",
        "[Công ty TNHH Sao Mai] và [Công ty CP Sao Mai]",
    ],
)
def test_different_organisations_stay_apart(marked):
    assert fullest_names(marked, "ORG") == re.findall(r"\[(.*?)\]", marked)


full_names = st.tuples(
    st.sampled_from(["Lê", "Hoàng", "Hà", "Trần"]),
    st.sampled_from(["Văn", "Thị", "Hoàng", "Lê Văn", "Hà Thu"]),
    st.sampled_from(["Hà", "Hạ", "Hoàng", "Thanh", "Thành"]),
).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(full_names, unique=True), st.lists(st.text(min_size=1, max_size=8)))
def test_two_full_names_never_share_a_group(people, others):
    groups = group_names([Name(text, "PER") for text in people + others])
    assert groups[: len(people)] == list(range(len(people)))
