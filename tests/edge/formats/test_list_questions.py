"""Whatever limits access is read rightly, or the list stops with a question."""

from datetime import date

import pytest

from edge.access.cards import Notation
from edge.errors import InputError
from edge.formats.list_layout import ListLayout
from edge.formats.members import Member, examine_list, member_lines

NOTHING = ListLayout()


def examine(data, said=NOTHING, remembered=NOTHING):
    return examine_list(data.encode() if isinstance(data, str) else data, "list", said, remembered)


def field(reading, name):
    return [getattr(member, name) for member in reading.members().members]


def last_days(reading):
    return list(map(str, field(reading, "last")))


def answer(data, *answers):
    """Gives each answer to the first open question, after checking that the list stops."""
    said = NOTHING
    for each in answers:
        reading = examine(data, said)
        with pytest.raises(InputError, match="nothing was changed"):
            reading.members()
        said = said.answered(reading.questions, {reading.open_questions[0].key: each})
    return examine(data, ListLayout.model_validate_json(said.model_dump_json()))


def test_net2s_day_of_hiring_is_not_the_first_day():
    reading = examine(
        "Surname,First name,Start date,Activation Date,Expiration date,Card number\n"
        "Ng,Al,13/01/2019,01/06/2027,31/12/2027,1#48061234\n"
    )
    [member] = reading.members().members
    assert (member.name, member.cards) == ("Al Ng", ("48061234",))
    assert (member.first.day, member.last.day) == (date(2027, 6, 1), date(2027, 12, 31))
    assert reading.found.ignored == ["Start date"]


def test_any_of_wild_apricots_columns_keeps_somebody_out():
    reading = examine(
        "User ID,First name,Last name,Archived,Membership status,Member since\n"
        "1,A,A,No,Active,2020-01-01\n2,B,B,Yes,Active,2020-01-01\n3,C,C,,Lapsed,2020-01-01\n"
    )
    assert (field(reading, "id"), field(reading, "active")) == (list("123"), [True, False, False])
    assert reading.found.columns == {"id", "first_name", "last_name", "active"}


@pytest.mark.parametrize(
    ("heading", "inside", "outside"),
    [
        ("Enabled", "1", "0"),
        ("active", "TRUE", "no"),
        ("Disabled", "", "x"),
        ("Status", "Current", "EXPIRED"),
    ],
)
def test_words_that_need_no_question(heading, inside, outside):
    assert field(examine(f"name,{heading}\na,{inside}\nb,{outside}\n"), "active") == [True, False]


@pytest.mark.parametrize(
    ("heading", "cell"), [("Status", "Pending - Renewal"), ("Status", "1"), ("Enabled", "")]
)
def test_any_other_word_is_asked_about(heading, cell):
    data = f"name,{heading}\na,{cell}\nb,{cell.upper()}\n"
    assert field(answer(data, "no"), "active") == [False, False]
    assert field(answer(data, "yes"), "active") == [True, True]


def test_consent_and_pin_alone():
    data = "name,consent,PIN alone\na,,\nb,withdrawn,yes\nc,2027-01-10,no\nd,Yes,\n"
    reading = answer(data, "no")
    assert field(reading, "consent") == [None, False, date(2027, 1, 10), True]
    assert field(reading, "pin_alone") == [False, True, False, False]
    assert field(reading, "active") == [None] * 4


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Paid to", "soon"),
        ("Suspended since", "March"),
        ("AccessLevel", "Evenings"),
        ("GDPR consent", "given"),
        ("Ważne do", "31.12.2027"),
        ("Zablokowany", "1"),
        ("Notes", "Suspended"),
        ("", "31 Dec 2027"),
        ("End date", "2027-01-31"),
        ("Facility code", "123"),
    ],
)
def test_a_column_that_may_be_a_limit_stops_the_list(heading, cell):
    data = f"name,{heading},until\na,{cell},\n"
    assert field(answer(data, "ignored"), "name") == ["a"]


def test_leavers_below_their_own_heading_do_not_get_in():
    with pytest.raises(InputError, match=r"row 4: .*may not enter"):
        examine("name,id\na,1\n\nFormer members:,\nb,2\n").members()


def test_harmless_and_empty_columns_stop_nothing():
    reading = examine("name,Date of birth,Newsletter,Town,Paid to\na,1990-01-01,yes,Rome,\n")
    assert reading.members().ignored == ["Date of birth", "Newsletter", "Town", "Paid to"]


