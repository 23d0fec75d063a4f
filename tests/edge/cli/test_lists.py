"""Saying how a list is read, the guard against a short one, and changing many people at once."""

import openpyxl
import pytest

GYM = "name,id,Paid to,Status\nann,1,2099-01-31,Pending\nbob,2,2099-01-31,Active\n"


@pytest.fixture
def imported(foveagate, tmp_path):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "list.csv").write_text(text, encoding)
        return foveagate("import", tmp_path / "list.csv", *options)

    return run


@pytest.fixture
def found(foveagate):
    return lambda *words: [each["name"] for each in foveagate("people", "--json", *words).records]


@pytest.fixture
def terminal(typing, monkeypatch):
    def answer(*lines):
        typing("".join(f"{line}\n" for line in lines))
        monkeypatch.setattr("sys.stdin.isatty", lambda: True)

    return answer


def rows(count, more=""):
    return "".join(f"m{n},{n}{more}\n" for n in range(1, count + 1))


def test_what_a_column_and_a_word_mean_is_asked_and_remembered(imported, foveagate, found):
    done = imported(GYM)
    assert (done.status, found()) == (1, [])
    assert "--ignore-column 'Paid to'" in done.err and "--value Status Pending" in done.err
    said = "--column", "until=Paid to", "--value", "status", "pending", "yes"
    assert '"Paid to" as until' in imported(GYM, *said, "--dry-run").out
    assert imported(GYM).status == 1
    assert imported(GYM, *said).status == imported(GYM.replace("2099", "2098")).status == 0
    assert foveagate("access", "ann", "--json").records[0]["until"] == "2098-01-31"
    assert "nothing to change" in imported(GYM, "--ignore-column", "Paid to").out
    assert "nothing to change" in imported(GYM).out
    assert imported(GYM, "--column", "Paid to=until").status == 2
    assert 'no column "paid"' in imported(GYM, "--column", "until=Paid").err


@pytest.mark.parametrize(
    ("text", "options", "row"),
    [
        ("name,until\nann,03/04/2099", "--date-order month-first", "ann,,,,,,2099-03-04"),
        ("name,card\nann,1234:40001", "--notation card 37-bit", f"ann,,,{1234 << 19 | 40001}"),
        ("name\nJan Kamiński", "--encoding cp1250", "Jan Kamiński"),
    ],
)
def test_each_question_names_its_option(imported, foveagate, text, options, row):
    assert f"Or give {options.split()[0]}" in imported(text, encoding="cp1250").err
    assert imported(text, *options.split(), encoding="cp1250").status == 0
    assert foveagate("people", "--csv").out.splitlines()[1].rstrip(",") == row


@pytest.mark.parametrize("name", ["Wiśniewski", "Dębski", "Petrović", "Kučera", "Němec", "Szőke"])
def test_western_letters_in_foreign_places_raise_the_question_again(imported, name):
    assert imported("name\nMercè", "--encoding", "cp1252", encoding="cp1252").status == 0
    assert "--encoding" in imported(f"name\nJan {name}", encoding="cp1250").err


def test_a_newcomer_does_not_inherit_consent_with_an_id(imported):
    imported("name,id,consent\nWang Wei,1,yes\n")
    assert "has the id of Wang Wei" in imported("name,id,consent\nWang Fang,1,\n").err


def test_the_preview_counts_newcomers_with_no_way_in(imported):
    text = "name,card,pin_alone\nann,5,\nbob,,yes\ncy,,\n"
    assert "no way in yet: 1." in imported(text).out


def test_the_encoding_is_remembered(imported, found):
    assert imported("name\nMercè", "--encoding", "cp1252", encoding="cp1252").status == 0
    names = ["Núñez", "João Simões", "Inês Guimarães", "Lœuillet", "Mercè", "Cantù", "Søren Kjær"]
    assert imported("\n".join(["name", *names]), encoding="cp1252").status == 0
    assert set(found()) == set(names)


