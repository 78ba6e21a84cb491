"""Dates as people write them, and *moments*: UTC text with nine fractional digits, which sorts as time does.

`datetime` holds only six digits, and the original tool wrote nine.
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from arx_engine.errors import InvalidInputError
from arx_engine.text.clean import clip

EPOCH = "1970-01-01T00:00:00.000000000Z"

_FORMS = "2026-03-12, 2026-03, 2026-Q1, 2026, 3m or 2w"
_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_DAYS = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
    r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
    r"(?P<y>\d{4})[-/ ](?P<m>[a-z]{3,9})\.?[-/ ](?P<d>\d\d?)",
    r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?(?: of)?[-/ ]*(?P<m>[a-z]{3,9})\.?,?[-/ ]*(?P<y>\d{4})",
    r"(?P<m>[a-z]{3,9})\.?[-/ ]*(?P<d>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<y>\d{4})",
    r"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y>\d{4})",
)
_TIME = (
    r"(?:(?:t|,? +(?:at +)?)(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" *(?P<half>[ap]\.?m\.?)?)?"
    r" *(?:z|utc|gmt)? *(?:(?P<sign>[-+])(?P<zone_hour>[01]?\d|2[0-3]):?(?P<zone_minute>[0-5]\d)?(?: [a-z]{3,5})?)?"
)
_WRITTEN = r"(?a)(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?Z"


class DateError(ValueError):
    """The message completes the sentence "the date X ..."."""


def parse_moment(text: str, *, end_of_day: bool = False) -> str:
    """Read a date in any accepted spelling. Without a zone it is UTC."""
    try:
        if written := re.fullmatch(_WRITTEN, text):
            datetime.fromisoformat(written[1])
            return f"{written[1]}.{written[2] or '':0<9}Z"
        spelled = " ".join(text[:100].lower().split())
        for day in _DAYS:
            if found := re.fullmatch(_WEEKDAY + day + _TIME, spelled, re.ASCII):
                return _moment(found.groupdict(), end_of_day)
    except DateError:
        raise
    except (ValueError, OverflowError):
        raise DateError("is not in the calendar") from None
    raise DateError("cannot be read")


def _moment(parts: dict[str, str], end_of_day: bool) -> str:
    month, day = _month_and_day(parts)
    when = datetime(int(parts["y"]), month, day)
    fraction = parts["fraction"] or ""
    if parts["hour"]:
        hour = int(parts["hour"])
        if parts["half"]:
            hour = hour % 12 + (12 if parts["half"][0] == "p" else 0)
        when = when.replace(hour=hour, minute=int(parts["minute"]), second=int(parts["second"] or 0))
    elif parts["sign"]:
        # "2026-01-19-07" is more likely a slip than a day with an offset.
        raise DateError("cannot be read")
    elif end_of_day:
        when, fraction = when.replace(hour=23, minute=59, second=59), "9" * 9
    if parts["sign"]:
        offset = timedelta(hours=int(parts["zone_hour"]), minutes=int(parts["zone_minute"] or 0))
        when += offset if parts["sign"] == "-" else -offset
    return f"{when.isoformat()}.{fraction[:9]:0<9}Z"


def _month_and_day(parts: dict[str, str]) -> tuple[int, int]:
    if "a" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        if first != second and max(first, second) <= 12:
            raise DateError("reads two ways, day first or month first")
        return min(first, second), max(first, second)
    if parts["m"].isdigit():
        return int(parts["m"]), int(parts["d"])
    for number, name in enumerate(_MONTHS, 1):
        if name.startswith(parts["m"]):
            return number, int(parts["d"])
    raise DateError("cannot be read")


def moment_argument(name: str, value: str | date, now: datetime, *, end_of_day: bool) -> str:
    """Read a date that a caller gave as text, a `date` or a `datetime`. A day or a period means its start or end."""
    if isinstance(value, datetime):
        # The last three digits take in an entry whose nanoseconds the datetime could not hold.
        return to_moment(value)[:26] + ("999Z" if end_of_day else "000Z")
    text = str(value).strip().lower()
    try:
        return parse_moment(_day_of_period(text, end_of_day) or _day_ago(text, now) or text, end_of_day=end_of_day)
    except DateError as error:
        raise InvalidInputError(f"{name}: the date '{clip(str(value), 60)}' {error}; write it as {_FORMS}") from None


def day_ahead(value: str | date, now: datetime) -> str:
    """Write out a day to come, if it is given as a period such as `2027-Q3`, or a time from now such as `3m`."""
    text = str(value).strip().lower()
    with suppress(DateError):
        return _day_of_period(text, last=False) or _day_ago(text, now, sign=-1) or text
    return text


def _day_of_period(text: str, last: bool) -> str | None:
    """Return the first or last day of `2026`, `2026-03` or `2026-q1`."""
    found = re.fullmatch(r"(\d{4})(?:[-/](\d\d?)|-?q([1-4]))?", text, re.ASCII)
    if not found:
        return None
    year, month, quarter = found.groups()
    if month:
        first_month = last_month = int(month)
    elif quarter:
        first_month, last_month = 3 * int(quarter) - 2, 3 * int(quarter)
    else:
        first_month, last_month = 1, 12
    return f"{year}-{last_month}-{_days_in(int(year), last_month)}" if last else f"{year}-{first_month}-1"


def _day_ago(text: str, now: datetime, sign: int = 1) -> str | None:
    """Return the day that is `10d`, `2w`, `3m` or `1y` before `now`, or with a `sign` of -1 after it."""
    found = re.fullmatch(r"(\d{1,4})([dwmy])", text, re.ASCII)
    if not found:
        return None
    count, unit = sign * int(found[1]), found[2]
    if unit in "dw":
        return days_before(now, count * 7 if unit == "w" else count)[:10]
    year, month = divmod(now.year * 12 + now.month - 1 - (count * 12 if unit == "y" else count), 12)
    return f"{max(year, 1):04}-{month + 1}-{min(now.day, _days_in(max(year, 1), month + 1))}"


def _days_in(year: int, month: int) -> int:
    from calendar import monthrange

    try:
        return monthrange(year, month)[1]
    except ValueError:
        raise DateError("is not in the calendar") from None


def to_moment(when: datetime) -> str:
    if when.tzinfo is not None:
        when = when.astimezone(UTC).replace(tzinfo=None)
    return when.isoformat(timespec="microseconds") + "000Z"


def to_datetime(moment: str) -> datetime:
    return datetime.fromisoformat(moment[:26] + "Z")


def to_timestamp(moment: str) -> str:
    """Write a moment as files hold it: with six fractional digits, or nine where it has them."""
    return moment[:26] + "Z" if moment.endswith("000Z") else moment


def to_second(when: datetime) -> str:
    """Write a UTC date as JSON and plain output give it."""
    return when.isoformat()[:19] + "Z"


def days_before(when: datetime, days: float) -> str:
    try:
        return to_moment(when - timedelta(days=days))
    except OverflowError:
        return to_moment(datetime.min)


def utc_now() -> datetime:
    return datetime.now(UTC)
