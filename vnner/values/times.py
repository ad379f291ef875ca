"""Reads the time of day on a 24-hour clock: `9h30`, `3 giờ` before `chiều`, `8h-17h`."""

import re

from vnner.values.numbers import NUMBER, parse_number, plain

_CLOCK = re.compile(
    rf"(?P<hour>{NUMBER}) ?(?:gio|h|g|:|\.|(?= ?(?:ruoi|r|[ap]m)?$)) ?(?P<minus>kem )?"
    rf"(?:(?P<minute>{NUMBER}|ruoi|r) ?(?:phut|ph|p|')?"
    r"(?:[: ]?(?<!\d)(?P<second>\d\d?) ?(?:giay|s)?)?(?: ?(?:gio|h))?)?"
    r" ?(?P<period>sang|trua|chieu|toi|dem|khuya|am|pm)?"
)
_PERIOD = "(sáng|trưa|chiều|tối|đêm|khuya)"
_PERIOD_AFTER = re.compile(rf" ?(?:hơn |buổi |rạng )?(?:{_PERIOD}|(chieu|toi|dem|trua|[ap]m))\b")
_PERIOD_BEFORE = re.compile(
    rf"\b{_PERIOD}(?: nay| qua| mai| hôm \w+)?,?(?: (?:vào|lúc|khoảng|tầm|từ|đúng))* $"
)
_RANGE = re.compile(r" ?(?:->?|\bden\b) ?")


def parse_time(text: str, before: str = "", after: str = "") -> dict[str, object] | None:
    """Returns the `value` of a time or of a range. With no part of the day, 5h is 05:00."""
    clocks = [_CLOCK.fullmatch(part) for part in _RANGE.split(plain(text).replace(".m", "m"))]
    if len(clocks) > 2 or not clocks[-1]:
        return None
    nearby = _PERIOD_AFTER.match(after) or _PERIOD_BEFORE.search(before)
    period = clocks[-1]["period"] or (plain(nearby[nearby.lastindex or 0]) if nearby else "")
    times = [clock and _iso(clock, clock["period"] or period) for clock in clocks]
    if clocks[0] and times[0] and times[-1] and times[0] > times[-1]:
        # In `8-5h chiều` the afternoon is only that of the second time.
        times[0] = _iso(clocks[0], clocks[0]["period"] or "")
    return {"value": "/".join(map(str, times))} if all(times) else None


def _iso(clock: re.Match[str], period: str) -> str | None:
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
    seconds = f":{second:02}" if clock["second"] else ""
    return f"{minutes // 60:02}:{minutes % 60:02}{seconds}" if minutes <= 24 * 60 else None
