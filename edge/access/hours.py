"""Weekly hours, as people write them: "Mon-Fri 08:00-18:00, Sat 22:00-06:00"."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from edge.errors import MistypedError

DAY, WEEK = 24 * 60, 7 * 24 * 60  # in minutes
MAX_TEXT = 500
_NEXT_DAY = "(next day)"
_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_GROUPS = {"": "mon-sun", "daily": "mon-sun", "weekdays": "mon-fri", "weekends": "sat-sun"}
_SPAN = re.compile(r"([0-9][0-9:.]*(?: ?[ap]m)?)-([0-9][0-9:.]*(?: ?[ap]m)?)( ?\(next day\))?")
_TIME = re.compile(r"([0-9]{1,2})(?:[:.]([0-5][0-9]))? ?([ap]m)?")
_ON_EITHER_CLOCK = re.compile(r"(?:[1-9]|1[0-2])(?:[:.][0-9]+)?")


@dataclass(frozen=True)
class Hours:
    text: str  # the normal form, which parses again to the same
    spans: tuple[tuple[int, int], ...]  # the minute of the week that each starts at, and its length

    def cover(self, moment: datetime) -> bool:
        return bool(self.starts(moment))

    def starts(self, moment: datetime) -> list[datetime]:
        """Gives the time at which each span that covers `moment` began.

        Spans go by the clock on the wall, so that 08:00 is 08:00 in summer and in winter.
        """
        wall = moment.replace(second=0, microsecond=0, tzinfo=None)
        minute = wall.weekday() * DAY + wall.hour * 60 + wall.minute
        running = (((minute - start) % WEEK, length) for start, length in self.spans)
        return [wall - timedelta(minutes=since) for since, length in running if since < length]

    def days_begun(self, moment: datetime) -> list[date]:
        """A night shift's day is that of its evening."""
        return [start.date() for start in self.starts(moment)]


class _Span(NamedTuple):
    days: tuple[int, ...]
    start: int  # the minute of the day
    length: int

    def __str__(self) -> str:
        end = self.start + self.length
        until = _clock(end) if end <= DAY else f"{_clock(end - DAY)} {_NEXT_DAY}"
        return f"{_clock(self.start)}-{until}"


def parse_hours(typed: str) -> Hours:
    """A span that ends before it starts runs overnight. What could mean two things is refused."""
    if len(typed) > MAX_TEXT:
        raise MistypedError(f"hours may have {MAX_TEXT} characters at most")
    return _parse(typed, strict=True)


def means_no_limit(typed: str) -> bool:
    """Says whether this word lifts a limit, wherever hours, a date or a group can be typed."""
    return typed.strip().lower() in ("none", "always")


def parse_hours_or_none(typed: str) -> Hours | None:
    """Reads the hours of an option, where an empty text is a slip that must lift no limit."""
    return None if means_no_limit(typed) else parse_hours(typed)


def parse_optional_hours(typed: str) -> Hours | None:
    """Reads the hours of a cell or a field, which may be left empty."""
    return parse_hours_or_none(typed) if typed.strip() else None


@lru_cache(256)
def stored_hours(text: str) -> Hours:
    """Hours that were accepted once keep their meaning: the 24-hour clock, unless am or pm."""
    return _parse(text, strict=False)


def _parse(typed: str, strict: bool) -> Hours:
    text = " ".join(typed.split())
    *parts, rest = _SPAN.split(re.sub(r" ?[-\u2010-\u2015] ?| to ", "-", text.lower()))
    spans: list[_Span] = []
    try:
        if not parts or rest.strip(",;. "):
            raise ValueError("each group of days needs its times")
        days = _days("")
        for words, start, end, overnight in zip(*[iter(parts)] * 4, strict=True):
            days = _days(words) if words.strip(",; ") else days
            late, minute = divmod(_minute(start), DAY)  # 24:00 begins the next day
            span = _Span(
                tuple(sorted((day + late) % 7 for day in days)), minute, _length(start, end)
            )
            if overnight and span.start + span.length < DAY:
                raise ValueError(f"{start}-{end} does not run into the next day")
            if strict and not overnight and _is_unclear(start, end, span, spans):
                raise ValueError(f"{start}-{end} is unclear, so use the 24-hour clock")
            spans.append(span)
    except ValueError as error:
        raise MistypedError(
            f'"{text}": {error}; write hours like "Mon-Fri 08:00-18:00, Sat 22:00-06:00"'
        ) from None
    normal = ", ".join(
        f"{_name_days(days)} {', '.join(map(str, group))}"
        for days, group in groupby(spans, lambda span: span.days)
    )
    return Hours(
        normal, tuple((day * DAY + each.start, each.length) for each in spans for day in each.days)
    )


def _is_unclear(start: str, end: str, span: _Span, earlier: list[_Span]) -> bool:
    """Says whether a time that was meant for the afternoon could be taken for one at night."""
    if start.endswith("m") or end.endswith("m"):
        return start.endswith("m") != end.endswith("m")
    if not _ON_EITHER_CLOCK.fullmatch(start):
        # "09:00-5:00"; an evening's "22-6" is read back as running into the next day.
        return span.start < 13 * 60 and _minute(end) < span.start and len(end) < 5
    plain_end = _ON_EITHER_CLOCK.fullmatch(end)
    backwards = any(
        set(each.days) & set(span.days) and span.start < each.start < 12 * 60 for each in earlier
    )
    overnight = _minute(end) < span.start and len(end) < 5
    return overnight or backwards or span.start < (7 if plain_end else 5) * 60


def _days(words: str) -> set[int]:
    days = set()
    for word in re.split(r"[,;: ]+", words.strip(",;: ")):
        first, dash, last = _GROUPS.get(word, word).partition("-")
        start, end = _day(first), _day(last if dash else first)
        days |= {(start + step) % 7 for step in range((end - start) % 7 + 1)}
    return days


def _day(word: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(word) > 1 and day.startswith(word):
            return number
    raise ValueError(f'"{word}" is not a day')


def _name_days(days: tuple[int, ...]) -> str:
    if len(days) == 7:
        return "Daily"
    names = []
    for _, run in groupby(days, lambda day: day - days.index(day)):
        first, *others = (_DAYS[day][:3].title() for day in run)
        names.append(f"{first}-{others[-1]}" if others else first)
    return ",".join(names)


def _minute(time: str) -> int:
    if found := _TIME.fullmatch(time):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if half and 1 <= hour <= 12:
            return (hour % 12 + 12 * (half == "pm")) * 60 + minute
        if not half and hour * 60 + minute <= DAY:
            return hour * 60 + minute
    raise ValueError(f'"{time}" is not a time of day')


def _clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def _length(start: str, end: str) -> int:
    length = _minute(end) - _minute(start)
    if length in (0, -DAY):
        raise ValueError("a span cannot end as it starts (a whole day is 00:00-24:00)")
    return length if length > 0 else length + DAY