def test_a_column_is_given_its_meaning_and_remembered():
    data = "name,Paid to,Gesperrt\na,2027-03-31,ja\nb,,nein\n"
    reading = answer(data, "until", "inactive")
    assert last_days(reading) == ["2027-03-31", ""]
    assert field(examine(data.upper(), remembered=reading.layout), "active") == [False, True]
    assert examine("name\na\n", remembered=reading.layout).layout == reading.layout


def test_archived_keeps_out_even_when_it_is_called_active():
    said = ListLayout(columns={"Archived": "active"})
    assert field(examine("name,Archived\na,yes\n", said), "active") == [False]


def test_a_misspelt_heading_lifts_no_limit():
    with pytest.raises(InputError, match='no column "payed to"; its columns are name, Paid to'):
        examine("name,Paid to\na,\n", ListLayout(columns={"Payed to": "until"}))


def test_a_list_in_another_language_offers_its_columns():
    data = "Mitglieder\nVorname;Nachname;Nr\nZoë;Müller;7\n"
    reading = examine(data)
    assert 'headed "name"' in reading.problems[0]
    answers = zip(reading.questions, ["first_name", "last_name", "id"], strict=True)
    said = NOTHING.answered(reading.questions, {each.key: meaning for each, meaning in answers})
    assert examine(data, said).members().members == [Member("Zoë Müller", "7", row=3)]


def test_a_form_that_is_sent_back_unchanged_says_nothing():
    questions = examine("name,card,Notes,active\na,7,b,yes\n").questions
    assert NOTHING.answered(questions, {each.key: each.answer for each in questions}) == NOTHING
    with pytest.raises(InputError, match="not one of"):
        NOTHING.answered(questions, {questions[0].key: "nonsense"})


def test_several_columns_of_cards():
    reading = answer("name,Card,Card\na,7,8\n", "card", "card")
    assert field(reading, "cards") == [("7", "8")]


@pytest.mark.parametrize(
    ("other", "day"), [("31/12/2037", "2037-06-01"), ("12/31/2037", "2037-01-06")]
)
def test_the_other_dates_show_the_order_whatever_is_remembered(other, day):
    data, remembered = f"name,until\na,01/06/2037\nb,{other}\n", ListLayout(date_order="day-first")
    assert last_days(examine(data, remembered=remembered)) == [day, "2037-12-31"]


@pytest.mark.parametrize("others", ["", "b,31/12/2037\nc,12/31/2037\n", "b,31.12.2037\n"])
def test_dates_that_show_no_order_are_asked_about(others):
    data = f"name,until\na,01/06/2037\n{others}"
    assert last_days(answer(data, "day-first"))[0] == "2037-06-01"
    assert last_days(answer(data, "month-first"))[0] == "2037-01-06"


@pytest.mark.parametrize(
    ("cell", "notation", "cards"),
    [
        ("43210,18765", "decimal", (43210, 18765)),
        ("43210,18765", "34-bit", (43210 << 16 | 18765,)),
        ("12,345678", "decimal", (12, 345678)),
        ("1234:40001", "37-bit", (1234 << 19 | 40001,)),
        ("1:2, 1:70000", "37-bit", (1 << 19 | 2, 1 << 19 | 70000)),
        ("51230764; 5A1B07C4", "hexadecimal", (0x51230764, 0x5A1B07C4)),
        ("51230764; 5A1B07C4", "decimal", (51230764, 0x5A1B07C4)),
    ],
)
def test_cards_with_several_readings_are_asked_about(cell, notation, cards):
    assert field(answer(f'name,card\na,"{cell}"\n', notation), "cards") == [tuple(map(str, cards))]


@pytest.mark.parametrize(
    ("cell", "cards"),
    [
        ("04:9A:2B:11:5C:61:80", (0x049A2B115C6180,)),
        ("04:12:34:56", (0x04123456,)),
        ("04 9a 2b 11", (0x049A2B11,)),
        ("8061234,8061235", (8061234, 8061235)),
        ("11111,22222,33333", (11111, 22222, 33333)),
        ("123:306; 123,00307", (8061234, 8061235)),
        ("0x7B0132; 77", (8061234, 77)),
    ],
)
def test_cards_with_one_reading(cell, cards):
    assert field(examine(f'name,card\na,"{cell}"\n'), "cards") == [tuple(map(str, cards))]


