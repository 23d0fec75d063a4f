"""The members' list: one row for each person, under a header that names the columns."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any, NamedTuple

from dateutil import parser as dates

from edge.access.cards import parse_card
from edge.access.hours import Hours, means_no_limit, parse_optional_hours
from edge.access.rules import day_and_time
from edge.errors import InputError
from edge.formats.spreadsheet import Table, as_text, csv_lines, from_text, readings, ungarbled

COLUMNS = "name", "id", "group", "card", "hours", "from", "until", "consent"
MAX_MEMBERS = 20_000
MAX_TITLE_ROWS = 30
MAX_ID_CHARACTERS = 64
MAX_PROBLEMS = 20  # that one message lists
_EXACT_CARD_DIGITS = 11  # a spreadsheet shows a longer number rounded, and saves what it shows
_OTHER_HEADINGS = {
    "name": ["fullname", "membername"],
    "first name": ["firstname", "givenname", "forename"],
    "last name": ["lastname", "familyname", "surname"],
    "id": ["memberid", "memberno", "membernumber"],
    "group": ["groups"],
    "card": ["cards", "cardnumber", "cardno", "fob", "fobnumber", "fobno"],
    "from": ["validfrom", "firstday", "startdate"],
    "until": ["validuntil", "validto", "lastday", "enddate", "expires", "expiry", "expirydate"],
}
_MEANINGS = {heading: name for name, headings in _OTHER_HEADINGS.items() for heading in headings}
_YES, _NO = {"yes", "y", "true", "x", "1"}, {"no", "n", "false", "0", "none"}
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt):?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])|#{3,}")


class Limit(NamedTuple):
    """A first or last day, perhaps narrowed to a time."""

    day: date | None = None
    at: time | None = None

    def __str__(self) -> str:
        return day_and_time(*self)


UNLIMITED = Limit()


@dataclass(frozen=True)
class Member:
    name: str
    id: str | None = None
    groups: tuple[str, ...] = ()
    cards: tuple[str, ...] = ()
    hours: Hours | None = None
    first: Limit = UNLIMITED
    last: Limit = UNLIMITED
    consent: date | bool | None = None  # its day, or a plain yes or no
    row: int = 0  # as the spreadsheet numbers it
    active: bool | None = None  # None where the list has no such column
    pin_alone: bool | None = None  # likewise


class MemberList(NamedTuple):
    members: list[Member]
    columns: frozenset[str]  # one that is absent says nothing, whereas an empty cell says "none"
    ignored: list[str]  # the other headings


class _Header(NamedTuple):
    table: Table
    line: int
    columns: list[str | None]

    @property
    def merit(self) -> tuple[int, int]:
        """The right separator finds the most columns, and leaves the fewest cells beyond them."""
        beyond = sum(any(row[len(self.columns) :]) for row in self.table[self.line :])
        return len(set(self.columns) - {None}), -beyond


def read_members(data: bytes, source: str) -> MemberList:
    """All of the list, or an error that names each row at fault."""
    try:
        header = _find_header(data)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    members, problems = [], []
    for row, cells in enumerate(header.table[header.line + 1 :], header.line + 2):
        try:
            if member := _member(row, cells, header):
                members.append(member)
        except InputError as error:
            problems.append(f"row {row}: {error}")
        if len(members) > MAX_MEMBERS:
            raise InputError(f"{source}: a list may have {MAX_MEMBERS:,} members at most")
    refuse_rows(source, problems)
    if not members:
        raise InputError(f"{source}: there is nobody below the header")
    headings = zip(header.table[header.line], header.columns, strict=True)
    ignored = [heading.strip() for heading, column in headings if heading.strip() and not column]
    return MemberList(members, frozenset(filter(None, header.columns)), ignored)


def refuse_rows(source: str, problems: list[str]) -> None:
    if problems:
        lines = [f"nothing was changed, because {source} has to be corrected first:"]
        lines += problems[:MAX_PROBLEMS]
        if (more := len(problems) - MAX_PROBLEMS) > 0:
            lines.append(f"There are {more} more rows at fault.")
        raise InputError("\n".join(lines))


def member_lines(members: Iterable[Member]) -> Iterator[str]:
    """The list as CSV, which reads back the same after a spreadsheet has saved it."""

    def cells(member: Member) -> list[object]:
        cards = [c if len(c) <= _EXACT_CARD_DIGITS else hex(int(c)) for c in member.cards]
        id = member.id or ""
        return [
            as_text(member.name),
            id if re.fullmatch("[1-9][0-9]{0,10}", id) else as_text(id),
            as_text("; ".join(member.groups)),
            "; ".join(cards),
            member.hours and as_text(member.hours.text),
            member.first,
            member.last,
            member.consent,
        ]

    yield from csv_lines([COLUMNS])
    yield from csv_lines(map(cells, members))


def parse_limit(typed: str) -> Limit:
    """A date as any country writes it, unless two countries would read it differently."""
    if not typed or means_no_limit(typed):
        return UNLIMITED
    year_first = re.match(r"[0-9]{4}", typed)
    dotted = re.match(r"[0-9]{1,2}\. ?[0-9]{1,2}\.", typed)
    orders = [False] if year_first else [True] if dotted else [True, False]
    try:
        if re.fullmatch(r"[0-9.]{1,7}(?<!\.[0-9]{2})|[0-9]{1,2}(-[0-9]{1,2}){2}", typed):
            raise ValueError  # a day's serial number, or a date whose year could be at either end
        # Two defaults show up a missing day, month or year.
        first, second = (
            {dates.parse(typed, default=default, dayfirst=order) for order in orders}
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        if first != second or any(each.tzinfo or each.year < 1970 for each in first):
            raise ValueError
    except (ValueError, OverflowError):
        raise InputError(f'"{typed}" is not a date; write it like 2027-03-31') from None
    if len(first) > 1:
        either = " or ".join(f"{each:%Y-%m-%d}" for each in sorted(first))
        raise InputError(f'"{typed}" is ambiguous, since it could be {either}; write one of those')
    moment = first.pop().replace(second=0, microsecond=0)
    return Limit(moment.date(), moment.time() if moment.time() != time() else None)


def _find_header(data: bytes) -> _Header:
    headers = [
        _Header(table, index, columns)
        for table in readings(data)
        for index, cells in enumerate(table[:MAX_TITLE_ROWS])
        if "name" in (columns := _columns(cells)) or {"first name", "last name"} <= set(columns)
    ]
    if not headers:
        raise InputError(
            'no column is headed "name". A members\' list needs that column, and may have '
            + ", ".join(COLUMNS[1:])
        )
    header = max(headers, key=lambda header: header.merit)
    for column in filter(None, header.columns):
        if header.columns.count(column) > 1:
            raise InputError(f'row {header.line + 1} has two columns for "{column}"; keep one')
    return header


def _columns(cells: list[str]) -> list[str | None]:
    """Beside a column's own heading, another word for it heads an extra column."""
    headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    meanings = {other: name for other, name in _MEANINGS.items() if name not in headings}
    return [heading if heading in COLUMNS else meanings.get(heading) for heading in headings]


