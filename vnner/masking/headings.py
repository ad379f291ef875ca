"""Decides which cells of a table are headings, and what a heading says about its column."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from vnner.formats.headings import heading_key
from vnner.masking.passages import Passage, Rewriter
from vnner.text.normal import normalised, unaccented

_COMMON = re.split(
    r",\s+",
    """stt, tt, số tt, số thứ tự, tên, họ, họ tên, họ và tên, họ đệm, họ lót, tên đệm, tuổi, ngày,
    ngày sinh, năm sinh, nơi sinh, ngày tháng năm sinh, giới tính, dân tộc, tôn giáo, quốc tịch,
    quê quán, địa chỉ, số nhà, đường, phường, xã, quận, huyện, tỉnh, thành phố, sđt, điện thoại,
    số điện thoại, email, cccd, cmnd, số cccd, số cmnd, ngày cấp, nơi cấp, mã số, mã số thuế, mã nv,
    số tài khoản, ngân hàng, chức vụ, chức danh, phòng ban, bộ phận, đơn vị, nghề nghiệp, trình độ,
    lớp, điểm, xếp loại, lương, lương cơ bản, phụ cấp, số lượng, đơn giá, thành tiền, số tiền,
    thực lĩnh, thời gian, nội dung, tiêu đề, mô tả, trạng thái, ghi chú, chữ ký, họ tên cha,
    họ tên mẹ, người gửi, người nhận, khách hàng, sản phẩm, id, name, full name, first name,
    last name, age, gender, phone, address, date, time, title, text, content, message, note, status,
    price, amount, total""",
)
# Without its accents, a heading of one syllable could be a name: Phường and Phương.
_COMMON_HEADINGS = {*_COMMON, *(unaccented(h) for h in _COMMON if " " in h), "ten", "tuoi", "sdt"}
# The model takes some of these for given names, as in a table of school marks.
_SUBJECTS = frozenset(("toán", "văn", "anh", "lý", "lí", "hóa", "hoá", "sinh", "sử", "địa"))
_COMMON_WORDS = {*" ".join(_COMMON_HEADINGS).split(), *_SUBJECTS}
# A name that a program gave, such as `content`, `msgId` or `Link_post`.
_IDENTIFIER = re.compile(r"([a-z_$@]|[A-Z][a-z]*_)[A-Za-z_.-]*\d{0,2}")

# The first pattern that is found in a heading's `heading_key` gives the type of its column.
_TYPES = {
    "PHONE": r"\b(sdt|dt|dien thoai|di dong|phone|mobile|tel|zalo|fax|hotline)\b",
    "DATE": r"\b((ngay|thang|nam) sinh|birth\w*|dob)\b|^(ngay|noi) cap\b",
    "ID": r"\b(cccd|cmnd|can cuoc|ho chieu|passport|stk|so (tk|tai khoan|the)|mst|mssv|sbd"
    r"|so (bh..|bao danh)|bien so|ma pin|otp|cvv|mat khau|password)\b"
    r"|^ma (so$|(so )?(nv|sv|hs|kh|bn|nhan vien|sinh vien|hoc sinh|khach|benh nhan|thue|the)\b)",
    "LOC": r"^(tinh|thanh pho|quan|huyen|phuong|xa|city|province|district|ward)( ?/.*)?$",
    "HOUSE": r"^so nha\b",
    "PER": r"^(ho (va )?ten|ho (dem|lot)|ten dem|(full|first|last) ?name)\b|^ho$",
}


def is_heading_row(cells: Sequence[str]) -> bool:
    """Tells whether most cells are common headings, as where a second table starts in a sheet."""
    if any(map(str.isdigit, cells)):
        return False
    known = sum(_is_common(cell) for cell in cells if len(cell) < 30)
    return known >= 2 and 2 * known >= sum(1 for cell in cells if cell.strip())


def is_subheading(cells: Sequence[str], above: Sequence[str]) -> bool:
    """Tells whether this is the second row of a heading whose cells are merged across and down."""
    pairs = [(bool(a.strip()), bool(b.strip())) for a, b in zip_longest(above, cells, fillvalue="")]
    first = next((pair for pair in pairs if any(pair)), None)
    return first == (True, False) and (False, True) in pairs and not any(map(_has_digit, cells))


def may_be_heading(cells: Sequence[str], rewriter: Rewriter) -> bool:
    """Tells whether the first full row of a table is its heading, and not its first record."""
    known, filled = sum(map(_is_common, cells)), [cell for cell in cells if cell.strip()]
    if known >= 2 or any(_has_digit(cell) and cell.lower() == cell.upper() for cell in filled):
        return known >= 2
    has_entity = any(each and each.is_prose for each in heading_passages(filled, rewriter))
    return known == 1 or (len(filled) > 1 and not has_entity)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


@lru_cache(1 << 12)
def _is_common(cell: str) -> bool:
    return " ".join(_words(cell)) in _COMMON_HEADINGS


def _words(cell: str) -> list[str]:
    return normalised("NFC", cell).lower().replace("_", " ").rstrip(" :*").split()


@lru_cache(1 << 10)
def implied_type(heading: str) -> str:
    """Returns the entity type that a heading such as `SĐT` names, or else an empty string."""
    key = heading_key(heading)
    return next((label for label, pattern in _TYPES.items() if re.search(pattern, key)), "")


def heading_passages(cells: Sequence[str], rewriter: Rewriter) -> list[Passage | None]:
    """Returns how each heading is read. It is prose only if it surely holds an entity."""
    # In title case, the model takes many headings for names: `Thành Tiền`, `Học Lực`.
    as_sentences = rewriter.mentions(Passage(cell.capitalize()) for cell in cells)
    by_rule = rewriter.mentions(Passage(cell, is_prose=False) for cell in cells)
    identifiers = {cell for cell in cells if _IDENTIFIER.fullmatch(cell.strip())}
    is_code = len(identifiers) > max(1, len(cells) / 2)
    passages: list[Passage | None] = []
    for cell, found, matched in zip(cells, list(as_sentences), list(by_rule), strict=True):
        has_entity = any(each.confident and each.label not in ("DATE", "TIME") for each in found)
        is_harmless = (is_code and cell in identifiers) or " ".join(_words(cell)) in _SUBJECTS
        if has_entity and not is_harmless:
            passages.append(Passage(cell))
        elif matched or not _COMMON_WORDS.issuperset(_words(cell)):
            passages.append(Passage(cell, is_prose=False))
        else:  # `Ngày Sinh` must not be hidden because someone in the table is called Sinh.
            passages.append(None)
    return passages
