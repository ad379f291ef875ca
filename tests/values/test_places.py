import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vnner import Document, Entity
from vnner.values.addresses import parse_address
from vnner.values.fields import add_values
from vnner.values.units import WARD, Era, all_units

SAIGON = "Thành phố Hồ Chí Minh"
BEN_NGHE = f"Phường Bến Nghé, Quận 1, {SAIGON}"
THINH_SON = "Xã Thịnh Sơn, Huyện Đô Lương, Tỉnh Nghệ An"
PROSE = " là nơi mà chúng tôi đã đến vào một ngày đẹp trời."


def with_values(marked):
    """A document whose entities are marked as [text], for a LOC, or as [text|TYPE]."""
    text, entities = "", []
    for gap, mention, label in re.findall(r"([^[]*)(?:\[([^]|]*)\|?(\w*)\])?", marked):
        start, text = len(text + gap), text + gap + mention
        entities += [Entity(start, len(text), label or "LOC", mention)] if mention else []
    return next(add_values([Document(text, entities)], ["LOC", "PER", "ORG", "HOUSE"]))


def places(marked, field="value"):
    document = with_values(marked)
    entities = [entity for entity in document.entities if entity.label == "LOC"]
    return [document.values.get(entity, {}).get(field) for entity in entities]


@pytest.mark.parametrize("ending", ["", PROSE])
def test_each_level_has_its_own_address_today_s_and_its_code(ending):
    marked = "[p. ben nghe], [q1], [sg]" + ending
    assert places(marked) == [BEN_NGHE, f"Quận 1, {SAIGON}", SAIGON]
    assert places(marked, "current") == [f"Phường Sài Gòn, {SAIGON}", SAIGON, SAIGON]
    assert places(marked, "code") == ["26740", "760", "79"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P.BếnNghé,Q.01,TP.HCM", BEN_NGHE),
        (unicodedata.normalize("NFD", BEN_NGHE), BEN_NGHE),
        ("Bến Nghé, Hồ Chí Minh", BEN_NGHE),
        ("12 Lê Lợi Bến Nghé Quận 1", BEN_NGHE),
        ("XThịnh Sơn hyện Đô Lưng TỉnhNghệ Ann", THINH_SON),
        ("xathinhson doluong nghean", THINH_SON),
        ("X. Thịnh Sơn, xóm 4, H. Đ.Lương, NA", THINH_SON),
        ("Thịnh Sơn, , Nghệ An", THINH_SON),
        ("Phường Sài Gòn, TP.HCM", f"Phường Sài Gòn, {SAIGON}"),
        ("Phường Sài Gòn, Quận 1, TP.HCM", f"Phường Sài Gòn, {SAIGON}"),
        ("Hà Đông, Hà Nội", "Quận Hà Đông, Thành phố Hà Nội"),
        ("Phường Hà Đông, Hà Nội", "Phường Hà Đông, Thành phố Hà Nội"),
        ("Thảo Điền, Q2", f"Phường Thảo Điền, Quận 2, {SAIGON}"),
        ("Châu Thành, Bến Tre", "Huyện Châu Thành, Tỉnh Bến Tre"),
        ("Phường 1, TP.HCM", SAIGON),
        ("12 Hai Bà Trưng, Hà Nội", "Thành phố Hà Nội"),
        ("Dak Lak", "Tỉnh Đắk Lắk"),
    ],
)
def test_an_address_resolves_to_its_smallest_certain_unit(text, expected):
    assert parse_address(text)[-1].unit.address == expected


@pytest.mark.parametrize(
    ("marked", "current"),
    [
        ("[Phường Cống Vị], [Ba Đình]", "Thành phố Hà Nội"),  # It was divided.
        ("[Phường Thảo Điền], [Quận 2]", f"Phường An Khánh, {SAIGON}"),
        ("[Hà Giang]", "Tỉnh Tuyên Quang"),
        ("[Côn Đảo]", f"Đặc khu Côn Đảo, {SAIGON}"),
    ],
)
def test_today_s_unit(marked, current):
    assert places(marked, "current")[0] == current


@pytest.mark.parametrize(
    "marked",
    [
        *("[Châu Thành]", "[xã Tân Thịnh]", "[Quảng Đông]", "[sông Đồng Nai]", "[Nam kỳ]"),
        *("[Trung Quốc]", "[đường Hai Bà Trưng]", "[tỉnh Sơn Tây]", "[thành phố T]"),
        *("[Hai Bà Trưng], [phường Bến Nghé]", "[huyện Đô Lương], [tỉnh Cà Mau]"),
        *("[tỉnh Hà Nam], [Trung Quốc]", "[Trùng Khánh] ([Trung Quốc])"),
    ],
)
def test_a_name_that_is_ambiguous_or_no_unit_has_no_value(marked):
    assert places(marked + PROSE)[0] is None


def test_a_list_of_provinces_is_not_an_address():
    names = ["Long An", "Đồng Nai", "Thanh Hóa", "Hải Dương", "Bình Dương"]
    marked = ", ".join(f"[{name}]" for name in names)
    assert places(marked + PROSE) == places(marked) == [f"Tỉnh {name}" for name in names]


@pytest.mark.parametrize(
    "marked",
    [
        "[Thịnh Sơn|PER], [Đô Lương|ORG], [Nghệ An]",
        "Thịnh Sơn, Đô Lương, [Nghệ An], Việt Nam",
        "[Thịnh Sơn Đô Lương] [Nghệ] [An|PER]",
    ],
)
def test_the_levels_of_a_final_address_become_places(marked):
    assert [e.text for e in with_values(marked).entities] == ["Thịnh Sơn", "Đô Lương", "Nghệ An"]
    assert places(marked)[0] == THINH_SON


@pytest.mark.parametrize(
    "marked",
    [
        "[UBND xã Thịnh Sơn|ORG], [Đô Lương], [Nghệ An]",
        "Ảnh: [Thanh Hà|PER]",
        "Anh [Hòa Bình|PER], [Bạc Liêu]",
        "CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM",
    ],
)
def test_other_names_keep_their_entities(marked):
    found = [f"{e.text}|{e.label}".removesuffix("|LOC") for e in with_values(marked).entities]
    assert found == re.findall(r"\[(.*?)\]", marked)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, 13_000))
def test_the_official_address_of_any_ward_resolves_to_it(number):
    ward = [u for u in all_units() if u.level == WARD and u.era != Era.ABOLISHED_EARLIER][number]
    assert parse_address(ward.address)[-1].unit is ward
