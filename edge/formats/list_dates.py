"""The dates in a members' list, as any country writes them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time
from typing import NamedTuple

from dateutil import parser as dates

from edge.access.hours import means_no_limit
from edge.access.rules import day_and_time
from edge.errors import InputError
from edge.formats.list_layout import DateOrder

_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([./ -]) ?([0-9]{1,2})\2 ?[0-9]{2}")
_DATE_CELL = re.compile(r"[0-9]{4}-([0-9]{2})-([0-9]{2}) [0-9:]{8}")  # as a workbook gives one
# A day's serial number, or a date whose year could be at either end.
_NO_DATE = re.compile(r"[0-9.]{1,7}(?<!\.[0-9]{2})|[0-9]{1,2}(-[0-9]{1,2}){2}")
LIKE_A_DATE = re.compile(
    r"([0-9]{1,2}([./-]) ?[0-9]{1,2}\2 ?[0-9]{2,4}|[0-9]{4}([./-])[0-9]{1,2}\3[0-9]{1,2}"
    r"|([0-9]{1,2}\.?[ -][^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? [0-9]{1,2},)[ -][0-9]{2,4}"
    r"|20[0-9]{2}[01][0-9][0-3][0-9])([ T][0-9]{1,2}:.*)?"
)


class Limit(NamedTuple):
    """This is a first or last day, perhaps narrowed to a time."""

    day: date | None = None
    at: time | None = None

    def __str__(self) -> str:
        return day_and_time(*self)


UNLIMITED = Limit()


def parse_limit(typed: str, order: DateOrder | None = None) -> Limit:
    """Reads a date. Without `order`, one that two countries would read differently is refused."""
    if not typed or means_no_limit(typed):
        return UNLIMITED
    if re.match(r"[0-9]{4}", typed):
        order = "month-first"
    elif re.match(r"[0-9]{1,2}\. ?[0-9]{1,2}\.", typed):
        order = order or "day-first"
    try:
        if _NO_DATE.fullmatch(typed):
            raise ValueError
        orders = [order == "day-first"] if order else [True, False]
        moments = {_moment(typed, day_first) for day_first in orders}
    except (ValueError, OverflowError):
        raise InputError(f'"{typed}" is not a date; write it like 2027-03-31') from None
    if len(moments) > 1:
        either = " or ".join(f"{each:%Y-%m-%d}" for each in sorted(moments))
        raise InputError(f'"{typed}" is ambiguous, since it could be {either}; write one of those')
    moment = moments.pop().replace(second=0, microsecond=0)
    return Limit(moment.date(), moment.time() if moment.time() != time() else None)


def date_order(cells: Iterable[str]) -> tuple[str, set[DateOrder]] | None:
    """Gives a date that can be read in two ways, and the orders that the dates like it show."""
    shown: dict[str, set[DateOrder]] = defaultdict(set)  # by separator
    unclear = {}
    for cell in cells:
        if found := _DAY_AND_MONTH.match(cell):
            first, separator, second = int(found[1]), found[2], int(found[3])
            if max(first, second) > 12:
                shown[separator].add("day-first" if first > 12 else "month-first")
            elif first != second and separator not in unclear and _is_date(cell):
                unclear[separator] = cell
    shown["."] = shown["."] or {"day-first"}  # no country that writes dots puts the month first
    for separator, cell in unclear.items():
        if not shown[separator]:
            return cell, set()
    orders = {order for separator in unclear for order in shown[separator]}
    return (min(unclear.values()), orders) if unclear else None


def swapped_date(cells: list[str]) -> str | None:
    """Finds the sign that a spreadsheet has read a workbook's column in the wrong order.

    It then keeps 31/12/2027 as text, and turns 01/06/2027 into the sixth of January.
    """
    converted = [found.groups() for cell in cells if (found := _DATE_CELL.fullmatch(cell))]
    if all(int(day) <= 12 for _, day in converted) and any(a != b for a, b in converted):
        texts = filter(None, map(_DAY_AND_MONTH.match, cells))
        return next((each.string for each in texts if max(int(each[1]), int(each[3])) > 12), None)
    return None


def _is_date(cell: str) -> bool:
    try:
        return bool(parse_limit(cell, "day-first") and parse_limit(cell, "month-first"))
    except InputError:
        return False


def _moment(typed: str, day_first: bool) -> datetime:
    moment = dates.parse(typed, default=datetime(2000, 1, 1), dayfirst=day_first)
    # A second default shows up a missing day, month or year.
    may_lack_one = moment.year == 2000 or 1 in (moment.month, moment.day)
    if may_lack_one and moment != dates.parse(
        typed, default=datetime(2004, 3, 3), dayfirst=day_first
    ):
        raise ValueError
    if moment.tzinfo or moment.year < 1970:
        raise ValueError
    return moment
