import io
import re
import shutil
import subprocess
import zipfile
from datetime import datetime

import openpyxl
import pytest
from openpyxl.styles import Font

from edge.errors import InputError
from edge.formats.list_layout import ListLayout
from edge.formats.members import examine_list


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def examine(book, **layouts):
    return examine_list(book if isinstance(book, bytes) else saved(book), "list.xlsx", **layouts)


def names(reading):
    return [member.name for member in reading.members().members]


@pytest.fixture
def awkward():
    """A list with merged limits, padded ids, an escaped line end and a formatted last row."""
    rows = [["name", "id", "group", "until"], ["a_x000D_", 123, "Staff", datetime(2027, 3, 4)]]
    book = book_of(Members=[*rows, ["b", 124], ["c", 125]])
    sheet = book.active
    sheet.merge_cells("C2:C4")
    sheet.merge_cells("D2:D4")
    sheet["B2"].number_format, sheet["B3"].number_format = "00000", '"M-"0000'
    sheet["A1048576"].font = Font(bold=True)
    return book


def assert_read_as_shown(book):
    members = examine(book).members().members
    assert [(each.name, each.id) for each in members] == [
        ("a", "00123"),
        ("b", "M-0124"),
        ("c", "125"),
    ]
    assert {(each.groups, str(each.last)) for each in members} == {(("Staff",), "2027-03-04")}


def test_cells_are_read_as_they_are_shown(awkward):
    assert_read_as_shown(awkward)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_as_libreoffice_saves_it_with_its_formulas_calculated(awkward, tmp_path):
    awkward.active["D2"] = "=DATE(2027,3,4)"
    awkward.active["E1"], awkward.active["E2"] = "from", '=IF(B2>0,"","x")'
    awkward.save(tmp_path / "list.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
    subprocess.run([*command, "list.xlsx"], cwd=tmp_path, check=True, capture_output=True)
    assert_read_as_shown((tmp_path / "saved/list.xlsx").read_bytes())


@pytest.mark.parametrize("placeholder", [b"<v />", b"<v>0</v>", b""])
@pytest.mark.parametrize("heading", ["until", "Archived"])
def test_a_formula_without_its_value_lifts_no_limit(heading, placeholder):
    data, file = saved(book_of(Members=[["name", heading], ["a", "=TODAY()"]])), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", placeholder, old.read(name)))
    with pytest.raises(InputError, match=r"row 2: .*no saved value"):
        examine(file.getvalue()).members()


def test_cells_that_do_not_mean_what_they_hold():
    day = datetime(2027, 1, 6)
    rows = [["name", "from", "until"], ["a", day], ["b", None, day], ["c", None, "31/12/2027"]]
    book = book_of(Members=rows)
    book.active.merge_cells("B2:C2")
    book.active["A3"].font = Font(strike=True)
    swapped, merged, struck = examine(book).problems
    assert "swapped the day and the month" in swapped
    assert merged.startswith('row 2: in the column "from", the cell is merged')
    assert struck.startswith('row 3: in the column "name", the text is struck through')


def test_two_lists_in_one_workbook_are_asked_about_and_again_when_there_is_a_third():
    book = book_of(Notes=[["Ask Jo"]], **{"2026": [["name"], ["a"]], "2027": [["name"], ["b"]]})
    book.active = 2
    with pytest.raises(InputError, match=r"Which sheet .* 2026 or 2027"):
        examine(book).members()
    chosen = examine(book, said=ListLayout(sheet="2027"))
    assert names(chosen) == names(examine(book, remembered=chosen.layout)) == ["b"]
    book.copy_worksheet(book["2027"])
    assert [each.topic for each in examine(book, remembered=chosen.layout).open_questions] == [
        "sheet"
    ]
    with pytest.raises(InputError, match='no sheet "2029"'):
        examine(book, said=ListLayout(sheet="2029"))


def test_the_open_sheet_is_offered_even_if_its_headings_are_unknown():
    book = book_of(Mitglieder=[["Wer", "Nr"], ["a", 1]], Former=[["name"], ["b"]])
    assert [each.topic for each in examine(book).open_questions] == ["sheet"]


def test_hidden_rows_are_asked_about_every_time():
    book = book_of(Members=[["name"], ["a"], ["b"]])
    book.active.row_dimensions[2].hidden = True
    assert names(examine(book, said=ListLayout(hidden_rows="read"))) == ["a", "b"]
    skipped = examine(book, said=ListLayout(hidden_rows="skip"))
    assert names(skipped) == ["b"]
    with pytest.raises(InputError, match=r"hidden or filtered out \(2\)"):
        examine(book, remembered=skipped.layout).members()
