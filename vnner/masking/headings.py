"""Decides which cells of a table are headings, and what a heading says about its column."""

import re
from collections.abc import Iterable, Sequence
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
    họ tên mẹ, người gửi, người nhận, khách hàng, sản phẩm, học sinh, bình luận, câu hỏi, nhãn, id,
    name, full name, first name, last name, age, gender, phone, address, date, time, title, text,
    content, message, note, status, price, amount, total, comment, review, question, label""",
)
# Without its accents, a heading of one syllable could be a name: Phường and Phương.
_COMMON_HEADINGS = {*_COMMON, *(unaccented(h) for h in _COMMON if " " in h), "ten", "tuoi", "sdt"}
# The model takes these headings for given names, as in a table of school marks.
_LIKE_NAMES = frozenset(("toán", "văn", "anh", "lý", "lí", "hóa", "hoá", "sinh", "sử", "nam", "nữ"))
_COMMON_WORDS = {*" ".join(_COMMON_HEADINGS).split(), *_LIKE_NAMES}
# A name in program code, such as `content`, `msgId` or `Link_post`.
_IDENTIFIER = re.compile(r"([a-z_$@]|[A-Z][a-z]*_)[A-Za-z_.-]*\d{0,2}")

# The first pattern that is found in a heading's `field_key` gives the type of its column.
# Each space in a pattern is optional.
_TYPES = {
    "PHONE": r"\b(sdt|dt|dien thoai|di dong|phone|mobile|tel|zalo|fax|hotline|lien he)\b",
    "DATE": r"\b((ngay|thang|nam) sinh|birth\w*|dob)\b|^(ngay|noi) cap\b",
    "ID": r"\b(cccd|cmnd|can cuoc|ho chieu|passport|stk|so (tk|tai khoan|the)|mst|mssv|sbd"
    r"|so (bh..|bao danh)|bien so|ma pin|otp|cvv|mat khau|password)\b"
    r"|^(lat(itude)?|lng|lon(g|gitude)?|(vi|kinh|toa) do|gps)$"
    r"|^ma (so$|(so )?(nv|sv|hs|kh|bn|nhan vien|sinh vien|hoc sinh|khach|benh nhan|thue|the)\b)",
    "LOC": r"^(tinh|thanh pho|quan|huyen|phuong|xa|city|province|district|ward)(\s?/.*)?$",
    "HOUSE": r"^so nha\b",
    "PER": r"^(ho (va )?ten|ho (dem|lot)|ten dem)\b|^ho$"
    r"|^(full|first|middle|last|given|family|sur) name\b",
}
_WORD_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])|[(*):|]")
# A letter stands for each heading that may hold a part of a name.
_NAME_HEADINGS = {
    "W": "ho( va)? ten",  # the whole name
    "F": "ho( va)?( ten| chu)?( dem| lot)?|(last|family|sur) ?name",
    "M": "(ten|chu) (dem|lot)|middle ?name",
    "G": "ten|(first|given) ?name",
    "g": "ten.+",  # `Tên HS` is a given name only after a family name.
    "_": "",  # The heading on its left is merged over it.
}
_SPLIT_NAME = re.compile("FM?[Gg]|W_|GM?F(?!M?G)")


def is_heading_row(cells: Sequence[str]) -> bool:
    """Tells whether most cells are common headings, as where a second table starts in a sheet."""
    if any(map(str.isdigit, cells)):
        return False
    known = sum(is_common(cell) for cell in cells if len(cell) < 30)
    return known >= 2 and 2 * known >= sum(1 for cell in cells if cell.strip())


def is_form(rows: Sequence[Sequence[str]]) -> bool:
    """Tells whether the headings run down the first column, each with its value beside it."""
    labels = [row[0] for row in rows]
    # A heading of one syllable, such as `Lương`, may be a name in a list of names.
    if not is_heading_row(labels) or not any(" " in x and is_common(x) for x in labels[1:]):
        return False
    return max(map(len, rows)) == 2 or not any(map(is_common, rows[0][1:2]))


def is_subheading(cells: Sequence[str], above: Sequence[str]) -> bool:
    """Tells whether this is the second row of a heading whose cells are merged across and down."""
    pairs = [(bool(a.strip()), bool(b.strip())) for a, b in zip_longest(above, cells, fillvalue="")]
    first = next((pair for pair in pairs if any(pair)), None)
    return first == (True, False) and (False, True) in pairs and not any(map(_has_digit, cells))


def may_be_heading(cells: list[str], rows: Iterable[list[str]], rewriter: Rewriter) -> bool:
    """Tells whether `cells`, the first full one of `rows`, is a heading and not a record."""
    known, filled = sum(map(is_common, cells)), [cell for cell in cells if cell.strip()]
    if known >= 2 or any(map(_is_numeric, cells)):
        return known >= 2
    # A record that is taken for a heading would leak, so unknown words need other evidence.
    pairs = (pair for row in rows for pair in zip(cells, row, strict=False))
    has_evidence = _identifiers(cells) or any(a.strip() and _is_numeric(b) for a, b in pairs)
    has_entity = any(each and each.is_prose for each in heading_passages(filled, rewriter))
    return known == 1 or (len(filled) > 1 and bool(has_evidence) and not has_entity)


def _identifiers(cells: Sequence[str]) -> set[str]:
    """Returns the headings that are names in program code, if most of them are."""
    found = {cell for cell in cells if _IDENTIFIER.fullmatch(cell.strip())}
    return found if len(found) > max(1, len(cells) / 2) else set()


def _is_numeric(cell: str) -> bool:
    return _has_digit(cell) and cell.lower() == cell.upper()


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


@lru_cache(1 << 12)
def is_common(cell: str) -> bool:
    return " ".join(_words(cell)) in _COMMON_HEADINGS


def _words(cell: str) -> list[str]:
    return normalised("NFC", cell).lower().replace("_", " ").rstrip(" :(*)").split()


@lru_cache(1 << 10)
def field_key(heading: str) -> str:
    """Returns the same key for `Họ tên`, `ho_ten`, `hoTen` and `Họ tên (*)`."""
    return heading_key(_WORD_GAP.sub(" ", heading))


@lru_cache(1 << 10)
def implied_type(heading: str) -> str:
    """Returns the entity type that a heading such as `SĐT` names, or else an empty string."""
    patterns = ((label, pattern.replace(" ", " ?")) for label, pattern in _TYPES.items())
    return next((label for label, each in patterns if re.search(each, field_key(heading))), "")


def split_names(headings: Iterable[str]) -> list[range]:
    """Returns each run of columns that together hold a full name, from its family name onwards."""
    letters = "".join(
        next((letter for letter, each in _NAME_HEADINGS.items() if re.fullmatch(each, key)), "?")
        for key in map(field_key, headings)
    )
    runs = (range(*match.span()) for match in _SPLIT_NAME.finditer(letters))
    return [run[::-1] if letters[run.start] == "G" else run for run in runs]


def heading_passages(cells: Sequence[str], rewriter: Rewriter) -> list[Passage | None]:
    """Returns the passage of each heading. It is prose only if the model is sure of an entity."""
    # In title case, the model takes many headings for names: `Thành Tiền`, `Học Lực`.
    as_sentences = rewriter.mentions(Passage(cell.capitalize()) for cell in cells)
    by_rule = rewriter.mentions(Passage(cell, is_prose=False) for cell in cells)
    identifiers = _identifiers(cells)
    passages: list[Passage | None] = []
    for cell, found, matched in zip(cells, list(as_sentences), list(by_rule), strict=True):
        has_entity = any(each.confident and each.label not in ("DATE", "TIME") for each in found)
        if has_entity and cell not in identifiers and " ".join(_words(cell)) not in _LIKE_NAMES:
            passages.append(Passage(cell))
        elif matched or not _COMMON_WORDS.issuperset(_words(cell)):
            passages.append(Passage(cell, is_prose=False))
        else:  # `Ngày Sinh` must not be hidden because someone in the table is called Sinh.
            passages.append(None)
    return passages
