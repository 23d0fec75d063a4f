"""The sheets of an Excel workbook, with each cell as the spreadsheet shows it."""

import io
import re
import warnings
import zipfile
from itertools import product
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from edge.errors import InputError
from edge.formats.spreadsheet import MAX_COLUMNS, MAX_LINES, Table, require_size

MAX_UNPACKED_BYTES = 100 << 20
MAX_MERGED_CELLS = 1_000_000
_EXACT_DIGITS = 15  # of a number in a spreadsheet
_LITERAL = r'"([^"]*)"|\\(.)|([ -])'  # in a number's format
_UNSAVED = "the formula has no saved value; open the workbook in a spreadsheet, and save it again"
_STRUCK = "the text is struck through; delete it, or take the line away"
_MERGED = "the cell is merged with the one beside it; give each column its own cell"


def sheets(data: bytes) -> list[Table]:
    """Reads the sheets that are visible."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"a workbook may unpack to {MAX_UNPACKED_BYTES >> 20} MB at most")
            # A program that cannot calculate saves 0 for each formula, and sets this.
            settings = archive.read("xl/workbook.xml")
            is_calculated = not re.search(rb'fullCalcOnLoad="(1|true)"', settings)
        with warnings.catch_warnings(action="ignore"):  # of features that do not matter here
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return [_table(sheet, is_calculated) for sheet in visible]
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise InputError("it is not a workbook that can be read; save it as .xlsx or CSV") from None


class _Parser(WorkSheetParser):
    """Gives values, formulas, merged cells and hidden rows in one pass.

    The public interface needs two loads of the whole workbook for that, with all of it in memory.
    """

    def __init__(self, source: Any, sheet: Any, is_calculated: bool) -> None:
        book, self._is_calculated = sheet.parent, is_calculated
        formats = book._date_formats, book._timedelta_formats
        super().__init__(source, sheet._shared_strings, True, book.epoch, *formats)

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            saved = element.findtext(VALUE_TAG)
            is_empty_text = saved == "" and element.get("t") == "str"
            is_placeholder = saved in ("", "0") and not self._is_calculated
            cell["is_unsaved"] = is_placeholder or not (saved or is_empty_text)
        return cell


def _table(sheet: Any, is_calculated: bool) -> Table:
    table = Table([], sheet.title, sheet is sheet.parent.active)
    styles: dict[int, tuple[str, bool]] = {}
    with sheet._get_source() as source:
        parser = _Parser(source, sheet, is_calculated)
        for cell in (cell for _, cells in parser.parse() for cell in cells):
            place, style = (cell["row"] - 1, cell["column"] - 1), cell["style_id"]
            if cell.get("is_unsaved"):
                _put(table, *place, "#FORMULA!")
                table.faults[place] = _UNSAVED
            elif cell["value"] not in (None, ""):
                if style not in styles:
                    styled: Any = ReadOnlyCell(sheet, 1, 1, None, style_id=style)
                    styles[style] = styled.number_format, bool(styled.font.strike)
                number_format, is_struck = styles[style]
                _put(table, *place, _shown(cell["value"], number_format))
                if is_struck:
                    table.faults[place] = _STRUCK
    for row, attributes in parser.row_dimensions.items():
        if attributes.get("hidden") in ("1", "true"):
            table.hidden_rows.add(int(row) - 1)
    _fill_merged(table, parser.merged_cells.mergeCell if parser.merged_cells else [])
    return table


def _put(table: Table, row: int, column: int, text: str) -> None:
    if row >= MAX_LINES or column >= MAX_COLUMNS:
        require_size(row + 1, column + 1)
    table.rows.extend([] for _ in range(row + 1 - len(table.rows)))
    cells = table.rows[row]
    cells.extend([""] * (column + 1 - len(cells)))
    cells[column] = text


def _fill_merged(table: Table, areas: Any) -> None:
    """Gives a merged cell's value to each row that it covers. The file has it in the first only."""
    room = MAX_MERGED_CELLS
    for area in areas:
        top, left = area.min_row - 1, area.min_col - 1
        rows = range(top, min(area.max_row, len(table.rows)))
        columns = range(left, min(area.max_col, MAX_COLUMNS))
        if (room := room - len(rows) * len(columns)) < 0:
            raise InputError(f"it has more than {MAX_MERGED_CELLS:,} merged cells")
        if not (rows and (text := "".join(table.rows[top][left : left + 1]))):
            continue
        for row in rows:
            _put(table, row, left, text)
        if fault := _MERGED if len(columns) > 1 else table.faults.get((top, left)):
            table.faults |= dict.fromkeys(product(rows, columns), fault)


def _shown(value: Any, number_format: str) -> str:
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", unescape(value))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if abs(value) >= 10**_EXACT_DIGITS or "E+" in number_format:
        return (
            f"{value:.5E}"  # digits are lost, or 1234E5 was taken for a number; this form says so
        )
    if value != int(value):
        return str(value)
    # A format such as 00000 or "M"0000 is part of the id that people know.
    padded = re.fullmatch(rf"((?:{_LITERAL})*)(?P<zeros>0+)", number_format)
    if not padded:
        return str(int(value))
    return re.sub(_LITERAL, r"\1\2\3", padded[1]) + str(int(value)).zfill(len(padded["zeros"]))