def test_a_remembered_hexadecimal_does_not_misread_the_doors_own_list():
    remembered = ListLayout(notations={"card": Notation.HEXADECIMAL})
    assert examine("name,card\na,51230764\n", remembered=remembered).open_questions
    reading = examine("name,card\na,10\nb,5A1B07C4\n", remembered=remembered)
    assert field(reading, "cards")[0] == ("16",)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Łukasz Dąbrowski", "cp1250"),
        ("Jan Dvořák", "cp1250"),
        ("Ewa Stępień", "cp1250"),
        ("Jan Pętla", "cp1250"),
        ("Ola Kępa", "cp1250"),
        ("Ewa Kęsy", "cp1250"),
        ("Kateřina Tesař", "cp1250"),
        ("Gábor Hegedűs", "cp1250"),
        ("Ana Stănescu", "cp1250"),
        ("Indrė Pocius", "cp1257"),
        ("Zoë Adams", "cp1252"),
        ("Ayşe Kaya", "cp1254"),
        ("Νίκος Παππάς", "cp1253"),
        ("舞 鈴木", "cp932"),
        ("Иван Петров", "cp1251"),
        ("山田 太郎", "cp932"),
        ("José García", "mac_roman"),
    ],
)
def test_another_code_page_is_asked_about_with_its_spelling(name, encoding):
    data = f"name,id\n{name},1\n".encode(encoding)
    assert max(name) in examine(data).questions[0].choices[encoding]
    reading = answer(data, encoding)
    assert field(reading, "name") == [name]
    assert field(examine(f"name\n{name}\n", remembered=reading.layout), "name") == [name]


@pytest.mark.parametrize(
    ("name", "encoding", "earlier"),
    [("Søren Muñoz", "cp1252", "cp1250"), ("Łukasz Dąbrowski", "cp1250", "cp1252")],
)
def test_a_remembered_encoding_does_not_garble_another_file(name, encoding, earlier):
    data = f"name\n{name}\n".encode(encoding)
    assert examine(data, remembered=ListLayout(encoding=earlier)).open_questions
    assert field(examine(data, remembered=ListLayout(encoding=encoding)), "name") == [name]


def test_the_choices_differ_though_the_first_names_are_the_same_in_them():
    data = "name\nÁdám Bálint\nJózsef Kovács\nTamás Pál\nGábor Hegedűs\n".encode("cp1250")
    choices = examine(data).questions[0].choices
    assert ("Hegedűs" in choices["cp1250"], "Hegedûs" in choices["cp1252"]) == (True, True)


def test_letters_that_the_code_pages_share_need_no_question():
    names = ["Jürgen Größe", "José López"]
    assert field(examine("\n".join(["name", *names]).encode("cp1252")), "name") == names


def test_western_names_are_asked_about_once():
    names = ["Hélène Muñoz", "Søren Åberg", "João Conceição", "Jürgen Groß", "Seán O\u2019Néill"]
    layout = answer("name\nZoë\n".encode("cp1252"), "cp1252").layout
    data = "\n".join(["name", *names]).encode("cp1252")
    assert field(examine(data, remembered=layout), "name") == names


@pytest.mark.parametrize(
    ("name", "cause"), [("ZoÃ« MÃ¼ller", "garbled"), ("?ukasz", "lost letters")]
)
def test_a_name_that_a_spreadsheet_has_damaged(name, cause):
    with pytest.raises(InputError, match=f"row 2: .*{cause}"):
        examine(f"name\n{name}\n").members()


def test_a_stray_quotation_mark_swallows_nobody():
    with pytest.raises(InputError, match="row 2 cannot be read"):
        examine('name,Notes\na,"tall\nb,\nc,the "boss"\nd,\n')


def test_the_doors_own_list_keeps_active_and_pin_alone():
    members = [
        Member("a", row=2, active=False, pin_alone=True),
        Member("b", row=3, active=True, pin_alone=False),
    ]
    assert examine("".join(member_lines(members))).members().members == members


@pytest.mark.parametrize(
    "column",
    [
        "State|Active|On hold",
        "Mitgliedschaft|aktiv|ruhend",
        "Stan|aktywny|zawieszony",
        "Etat|Actif|Radié",
        "Abonado|Alta|Baja",
        "Vertragsende|46387|46388",
        "Season|Dec 2026|03/2027",
        "Lejárat|2026. 03. 31.|",
        "有効期限|2026年3月31日|",
        "Face|ok|refused",
    ],
)
def test_a_limit_under_a_strange_heading_stops_the_list(column):
    heading, first, second = column.split("|")
    [asked] = examine(f"name,{heading}\na,{first}\nb,{second}\n").open_questions
    assert (asked.topic, asked.heading) == ("columns", heading)


def test_a_remembered_order_of_dates_is_not_put_on_another_systems_list():
    layout = answer("name,until\na,01/06/2037\n", "day-first").layout
    assert last_days(examine("name,until\na,02/06/2037\n", remembered=layout)) == ["2037-06-02"]
    assert examine("name,Expiration date\na,02/06/2037\n", remembered=layout).open_questions
