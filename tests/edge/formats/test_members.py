import io
from dataclasses import replace
from datetime import date, datetime, time

import openpyxl
import pytest

from edge.access.cards import parse_card
from edge.access.hours import parse_hours
from edge.errors import InputError
from edge.formats import members, spreadsheet
from edge.formats.members import Limit, Member, examine_list, member_lines, parse_limit

CLEAN = "name,id,group,card,until\nZoë Müller,7,Staff,8061234,2027-12-31\nbob,8,,,\n"
EXPECTED = [
    Member("Zoë Müller", "7", ("Staff",), ("8061234",), last=Limit(date(2027, 12, 31))),
    Member("bob", "8"),
]


def read(data):
    data = data.encode() if isinstance(data, str) else data
    return [replace(each, row=0) for each in examine_list(data, "list.csv").members().members]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


FORMS = {
    "clean": CLEAN,
    **{f"separator {each!r}": CLEAN.replace(",", each) for each in ";\t|"},
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16")},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r")},
    "title": "sep=;\nMembers, March\n\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "total": CLEAN + "Total,15,,8061234,\n",
    "decimals": CLEAN.replace("7,S", "7.0,S").replace("8061234", "8061234.00"),
    "spaces": CLEAN.replace(",", " , "),
    "a Markdown fence": f"Here is the list:\n```csv\n{CLEAN}```\nAnything else?\n",
    "a Markdown table": "| name | id | group | card | until |\n|---|:-:|---|---|---|\n"
    "| Zoë Müller | 7 | Staff | 8061234 | 2027-12-31 |\n| bob | 8 | | | |\n",
    "empty rows to the sheet's end": CLEAN + ",,,,\n" * 200_000,
    "other words": CLEAN.replace("id,", "Member no.,").replace("until", "Expiry date"),
    "an empty extra column in other words": CLEAN.replace("until\n", "until,End date\n"),
    "dotted date": CLEAN.replace("2027-12-31", "31.12.2027"),
    "other columns": "Phone,UNTIL,Card number,Groups,ID,First name,Surname\n"
    '"1,2",12/31/2027,0008061234,Staff,7,Zoë,Müller\n3,,,,8,bob\n',
    "workbook": workbook(
        [["Notes"]],
        [
            ["Members"],
            ["Name", "id", "group", "card", "until"],
            ["Zoë Müller", 7.0, "Staff", 8061234, datetime(2027, 12, 31)],
            ["bob", 8],
        ],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_list_as_spreadsheets_save_it(form):
    assert read(FORMS[form]) == EXPECTED


def test_a_comma_in_the_only_column_is_part_of_the_name():
    assert read("name\nSmith, Jo\n") == [Member("Smith, Jo")]


@pytest.mark.parametrize(
    "typed",
    ["2027-04-13", "13.4.2027", "13.04.27", "13/04/2027", "4/13/27", "2027/04/13", "13-Apr-2027"],
)
def test_a_date_that_has_one_reading(typed):
    assert parse_limit(typed) == Limit(date(2027, 4, 13))


def test_dots_put_the_day_first_and_a_leading_year_the_month():
    assert parse_limit("03.04.2027") == parse_limit("2027-04-03") == Limit(date(2027, 4, 3))
    assert parse_limit("2027-04-03 18:30") == Limit(date(2027, 4, 3), time(18, 30))


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("until", "03/04/2027", "2027-03-04 or 2027-04-03"),
        ("until", "46387", "not a date"),
        ("until", "December 2027", "not a date"),
        ("until", "31.12.", "not a date"),
        ("until", "27-12-31", "not a date"),
        ("until", "2027-13-01", "not a date"),
        ("until", "#N/A", "#N/A in place of a value"),
        ("card", "1.23457E+11", "rounded"),
        ("card", '"1,23457E+11"', "rounded"),
        ("card", '"61,234"', "61234 or 61:234"),
        ("card", '"8,061,234"', "not a card number"),
        ("card", "lost", "not a card number"),
        ("id", "1.2E+15", "rounded"),
        ("hours", "9-5", "unclear"),
        ("hours", "Mon 08:00-10:00, Sat 10:00-12:00", "more cells than the header"),
    ],
)
def test_what_is_unclear_names_its_row_and_cause(column, cell, cause):
    with pytest.raises(InputError, match="row 4: ") as refusal:
        read(f"Title\nname,{column}\nann,\nbob,{cell}\n")
    assert cause in str(refusal.value)


def test_a_workbook_that_has_lost_a_cards_digits():
    with pytest.raises(InputError, match=r"row 2: .*rounded"):
        read(workbook([["name", "card"], ["ann", 1.2345678901234567e17]]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", 'headed "name"'),
        (b"name\n", "nobody below"),
        (b"name,Name\na,b\n", "two columns"),
        (b'name\n"ann\nbob\n', "quotation mark"),
        (b"PK\3\4 cut off", "not a workbook"),
        (bytes(range(256)), "CSV UTF-8"),
    ],
)
def test_what_is_no_list(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_limits_of_size(monkeypatch):
    with pytest.raises(InputError, match="10 MB"):
        read(bytes(spreadsheet.MAX_BYTES + 1))
    monkeypatch.setattr(members, "MAX_MEMBERS", 1)
    with pytest.raises(InputError, match="1 members at most"):
        read(CLEAN)


@pytest.mark.parametrize("typed", ["8061234", "0008061234", "0x7B0132", "7b0132", "123,00306"])
def test_each_spelling_of_a_card(typed):
    assert parse_card(typed) == "8061234"


def test_what_is_written_reads_back_and_holds_no_formula():
    hours, last = parse_hours("22:00-06:00"), Limit(date(2027, 4, 3), time(18))
    people = [
        Member("=cmd()", "007", ("+a", "b"), ("1" * 18, "12"), hours, Limit(), last, last.day),
        Member("'t Hart; @x"),
        Member("山田 太郎"),
    ]
    text = "".join(member_lines(people))
    assert read(text) == people
    assert text.splitlines()[1].startswith("'=cmd(),'007,'+a; b,0x18abef7846071c7; 12,")
