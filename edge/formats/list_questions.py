"""Settles how a members' list is read, and asks whatever the file leaves open."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from edge.access.cards import Notation, ambiguous_card
from edge.errors import InputError
from edge.formats import encodings
from edge.formats.list_columns import NAMES, Column, assign_meanings, usual_meaning
from edge.formats.list_dates import date_order, parse_limit
from edge.formats.list_layout import DateOrder, ListLayout, Meaning, Question, folded
from edge.formats.spreadsheet import (
    ERROR_VALUE,
    MAX_BYTES,
    MAX_COLUMNS,
    Table,
    from_text,
    text_tables,
)

MAX_TITLE_ROWS = 30
MAX_VALUES = 30  # of one column, that are asked about at a time
DATED = Meaning.FROM, Meaning.UNTIL, Meaning.CONSENT
_MEANINGS: dict[str, str] = {
    Meaning.IGNORED: "Do not read it",
    Meaning.NAME: "Name",
    Meaning.FIRST_NAME: "First name",
    Meaning.LAST_NAME: "Last name",
    Meaning.ID: "Member's id",
    Meaning.GROUP: "Group",
    Meaning.CARD: "Card",
    Meaning.HOURS: "Hours",
    Meaning.FROM: "First day",
    Meaning.UNTIL: "Last day",
    Meaning.CONSENT: "Consent to face recognition",
    Meaning.ACTIVE: "Membership, where yes lets them in",
    Meaning.INACTIVE: "Membership, where yes keeps them out",
    Meaning.PIN_ALONE: "May enter by number and PIN alone",
    Meaning.ADDED_BY_HAND: "Added by hand, so they do not lapse when a list lacks them",
}
_NOTATIONS: dict[str, str] = {
    Notation.DECIMAL: "Decimal numbers, with commas between cards",
    Notation.HEXADECIMAL: "Hexadecimal numbers, with commas between cards",
    Notation.BITS_34: "Facility code and number, of 26-bit or 34-bit cards",
    Notation.BITS_35: "Facility code and number, of 35-bit cards (Corporate 1000)",
    Notation.BITS_37: "Facility code and number, of 37-bit cards (H10304)",
}
_ORDERS: dict[Any, str] = {"day-first": "The day", "month-first": "The month"}
_MEMBERSHIP = {"yes": "They may enter", "no": "They have lapsed"}
_VALUES = {
    Meaning.ACTIVE: _MEMBERSHIP,
    Meaning.INACTIVE: _MEMBERSHIP,
    Meaning.CONSENT: {"yes": "They consent", "no": "They do not consent"},
    Meaning.PIN_ALONE: {"yes": "Their number and PIN are enough", "no": "They are not enough"},
    Meaning.ADDED_BY_HAND: {"yes": "They were added by hand", "no": "They are a member"},
}


class Header(NamedTuple):
    table: Table
    row: int
    has_name: bool
    merit: tuple[int, ...]


class Questionnaire:
    """Each step adds its questions, and returns the answer if there is one."""

    def __init__(self, said: ListLayout, remembered: ListLayout) -> None:
        self._said, self._remembered = said, remembered
        self.layout = said.over(remembered)
        self.questions: list[Question] = []

    def header(self, data: bytes) -> Header | None:
        if len(data) > MAX_BYTES:
            raise InputError(f"a list may be {MAX_BYTES >> 20} MB at most")
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            from edge.formats.workbook import sheets  # which is slow to import

            return self._sheet(sheets(data))
        if self._said.sheet:
            raise InputError(f'it is not a workbook, so it has no sheet "{self._said.sheet}"')
        if (text := self._text(data)) is None:
            return None
        if "\0" in text:
            raise InputError('its letters cannot be read; save it as "CSV UTF-8" or as .xlsx')
        return max(map(self._header_of, text_tables(text)), key=lambda header: header.merit)

    def rows(self, header: Header) -> list[int]:
        """Gives the rows that may hold a member."""
        table, headings = header.table, header.table.rows[header.row]
        rows = [
            row
            for row, cells in enumerate(table.rows)
            if row > header.row and cells != headings and "".join(cells).strip()
        ]
        if hidden := [row for row in rows if row in table.hidden_rows]:
            numbers = ", ".join(str(row + 1) for row in hidden[:5]) + " and more" * (
                len(hidden) > 5
            )
            text = f"Some rows are hidden or filtered out ({numbers}). Are they part of the list?"
            choices = {"read": "Read them too", "skip": "Leave them out"}
            self.questions.append(Question("hidden_rows", text, choices, self._said.hidden_rows))
        skips = self._said.hidden_rows == "skip"
        return [row for row in rows if not (skips and row in table.hidden_rows)]

    def columns(self, header: Header, rows: list[int]) -> list[Column]:
        lines = {row: header.table.rows[row] for row in rows}
        headings = header.table.rows[header.row]
        if any("".join(line[MAX_COLUMNS:]) for line in (headings, *lines.values())):
            raise InputError(f"it has more than {MAX_COLUMNS} columns")
        if header.table.name:  # in a text file, a cell beyond the header is a stray separator
            headings = headings + [""] * (max(map(len, lines.values()), default=0) - len(headings))
        columns = []
        for at, heading in enumerate(_distinct(headings[:MAX_COLUMNS])):
            cells = {row: line[at].strip() if at < len(line) else "" for row, line in lines.items()}
            if headings[at].strip() or any(cells.values()):
                columns.append(Column(heading, at, {r: from_text(c) for r, c in cells.items()}))
        known = {folded(column.heading) for column in columns}
        for heading in {*self._said.columns, *self._said.values, *self._said.notations} - known:
            there = ", ".join(column.heading for column in columns)
            raise InputError(f'it has no column "{heading}"; its columns are {there}')
        assign_meanings(columns, self._said, self._remembered)
        for column in columns:
            self.questions.append(_meaning_question(column))
        return columns

    def values(self, column: Column) -> dict[str, bool]:
        """Gives the meaning of each cell that is a word for yes or no."""
        if column.meaning not in _VALUES:
            return {}
        given = self.layout.values.get(folded(column.heading), {})
        cells = [c for c in dict.fromkeys(column.cells.values()) if not ERROR_VALUE.fullmatch(c)]
        if column.meaning == Meaning.CONSENT:  # an empty cell says nothing, and a date says yes
            cells = [cell for cell in cells if cell and not re.search(r"\d\d", cell)]
        meant = {cell: given.get(folded(cell), column.says(cell)) for cell in cells}
        distinct = {
            folded(cell): cell for cell in sorted(meant, key=lambda c: meant[c] is not None)
        }
        for cell in islice(distinct.values(), MAX_VALUES):
            what = f'"{cell}"' if cell else "an empty cell"
            text = f'What does {what} mean in the column "{column.heading}"?'
            answer = None if meant[cell] is None else "yes" if meant[cell] else "no"
            self.questions.append(
                Question("values", text, _VALUES[column.meaning], answer, column.heading, cell)
            )
        return {cell: each for cell, each in meant.items() if each is not None}

    def notation(self, column: Column) -> Notation | None:
        heading, doubt = folded(column.heading), ambiguous_card(column.values)
        notation = self.layout.notations.get(heading)
        if notation is Notation.HEXADECIMAL and heading not in self._said.notations:
            digits = next(filter(str.isdigit, column.values), None)
            if digits and not doubt:  # the door's own list, for one, is in decimal
                notation, doubt = None, digits
        if not notation and "hex" in heading:
            notation = Notation.HEXADECIMAL
        text = f'How are the cards in the column "{column.heading}" written?'
        if doubt:
            text = f'{column.place_of(doubt)} "{doubt}" is ambiguous. How are its cards written?'
        choices = _NOTATIONS if doubt or notation else {"plain": "As usual"} | _NOTATIONS
        answer = notation or (None if doubt else "plain")
        self.questions.append(Question("notations", text, choices, answer, column.heading))
        return notation

    def date_order(self, columns: list[Column]) -> DateOrder | None:
        dated = [column for column in columns if column.meaning in DATED]
        found = date_order(cell for column in dated for cell in column.values)
        if not found:
            return None
        example, shown = found
        order, headings = self._said.date_order, tuple(folded(each.heading) for each in dated)
        if order:
            self.layout = self.layout.model_copy(update={"dated_headings": headings})
        elif len(shown) == 1:
            order = min(shown)
        elif not shown and set(headings) <= set(self._remembered.dated_headings):
            order = self._remembered.date_order
        text = "Does the day or the month come first in a date?"
        if not order:
            place = next(each for each in dated if example in each.values).place_of(example)
            either = " or ".join(sorted(str(parse_limit(example, each)) for each in _ORDERS))
            text = f'{place} "{example}" is ambiguous, since it could be {either}. {text}'
        self.questions.append(Question("date_order", text, _ORDERS, order))
        return order

    def _text(self, data: bytes) -> str | None:
        western, is_unicode = encodings.decoded(data) or (None, False)
        if is_unicode or b"\0" in data:
            return western if is_unicode else "\0"
        spellings = encodings.spellings(data)
        choices = {each: f"{encodings.ENCODINGS[each]}: {spellings[each]}" for each in spellings}
        # "Zoë" and the Lithuanian "Indrė" end in the same byte, so only the admin can tell.
        usual = "cp1252" if encodings.needs_no_code_page(data) else self._remembered.encoding
        # An earlier answer holds only if this file's words allow it.
        if usual and western and not encodings.foreign_word(western):
            fits = encodings.in_encoding(data, usual) == western
        else:
            fits = usual != "cp1252"
        encoding = self._said.encoding or (usual if fits else None)
        if encoding not in choices:
            if self._said.encoding:
                raise InputError(f"it is not in {encoding}; it may be in {', '.join(choices)}")
            encoding = None
        text = "The file is not in UTF-8, and does not say which letters it uses."
        self.questions.append(
            Question("encoding", f"{text} Which encoding is right?", choices, encoding)
        )
        return data.decode(encoding) if encoding else None

    def _sheet(self, tables: list[Table]) -> Header | None:
        headers = {table.name: self._header_of(table) for table in tables if table.rows}
        if not headers:
            raise InputError("the workbook is empty")
        # The sheet that was open may be the list, even if its headings are unknown.
        offered = [
            name
            for name, header in headers.items()
            if header.has_name
            or (header.table.is_active and sum(len(row) > 1 for row in header.table.rows) > 1)
        ] or list(headers)
        named = {folded(name): name for name in headers}.get(folded(self.layout.sheet or ""))
        if self._said.sheet and not named:
            there = ", ".join(headers)
            raise InputError(f'it has no sheet "{self._said.sheet}"; its sheets are {there}')
        if self._said.sheet:
            self.layout = self.layout.model_copy(update={"sheets_offered": tuple(headers)})
        elif not (named and set(offered) <= set(self._remembered.sheets_offered)):
            named = offered[0] if len(offered) == 1 else None
        text = f"Which sheet holds today's members: {' or '.join(offered)}?"
        self.questions.append(Question("sheet", text, {name: name for name in headers}, named))
        return headers[named] if named else None

    def _header_of(self, table: Table) -> Header:
        """Finds the row with the most known headings, which leaves the fewest cells beyond it."""
        table.rows = table.rows or [[]]
        widths = Counter(len(cells) for cells in table.rows if cells and cells[-1].strip())

        def as_header(row: int, line: list[str]) -> Header:
            cells = line[:MAX_COLUMNS]
            chosen = (self.layout.columns.get(folded(cell)) for cell in cells)
            meanings = {*chosen, *map(usual_meaning, cells)}
            has_name = Meaning.NAME in meanings or set(NAMES[1:]) <= meanings
            beyond = sum(count for width, count in widths.items() if width > len(cells))
            # Where the headings are unknown, they are the row with the most words.
            words = sum(bool(re.fullmatch(r"\D+", cell.strip())) for cell in cells)
            likeness = len(meanings - {None}) if has_name else words
            return Header(
                table, row, has_name, (has_name, likeness, -beyond, len(cells) * has_name)
            )

        headers = (as_header(*each) for each in enumerate(table.rows[:MAX_TITLE_ROWS]))
        return max(headers, key=lambda header: header.merit)


def _distinct(headings: list[str]) -> Iterator[str]:
    """Tells columns apart whose headings are empty or the same."""
    seen: Counter[str] = Counter()
    for number, heading in enumerate(headings, 1):
        heading = " ".join(heading.split()) or f"column {number}"
        seen[folded(heading)] += 1
        yield heading if (count := seen[folded(heading)]) == 1 else f"{heading} ({count})"


def _meaning_question(column: Column) -> Question:
    text = f'What does the column "{column.heading}" mean?'
    if not column.meaning and (usual := usual_meaning(column.heading)):
        text += f' There are two columns for "{usual}".'
    elif not column.meaning:
        text += " It may limit access, give a card or record consent."
    examples = tuple(value[:40] for value in column.values[:3])
    return Question("columns", text, _MEANINGS, column.meaning, column.heading, examples=examples)