def _member(row: int, cells: list[str], header: _Header) -> Member | None:
    if any(cell.strip() for cell in cells[len(header.columns) :]):
        raise InputError("it has more cells than the header; put quotes round a cell with a comma")
    typed = {
        column: from_text(ungarbled(cell).strip())
        for column, cell in zip(header.columns, cells, strict=False)
        if column
    }
    if not any(typed.values()) or cells == header.table[header.line]:
        return None

    def read(column: str, parse: Callable[[str], Any] = str) -> Any:
        text = typed.get(column, "")
        try:
            if _SPREADSHEET_ERROR.fullmatch(text):
                raise InputError(f"the spreadsheet shows {text} in place of a value")
            return _parsed(parse, text)
        except InputError as error:
            raise InputError(f'in the column "{column}", {error}') from None

    name = read("name") or f"{read('first name')} {read('last name')}".strip()
    if _TOTAL.fullmatch(name or read("id")):  # the sum of the card numbers is nobody's card
        return None
    if not name:
        raise InputError("it has no name")
    if "\n" in name:
        raise InputError("the name runs over several lines; look for a stray quotation mark")
    return Member(
        name,
        read("id", _id),
        read("group", _groups),
        read("card", _cards),
        read("hours", parse_optional_hours),
        read("from", parse_limit),
        read("until", parse_limit),
        read("consent", _consent),
        row,
    )


@lru_cache(1024)
def _parsed(parse: Callable[[str], Any], text: str) -> Any:
    """Most rows share their dates and hours, and those are slow to read."""
    return parse(text)


def _id(typed: str) -> str | None:
    if re.fullmatch(r"[0-9][.,][0-9]+e\+[0-9]+", typed.lower()):
        raise InputError(f'the spreadsheet has rounded it to "{typed}"; format the column as text')
    if len(typed) > MAX_ID_CHARACTERS or not typed.isprintable():
        raise InputError(f"it may have {MAX_ID_CHARACTERS} printable characters at most")
    return _whole(typed) or None


def _whole(typed: str) -> str:
    """A number without the decimals that a column's format has added to it."""
    return re.sub(r"^([0-9]+)\.00?$", r"\1", typed)


def _groups(typed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[,;\n]", typed))))


def _cards(typed: str) -> tuple[str, ...]:
    # A comma parts two cards only if both are too long to be a facility code.
    each = re.split(r"[;\n]|(?<=\w{6}), ?(?=\w{6})", typed)
    return tuple(dict.fromkeys(parse_card(_whole(card.strip())) for card in each if card.strip()))


def _consent(typed: str) -> date | bool | None:
    return typed.lower() in _YES if typed.lower() in _YES | _NO else parse_limit(typed).day
