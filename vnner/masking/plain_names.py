"""Finds Vietnamese full names by their syllables, in text that gives a model no context.

This covers file names, account names, headings and bank notes in capitals.
"""

import re
from collections.abc import Iterator

from vnner.masking.passages import Mention
from vnner.masking.words import TextWords, folded, lowered
from vnner.values.names import COMMON_SURNAMES


def _with_and_without_accents(words: str) -> frozenset[str]:
    return frozenset(form(word) for word in words.split() for form in (lowered, folded))


_SURNAMES = _with_and_without_accents(COMMON_SURNAMES)
# Unlike `lý`, `hồ` or `lương`, these seldom start the name of a field.
_CLEAR_SURNAMES = _with_and_without_accents("nguyễn trần phạm huỳnh bùi ngô")
_CLEAR_MIDDLE_NAMES = _with_and_without_accents("văn thị")
_MIDDLE_NAMES = _CLEAR_MIDDLE_NAMES | _with_and_without_accents(
    "đình đức hồng hữu kim minh ngọc quang quốc thúy tuấn xuân"
)
_GIVEN_NAMES = _MIDDLE_NAMES | _with_and_without_accents(
    "an anh ánh ái ân bá bách bảo bắc bằng bé bích bình cảnh cẩm châu chi chí chiến chinh chung "
    "công cúc cương cường danh dân diễm diệp diệu doanh du dung duy duyên dũng dương đan đào đại "
    "đạt đăng điệp định đoàn đô đông gia giang hà hạ hai hải hạnh hào hảo hằng hân hậu hiền hiển "
    "hiếu hiệp hoa hoà hoài hoan hoàn hoàng huấn huế huệ hùng huy huyền huỳnh hưng hương hường kha "
    "khang khanh khải khánh khiêm khoa khôi khuê kiên kiệt kiều kỳ lam lan lâm lân lập lê lệ liêm "
    "liên liễu linh loan long lộc lợi luân luận lụa lực lương ly lý mai mạnh mẫn mến mơ mùi my mỹ "
    "na nam nga ngà ngân nghi nghĩa ngoan nguyên nguyệt nhã nhàn nhân nhật nhi nhiên nhung như "
    "ninh nương oanh phát phi phong phú phúc phụng phước phương phượng quân quảng quế quý quyên "
    "quyết quỳnh sang sáng sen sinh sơn sương sỹ tài tám tâm tân tấn thạch thái thanh thành thao "
    "thảo thắm thắng thế thi thiên thiện thịnh thoa thọ thông thơ thơm thu thuận thủy thùy thụy "
    "thư thương tiên tiến tín tình toàn trang trà trâm trân trí trinh triều trọng trung trúc "
    "trường tuân tuệ tuyên tuyến tuyền tuyết tú tùng tường uyên vân vi viết việt vinh vĩnh vũ vui "
    "vương vượng vy yên yến ý"
)
_GAP_IN_NAME = re.compile(r"[_.+-]|[ \xa0\x1f]*(?:\r?\n[ \t\x1f]*)?")
_MAX_WORDS = 4


def is_name_syllable(word: str) -> bool:
    """Says whether `word` is a common surname or given name."""
    return lowered(word) in _GIVEN_NAMES or lowered(word) in _SURNAMES


def find_plain_names(words: TextWords) -> Iterator[Mention]:
    """Yields each surname that is followed by enough middle and given names to be a person."""
    done = 0
    for first in words.find(_SURNAMES):
        if first < done:
            continue
        stop = first + 1
        while stop < min(first + _MAX_WORDS, len(words.starts)) and _continues(words, first, stop):
            stop += 1
        if stop - first > 2 and _is_full_name(words, first):
            done = stop
            yield Mention(words.starts[first], words.ends[stop - 1], "PER")


def _continues(words: TextWords, first: int, position: int) -> bool:
    """Says whether the word at `position` continues the name that starts at `first`."""
    previous, word = words[position - 1], words[position]
    if lowered(word) not in _GIVEN_NAMES and not (
        word.istitle() and lowered(previous) in _CLEAR_MIDDLE_NAMES
    ):
        return False
    gap = words.gap_before(position)
    # After a line break, only an unfinished name continues. The next line may have another name.
    if "\n" in gap and position > first + 1 and lowered(previous) not in _CLEAR_MIDDLE_NAMES:
        return False
    is_same_case = word.islower() == previous.islower() and word.isupper() == previous.isupper()
    return is_same_case and bool(_GAP_IN_NAME.fullmatch(gap))


def _is_full_name(words: TextWords, first: int) -> bool:
    """Says whether three or more name syllables are a name, and not ordinary words."""
    surname, middle = words[first], lowered(words[first + 1])
    if surname.istitle():
        return words.folded[first : first + 3] != ["ho", "chi", "minh"]
    if not words.gap_before(first + 1).isspace():
        return lowered(surname) in _CLEAR_SURNAMES or middle in _MIDDLE_NAMES
    return middle in (_MIDDLE_NAMES if surname.isupper() else _CLEAR_MIDDLE_NAMES)