def test_a_sheet_is_remembered_and_hidden_rows_are_not(foveagate, found, tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "list.xlsx"
    for sheet, names in (book.active, "old"), (book.create_sheet("2027"), "ann bob"):
        for name in "name", *names.split():
            sheet.append([name])
    book["2027"].row_dimensions[3].hidden = True
    book.save(file)
    assert "--sheet" in foveagate("import", file).err
    done = foveagate("import", file, "--sheet", "2027", "--hidden-rows", "read")
    assert ('The sheet "2027"' in done.out, found()) == (True, ["ann", "bob"])
    again = foveagate("import", file).err
    assert "--hidden-rows" in again and "--sheet" not in again


def test_a_terminal_asks_and_lets_leavers_lapse_by_default(imported, found, terminal):
    imported("name,id\nann,1\ncy,3\n")
    terminal("until", "no", "", "y")
    assert imported(GYM).status == 0
    assert found("--lapsed") == ["ann", "cy"]


@pytest.mark.parametrize(
    ("members", "left", "stops"), [(12, 2, 0), (12, 1, 1), (33, 22, 0), (32, 21, 1)]
)
def test_a_short_list_needs_force(imported, found, members, left, stops):
    imported("name,id\n" + rows(members))
    short = "name,id\n" + rows(left), "--lapse-missing"
    assert imported(*short).status == stops
    assert len(found("--lapsed")) == (0 if stops else members - left)
    assert imported(*short, "--force").status == 0
    assert len(found("--lapsed")) == members - left


def test_so_does_a_column_that_lapses_everybody(imported, found, terminal):
    imported("name,id\n" + rows(12))
    for answer, lapsed in ("", 0), ("y", 12):
        terminal("y", answer)
        assert "12 of the door's 12 members" in imported("name,id,active\n" + rows(12, ",no")).err
        assert len(found("--lapsed")) == lapsed


def test_json_has_a_line_for_each_row(imported):
    imported("name,id\nann,1\nbob,2\ncy,3\n")
    text = "name,id,pin_alone,active\nann,1,,yes\nbob,2,yes,yes\ndee,4,,yes\neve,5,,no\n"
    records = imported(text, "--json", "--lapse-missing").records
    assert [(each["row"], each["result"], "pin" in each) for each in records] == [
        (2, "unchanged", False), (3, "changed", True), (4, "added", False),
        (5, "left_out", False), (None, "lapsed", False),
    ]  # fmt: skip


def test_the_doors_own_list_leaves_guests_alone(imported, foveagate, found):
    imported(real := "name,id,card\nann,1,5\n")
    foveagate("add", "guest")
    foveagate("add", "old guest", "--until", "2020-01-01")
    foveagate("card", "guest", "7")
    assert "nothing to change" in imported(foveagate("people", "--csv").out).out
    assert "No longer" not in imported(real, "--lapse-missing").out
    assert (found("--lapsed"), found("0007")) == ([], ["guest"])


def test_several_people_are_changed_and_undone_as_one(imported, foveagate, found):
    imported("name,id,group,pin_alone\nann,1,A,yes\nbob,2,A,yes\ncy,3,B,yes\n")
    assert foveagate("suspend", "ann", "nobody").status == 1
    assert found("--no-way-in") == []
    foveagate("access", "ann", "id:3", "--group", "none", "--until", "2020-01-01")
    assert found("--group", "none", "--no-way-in", "--no-face") == ["ann", "cy"]
    foveagate("undo", foveagate("undo", "--list", "--json").records[-1]["id"])
    assert (found("--group", "a"), found("--no-way-in")) == (["ann", "bob"], [])


def test_a_lost_sheet_is_made_again(imported, foveagate):
    imported("name,id,pin_alone\nann,1,yes\nbob,2,yes\ncy,3,no\n")
    foveagate("pin", "bob")
    [line] = foveagate("pin", "--last-sheet").out.splitlines()
    assert line.startswith("ann (id 1): number 1, PIN ")


def test_a_lost_card_is_given_out_only_if_it_is_found(imported, foveagate, found, terminal):
    imported("name,card\nann,55\nbob,\n")
    foveagate("card", "ann", "--revoke")
    assert ("--found" in foveagate("card", "bob", "55").err, found("55")) == (True, [])
    assert (foveagate("card", "bob", "55", "--found").status, found("55")) == (0, ["bob"])
    foveagate("card", "bob", "--revoke")
    terminal("y")
    assert (foveagate("card", "ann", "55").status, found("55")) == (0, ["ann"])


def test_the_doors_own_list_may_have_namesakes_without_ids(imported, foveagate, found):
    foveagate("add", "Jo Lee")
    foveagate("add", "Jo Lee", "--namesake", "--until", "2099-01-31")
    text = foveagate("people", "--csv").out
    assert "--answer 3=number:2" in imported(text).err
    done = imported(text, "--answer", "2=number:1", "--answer", "3=number:2")
    assert (done.status, "nothing to change" in done.out) == (0, True)
    assert imported(text, "--answer", "2=number:1", "--answer", "3=number:1").status == 1
    assert found() == ["Jo Lee"] * 2


def test_remembered_answers_are_shown_each_time(imported):
    text = "name,until,Status\nann,01/06/2037,Pending\n"
    imported(text, "--date-order", "day-first", "--value", "Status", "Pending", "yes")
    shown = imported(text).out
    assert "The day is read first" in shown
    assert '"Pending" under "Status" is read as: They may enter.' in shown
