"""Tables as spreadsheets save them, and as they will read them back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from types import SimpleNamespace

from edge.errors import InputError

MAX_BYTES = 10 << 20
MAX_LINES, MAX_COLUMNS = 100_000, 200  # empty lines count too, unless they are at the end
ERROR_VALUE = re.compile(r"#(N/A|[A-Z/0]+[!?])|#{3,}")
_SEPARATORS = ",;\t|"
# Where a spreadsheet would start a formula, a number or a date; some split cells at a semicolon.
_NOT_TEXT = re.compile(r"^(?=[\W\d_])|(?<=;)(?=\s*[=+\-@])")
_QUOTED = re.compile(r"^'(?=[\W\d_])|(?<=;)'(?=\s*[=+\-@])")
_FENCE = re.compile(r"^ *```.*", re.MULTILINE)
_MARKDOWN_RULE = re.compile(r"^(?=.*\|)(?=.*---)[ |:-]+$", re.MULTILINE)


@dataclass
class Table:
    """This is a sheet, or a text split at one separator. Rows and columns count from 0."""

    rows: list[list[str]]
    name: str = ""  # only a workbook's sheets have one
    is_active: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    faults: dict[tuple[int, int], str] = field(
        default_factory=dict
    )  # why a cell is not as it seems
    unreadable: str = ""  # why the rows may not be those of the file


def as_text(cell: str) -> str:
    """Marks a cell so that no spreadsheet takes it for anything but text."""
    return _NOT_TEXT.sub("'", cell)


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return _QUOTED.sub("", cell) if "'" in cell else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    writer = csv.writer(SimpleNamespace(write=str))  # so that it returns each line
    return map(writer.writerow, rows)


def text_tables(text: str) -> list[Table]:
    """Splits the text by each separator that it may have."""
    text = _without_markdown(re.sub(r"\r\n?", "\n", text)).rstrip("\n" + _SEPARATORS)
    return [_split(text, each) for each in _SEPARATORS if each in ",;" or each in text]


def require_size(rows: int, columns: int) -> None:
    if rows > MAX_LINES:
        raise InputError(f"it has more than {MAX_LINES:,} rows")
    if columns > MAX_COLUMNS:
        raise InputError(f"it has more than {MAX_COLUMNS} columns")


def _without_markdown(text: str) -> str:
    """Keeps what stands between a pair of fences. Each row keeps its number."""
    if len(parts := _FENCE.split(text)) == 3:
        parts = ["\n" * parts[0].count("\n"), parts[1]]
    return _MARKDOWN_RULE.sub("", "".join(parts))


def _split(text: str, separator: str) -> Table:
    def rows(strict: bool) -> list[list[str]]:
        lines = io.StringIO(text)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        read: list[list[str]] = []
        try:
            read.extend(islice(reader, MAX_LINES + 1))
        except csv.Error:
            raise InputError(
                f"row {len(read) + 1} cannot be read; look for a stray quotation mark"
            ) from None
        return read

    table = Table(rows(strict=False))
    require_size(len(table.rows), 0)
    if '"' in text and any("\n" in cell for row in table.rows for cell in row):
        try:
            rows(strict=True)  # a quotation mark that is never closed swallows the rows after it
        except InputError as error:
            table.unreadable = str(error)
    return table
