"""Decides which dates and addresses belong to a person, for `--types personal`."""

import re
from collections.abc import Callable, Iterable, Iterator

from vnner.masking.escapes import JoinedPassages
from vnner.masking.passages import Mention
from vnner.text.normal import unaccented

PERSONAL = "personal"
# These bundled types seldom identify a person. Any other type is personal, a user's own too.
IMPERSONAL_TYPES = frozenset({"ORG", "LOC", "DATE", "TIME", "MONEY", "URL", "DOC"})

_CONTEXT = 48  # characters


def _cue(pattern: str) -> Callable[[str], object]:
    """Returns a search for `pattern` in lower-case text, which may be typed without accents."""
    accented, plain = re.compile(pattern), re.compile(unaccented(pattern))
    return lambda text: (plain if text.isascii() else accented).search(text)


# These cues are searched for in the text before a mention.
_has_birth_cue = _cue(
    r"\b(?:(?<!phát )(?<!tuyển )(?<!học )(?<!vệ )sinh(?: nhật)?|s\.?n|ns|dob|\w*birth\w*"
    r"|(?:ngày|năm)sinh)(?:\W+(?:vào|là|ngày|tháng|năm|date))*\W*$"
)
_has_home_cue = _cue(
    r"\b(?:trú|hktt|hộ khẩu|(?:chỗ|nơi|sống|nhà(?: \w+)?) ở|quê|nguyên quán|nơi sinh|ngụ|sống tại"
    r"|địa ?chỉ|đ/?c|address)\b[^.;\n]{0,28}\s*$"
)
_has_office_cue = _cue(r"\b(?:trụ sở|địa chỉ (?:công ty|doanh nghiệp|văn phòng))\b[^.;\n]*$")
_GAP_IN_ADDRESS = re.compile(r"[^.;:\n\x1e]{0,16}\n?")


def personal_mentions(batch: JoinedPassages, mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Yields those of a batch's sorted mentions that are personal data."""
    text, home_end, office_end = batch.text, -1, -1  # where the last address of each kind ended
    for mention in mentions:
        start, end, label, _ = mention
        if label == "DATE" and _has_birth_cue(_before(batch, start)):
            home_end = end  # The place of birth may follow.
            yield mention
        elif label in ("HOUSE", "LOC"):
            before = _before(batch, start)
            if _continues(text, home_end, start):
                is_home = True
            elif _continues(text, office_end, start) or _has_office_cue(before):
                is_home, office_end = False, end
            else:
                is_home = label == "HOUSE" or bool(_has_home_cue(before))
            if is_home:
                home_end = end
                yield mention
        elif label not in IMPERSONAL_TYPES:
            yield mention


def _before(batch: JoinedPassages, start: int) -> str:
    """Returns the text just before `start` in its passage, including the passage's heading."""
    position = batch.position(start)
    before = batch.text[max(start - _CONTEXT, batch.starts[position]) : start]
    context = f"{batch.passages[position].heading}: {before}"[-_CONTEXT:]
    return context.lower().replace("_", " ")


def _continues(text: str, end: int, start: int) -> bool:
    """Says whether a mention at `start` is the next level of the address that stops at `end`."""
    return end >= start or (end >= 0 and bool(_GAP_IN_ADDRESS.fullmatch(text, end, start)))
