"""Reads the time of day on a 24-hour clock: `9h30`, `3 giờ` before `chiều`, `8h-17h`."""

import re

from vnner.values.numbers import NUMBER, parse_number, plain

_CLOCK = re.compile(
    rf"(?P<hour>{NUMBER}) ?(?:gio|h|g|:|\.|(?= ?(?:ruoi|r|[ap]m)?$)) ?(?P<minus>kem )?"
    rf"(?:(?P<minute>{NUMBER}|ruoi|r) ?(?:phut|ph|p|')?"
    r"(?:[: ]?(?<!\d)(?P<second>\d\d?) ?(?:giay|s)?)?(?: ?(?:gio|h))?)?"
    r" ?(?P<period>sang|trua|chieu|toi|dem|khuya|am|pm)?"
)
_PERIOD = "(?:sáng|trưa|chiều|tối|đêm|khuya|chieu|toi|dem|trua)"
_PERIOD_AFTER = re.compile(rf" ?(?:hơn |buổi |rạng )?(?P<period>{_PERIOD}|[ap]m)\b")
# `tối nay` and `buổi tối` hold for their clause. A bare `tối` may begin another word: tối đa.
_PERIOD_BEFORE = re.compile(
    rf"\b(?:(?=(?:buổi|ca) |\w+ (?:nay|qua|mai|hôm)\b)(?:buổi |ca )?(?P<day>{_PERIOD})\b[^\d.;!?]*"
    rf"|(?!toi)(?P<bare>{_PERIOD})[,:]?(?: (?:vào|lúc|khoảng|tầm|từ|đúng))* )$"
)
_RANGE = re.compile(r" ?(?:->?|\bden\b) ?")
# A tagger may mark each end of a range by itself: từ [8h] đến [5h].
_END = r"\b\d\d?(?: ?giờ|[hg:])\d{0,2}\b"
_START_BEFORE = re.compile(rf"({_END}(?: {_PERIOD})?) ?(?:[-–]|đến|tới|den) ?$")
_END_AFTER = re.compile(rf" ?(?:[-–]|đến|tới|den|toi) ?({_END})")
_DATE_AFTER = re.compile(r"\W*(?:(?:cùng )?ng[àa]y \d|cùng ngày|\d+[-/]\d)")
_HOUR, _NOON, _DAY = 3600, 12 * 3600, 24 * 3600  # seconds


def parse_time(text: str, before: str = "", after: str = "") -> dict[str, object] | None:
    """Returns the `value` of a time or of a range. A bare `5h` may be 17:00, and has none."""
    # `own` selects the ends that the mention itself names.
    ends, own = _RANGE.split(plain(text).replace(".m", "m")), slice(None)
    if len(ends) == 1 and (other := _START_BEFORE.search(before)):
        ends, own, before = [plain(other[1]), *ends], slice(1, 2), before[: other.start()]
    elif len(ends) == 1 and (other := _END_AFTER.match(after)):
        ends, own, after = [*ends, plain(other[1])], slice(1), after[other.end() :]
    clocks = [clock for end in ends if (clock := _CLOCK.fullmatch(end))]
    if len(ends) > 2 or len(clocks) < len(ends):
        return None
    periods = [clock["period"] or "" for clock in clocks]
    if not periods[-1] and (found := _PERIOD_AFTER.match(after)):
        periods[-1] = plain(found["period"])
    if not any(periods) and (found := _PERIOD_BEFORE.search(before)):
        periods[0] = plain(found["day"] or found["bare"])
    times = [time for time in map(_seconds, clocks, periods) if time is not None]
    if len(times) < len(clocks):
        return None
    # Reports give a date and use the 24-hour clock. Elsewhere an early hour is seldom at night.
    is_early = _HOUR <= times[0] < 6 * _HOUR and times[-1] <= _NOON
    if is_early and not (any(periods) or text[0] == "0" or ":" in text or _DATE_AFTER.match(after)):
        return None
    if len(times) == 2:
        times = _shortest_range(times, periods, clocks[1]["hour"])
    written = [
        f"{time // _HOUR:02}:{time // 60 % 60:02}" + (f":{time % 60:02}" if clock["second"] else "")
        for time, clock in zip(times, clocks, strict=True)
    ]
    return {"value": "/".join(written[own])}


def _shortest_range(times: list[int], periods: list[str], last_hour: str) -> list[int]:
    """Moves an end that has no part of the day by 12 hours, if the range is shorter that way."""
    first, last = times
    if last_hour == "12" and periods[1] == "sang" and first < _NOON:
        last += _NOON  # A morning ends at noon.
    # An hour past 12 shows that the writer uses the 24-hour clock.
    if (last - first) % _DAY > _NOON and (parse_number(last_hour) or 0) <= 12:
        if not periods[1] and (periods[0] or first < 13 * _HOUR):
            last = (last + _NOON) % _DAY
        elif periods[1] and not periods[0] and first < _NOON:
            first += _NOON
    return [first, last]


def _seconds(clock: re.Match[str], period: str) -> int | None:
    """Returns the seconds since midnight, or None if there is no such time."""
    minute_text = "30" if clock["minute"] in ("ruoi", "r") else clock["minute"]
    numbers = [parse_number(text or "0") for text in (clock["hour"], minute_text, clock["second"])]
    if any(number is None or number > 59 for number in numbers):
        return None
    hour, minute, second = (int(number or 0) for number in numbers)
    if period in ("chieu", "toi", "pm"):
        hour += 12 * (hour < 12) - 12 * (hour == 12 and period == "toi")
    elif period == "trua":
        hour += 12 * (hour < 4)
    elif period in ("dem", "khuya"):
        hour = 0 if hour == 12 else hour + 12 * (6 < hour < 12)
    elif period in ("sang", "am") and hour == 12:
        hour = 0
    minutes = (hour * 60 - minute) % (24 * 60) if clock["minus"] else hour * 60 + minute
    return minutes * 60 + second if minutes <= 24 * 60 else None
