"""The members' list: one row for each person, under a header that names the columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from typing import Any, NamedTuple

from edge.access.cards import parse_cards
from edge.access.hours import Hours, parse_optional_hours
from edge.errors import InputError
from edge.formats.encodings import require_whole_letters
from edge.formats.list_columns import NAMES, Column, heads_leavers
from edge.formats.list_dates import UNLIMITED, parse_limit, swapped_date
from edge.formats.list_dates import Limit as Limit
from edge.formats.list_layout import DateOrder, ListLayout, Meaning, Question, Topic, folded
from edge.formats.list_questions import DATED, Header, Questionnaire
from edge.formats.spreadsheet import ERROR_VALUE, as_text, csv_lines

COLUMNS = "name", "id", "group", "card", "hours", "from", "until", "consent"
MAX_MEMBERS = 20_000
MAX_ID_CHARACTERS = 64
MAX_PROBLEMS = 20  # that one message lists
NOTHING_SAID = ListLayout()
_EXACT_CARD_DIGITS = 11  # a spreadsheet shows a longer number rounded, and saves what it shows
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt):?", re.IGNORECASE)
_REMEDIES: dict[Topic, str] = {
    "encoding": 'save the list as "CSV UTF-8" or as .xlsx',
    "sheet": "save that sheet by itself",
    "hidden_rows": "show those rows or delete them",
    "columns": "give that column one of the door's headings or delete it",
    "values": "write yes or no in those cells",
    "notations": "write each card as one decimal number or in hexadecimal after 0x, with ; between",
    "date_order": "write the dates like 2027-03-31",
}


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
    added_by_hand: bool = False  # as a guest is, whom no list governs


class MemberList(NamedTuple):
    members: list[Member]
    columns: frozenset[str]  # one that is absent says nothing, whereas an empty cell says "none"
    ignored: list[str]  # the other headings


@dataclass
class Reading:
    """This says how a list was read, and what came of it."""

    source: str
    layout: ListLayout  # to remember for the next list
    questions: list[Question]  # those that are settled too, so that an admin can change them
    problems: list[str] = field(default_factory=list)  # which another answer may put right
    found: MemberList | None = None

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions if question.answer is None]

    @property
    def explained_words(self) -> list[Question]:
        """These words mean what an admin has said, of this list or of an earlier one."""
        said, words = self.layout.values, (q for q in self.questions if q.topic == "values")
        return [each for each in words if folded(each.value) in said.get(folded(each.heading), {})]

    def members(self, other_remedy: Callable[[Question], str] = lambda _: "") -> MemberList:
        """Gives all of the list, or raises an error that names each question and row at fault."""
        asked = [
            f"{each.text} To settle it in the file, {_REMEDIES[each.topic]}.{other_remedy(each)}"
            for each in self.open_questions
        ]
        if asked:
            lines = [f"nothing was changed, because {self.source} can be read in several ways:"]
            raise InputError("\n".join([*lines, *asked[:MAX_PROBLEMS], *self.problems]))
        refuse_rows(self.source, self.problems)
        assert self.found
        return self.found


def examine_list(
    data: bytes,
    source: str,
    said: ListLayout = NOTHING_SAID,
    remembered: ListLayout = NOTHING_SAID,
) -> Reading:
    """Reads as far as the answers allow. It raises only if no further answer could help.

    What was `said` of this file must fit it. What is `remembered` of earlier ones holds where it
    still applies.
    """
    questionnaire = Questionnaire(said, remembered)
    try:
        header = questionnaire.header(data)
        reading = Reading(source, questionnaire.layout, questionnaire.questions)
        if header:
            _read_table(reading, questionnaire, header)
            reading.layout = questionnaire.layout
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return reading


def refuse_rows(source: str, problems: list[str]) -> None:
    if problems:
        lines = [f"nothing was changed, because {source} has to be corrected first:"]
        lines += problems[:MAX_PROBLEMS]
        if (more := len(problems) - MAX_PROBLEMS) > 0:
            lines.append(f"There are {more} more rows at fault.")
        raise InputError("\n".join(lines))


def member_lines(members: Iterable[Member]) -> Iterator[str]:
    """Writes the list as CSV, which reads back the same after a spreadsheet has saved it.

    The columns after `consent` are there only if somebody has a value for them.
    """
    members = list(members)
    has_active = any(member.active is not None for member in members)
    has_pin_alone = any(member.pin_alone is not None for member in members)
    has_guests = any(member.added_by_hand for member in members)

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
            *["no" if member.active is False else "yes"] * has_active,
            *["yes" if member.pin_alone else "no"] * has_pin_alone,
            *["yes" if member.added_by_hand else ""] * has_guests,
        ]

    more = ["active"] * has_active + ["pin_alone"] * has_pin_alone + ["added_by_hand"] * has_guests
    yield from csv_lines([[*COLUMNS, *more]])
    yield from csv_lines(map(cells, members))


def _read_table(reading: Reading, questionnaire: Questionnaire, header: Header) -> None:
    if header.table.unreadable:
        raise InputError(header.table.unreadable)
    rows = questionnaire.rows(header)
    columns = questionnaire.columns(header, rows)
    read = [column for column in columns if column.meaning not in (None, Meaning.IGNORED)]
    meanings = {str(column.meaning).replace("inactive", "active") for column in read}
    rows = _keep_members(rows, read)
    if len(rows) > MAX_MEMBERS:
        raise InputError(f"a list may have {MAX_MEMBERS:,} members at most")
    order = questionnaire.date_order(read)
    # Most rows share their dates and hours, and those are slow to read.
    parsers = [(column, cache(_parser(column, questionnaire, order))) for column in read]
    if not (Meaning.NAME in meanings or set(NAMES[1:]) <= meanings):
        reading.problems.append(
            'no column is headed "name". A members\' list needs that column, and may have '
            + ", ".join([*COLUMNS[1:], "active", "pin_alone"])
        )
    if reading.problems or reading.open_questions:
        return
    for column in read:
        if column.meaning in DATED and (text := swapped_date(column.values)):
            reading.problems.append(
                f'in the column "{column.heading}", "{text}" is text among dates, so the '
                "spreadsheet may have swapped the day and the month of those; check them, and "
                "write each like 2027-03-31"
            )
    members = []
    for row in rows:
        try:
            members.append(_member(header, row, parsers))
        except InputError as error:
            reading.problems.append(f"row {row + 1}: {error}")
    if not (members or reading.problems):
        reading.problems.append("there is nobody below the header")
    ignored = [column.heading for column in columns if column.meaning == Meaning.IGNORED]
    reading.found = MemberList(members, frozenset(meanings), ignored)


def _keep_members(rows: list[int], columns: list[Column]) -> list[int]:
    """Takes out the rows that have nothing to read, and totals, whose sum is nobody's card."""
    labels = [
        each for meaning in (*NAMES, Meaning.ID) for each in columns if each.meaning == meaning
    ]

    def is_member(row: int) -> bool:
        words = [each.cells[row] for each in labels if each.cells[row] and each.meaning in NAMES]
        label = " ".join(words) or "".join(each.cells[row] for each in labels)
        return any(each.cells[row] for each in columns) and not _TOTAL.fullmatch(label)

    kept = list(filter(is_member, rows))
    for column in columns:
        column.cells = {row: column.cells[row] for row in kept}
    return kept


