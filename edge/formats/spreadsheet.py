"""Tables as spreadsheets save them, and as they will read them back."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from types import SimpleNamespace
from typing import Any, TypeAlias

from edge.errors import InputError

MAX_BYTES, MAX_UNPACKED_BYTES = 10 << 20, 100 << 20
MAX_LINES, MAX_COLUMNS = 100_000, 200  # empty lines count too
_SEPARATORS = ",;\t|"
_EXACT_DIGITS = 15  # of a number in a spreadsheet
# Where a spreadsheet would start a formula, a number or a date; some split cells at a semicolon.
_NOT_TEXT = re.compile(r"^(?=[\W\d_])|(?<=;)(?=\s*[=+\-@])")
_QUOTED = re.compile(r"^'(?=[\W\d_])|(?<=;)'(?=\s*[=+\-@])")

Table: TypeAlias = list[list[str]]


def as_text(cell: str) -> str:
    """Marked so that no spreadsheet takes it for anything else."""
    return _NOT_TEXT.sub("'", cell)


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return _QUOTED.sub("", cell) if "'" in cell else cell


def ungarbled(cell: str) -> str:
    """Undoes what a spreadsheet makes of a UTF-8 file that it has opened in another encoding."""
    if cell.isascii():
        return cell
    from ftfy import fix_encoding

    return fix_encoding(cell)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    writer = csv.writer(SimpleNamespace(write=str))  # so that it returns each line
    return map(writer.writerow, rows)


def readings(data: bytes) -> Iterator[Table]:
    """Each table that the file may be: a workbook's visible sheets, or text by each separator."""
    if len(data) > MAX_BYTES:
        raise InputError(f"a list may be {MAX_BYTES >> 20} MB at most")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return iter(_sheets(data))
    text = _decoded(data)
    return (_split(text, each) for each in _SEPARATORS if each in ",;" or each in text)


def _decoded(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Excel's own three. Among other code pages, a guess would misspell names without a word.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError('its letters cannot be read; save it as "CSV UTF-8" or as .xlsx')
    return text


def _split(text: str, separator: str) -> Table:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return _bounded(reader)
    except csv.Error as error:
        raise InputError(f"row {reader.line_num} cannot be read ({error})") from None


def _sheets(data: bytes) -> list[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"a workbook may unpack to {MAX_UNPACKED_BYTES >> 20} MB at most")
        with warnings.catch_warnings(action="ignore"):  # of styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [_cells(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise InputError("it is not a workbook that can be read; save it as .xlsx or CSV") from None


def _cells(sheet: Any) -> Table:
    sheet.reset_dimensions()  # some programs declare fewer rows than they write
    return _bounded([_shown(value) for value in row] for row in sheet.values)


def _shown(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) >= 10**_EXACT_DIGITS:  # its last digits are lost, which this form says
            return f"{value:.5E}"
        return str(int(value)) if value == int(value) else str(value)
    return "" if value is None else str(value)


def _bounded(rows: Iterable[list[str]]) -> Table:
    table = [row[:MAX_COLUMNS] for row in islice(rows, MAX_LINES + 1)]
    if len(table) > MAX_LINES:
        raise InputError(f"it has more than {MAX_LINES:,} rows")
    return table