def _parser(
    column: Column, questionnaire: Questionnaire, order: DateOrder | None
) -> Callable[[str], Any]:
    words = questionnaire.values(column)
    match column.meaning:
        case Meaning.ID:
            return _id
        case Meaning.GROUP:
            return lambda cell: tuple(filter(None, map(str.strip, re.split("[,;\n]", cell))))
        case Meaning.CARD:
            return partial(parse_cards, notation=questionnaire.notation(column))
        case Meaning.HOURS:
            return parse_optional_hours
        case Meaning.FROM:
            return partial(parse_limit, order=order)
        case Meaning.UNTIL:
            return lambda cell: UNLIMITED if folded(cell) == "never" else parse_limit(cell, order)
        case Meaning.CONSENT:
            return lambda cell: words[cell] if cell in words else parse_limit(cell, order).day
        case Meaning.ACTIVE | Meaning.INACTIVE | Meaning.PIN_ALONE | Meaning.ADDED_BY_HAND:
            return words.__getitem__
        case _:
            return _name


def _member(
    header: Header, row: int, columns: Sequence[tuple[Column, Callable[[str], Any]]]
) -> Member:
    table = header.table
    if not table.name and "".join(table.rows[row][len(table.rows[header.row]) :]).strip():
        raise InputError("it has more cells than the header; put quotes round a cell with a comma")
    filled = [cell for cell in table.rows[row] if cell.strip()]
    if len(filled) == 1 and heads_leavers(filled[0]):
        raise InputError(
            f'"{filled[0]}" seems to head people who may not enter; take them off the list, or '
            'write no for them in a column "active"'
        )
    found: dict[Meaning | None, list[Any]] = {}
    for column, parse in columns:
        cell = column.cells[row]
        try:
            if fault := table.faults.get((row, column.index)):
                raise InputError(fault)
            if ERROR_VALUE.fullmatch(cell):
                raise InputError(f"the spreadsheet shows {cell} in place of a value")
            found.setdefault(column.meaning, []).append(parse(cell))
        except InputError as error:
            raise InputError(f'in the column "{column.heading}", {error}') from None

    def one(meaning: Meaning, absent: Any = None) -> Any:
        return found.get(meaning, [absent])[0]

    def joined(meaning: Meaning) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each for cell in found.get(meaning, []) for each in cell))

    name = one(Meaning.NAME) or " ".join(filter(None, map(one, NAMES[1:])))
    if not name:
        raise InputError("it has no name")
    statuses = found.get(Meaning.ACTIVE, []) + found.get(Meaning.INACTIVE, [])
    return Member(
        name,
        one(Meaning.ID),
        joined(Meaning.GROUP),
        joined(Meaning.CARD),
        one(Meaning.HOURS),
        one(Meaning.FROM, UNLIMITED),
        one(Meaning.UNTIL, UNLIMITED),
        one(Meaning.CONSENT),
        row + 1,
        all(statuses) if statuses else None,
        one(Meaning.PIN_ALONE),
        one(Meaning.ADDED_BY_HAND, False),
    )


def _name(typed: str) -> str:
    if "\n" in typed:
        raise InputError("the name runs over several lines; look for a stray quotation mark")
    require_whole_letters(typed)
    return typed


def _id(typed: str) -> str | None:
    if re.fullmatch(r"[0-9][.,][0-9]+e\+[0-9]+", typed.lower()):
        raise InputError(f'the spreadsheet has rounded it to "{typed}"; format the column as text')
    if len(typed) > MAX_ID_CHARACTERS or not typed.isprintable():
        raise InputError(f"it may have {MAX_ID_CHARACTERS} printable characters at most")
    return re.sub(r"^([0-9]+)[.,]00?$", r"\1", typed) or None  # a format may have added decimals
