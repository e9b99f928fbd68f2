"""The cells of a CSV, TSV or xlsx file, as the text that its author saw."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl

DELIMITERS = ",;\t|"
MAX_BYTES = 20_000_000
MAX_CELLS = 1_000_000
TOP_ROWS = 50
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

# Number formats such as 0.00, #,##0, 0.0% and "$"#,##0.00, with quotes and padding removed.
NUMBER_FORMAT = re.compile(
    r"(?P<sign>[$€£¥]?)(?P<commas>#,##)?(?P<whole>0+)(?:\.(?P<decimals>0+))?(?P<unit> ?[%€]?)"
)


class TableError(ValueError):
    """A file that cannot be read. The message names the file, the place and the cause."""


class Row(NamedTuple):
    """`place` is for messages. `unreadable` maps a column to why its cell has no sure text."""

    place: str
    cells: list[str]
    unreadable: dict[int, str]


class Table(NamedTuple):
    """One way to read a file: a workbook's sheet, or a text file cut at one delimiter.

    `top` is enough to recognise the table by. `rows` is read only if this table is chosen, because
    a wrong delimiter makes sound quotation marks look out of place.
    """

    top: list[Row]
    rows: Iterable[Row]
    sheet: str = ""


def read_tables(path: Path, encoding: str) -> list[Table]:
    """Every way to read the file."""
    if path.suffix.lower() == ".xlsx":
        return [Table(rows[:TOP_ROWS], rows, name) for name, rows in _sheets(path).items()]
    text = read_text(path, encoding)
    return [
        Table(
            top=list(islice(_delimited_rows(path, text, mark, strict=False), TOP_ROWS)),
            rows=_delimited_rows(path, text, mark, strict=True),
        )
        for mark in DELIMITERS
    ]


def read_text(path: Path, encoding: str) -> str:
    _refuse_if_large(path, path.stat().st_size)
    try:
        return path.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise TableError(
            f"{path}, line {line}: this is not {error.encoding} text. Save the file as "
            '"CSV UTF-8" or .xlsx, or name its encoding, as in --encoding cp1252 or utf-16.'
        ) from None


def _delimited_rows(path: Path, text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    """The rows that are not blank, numbered as a spreadsheet would number them."""
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for number, cells in enumerate(reader, start=1):
            place = f"row {number}" if line == number else f"row {number} (line {line})"
            line = reader.line_num + 1
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(place, stripped, {})
    except csv.Error as error:
        raise TableError(
            f"{path}, line {line}: a quotation mark is unclosed or out of place ({error}). "
            'Put the whole cell in quotes, and double any quote inside it: "a ""fair"" coin".'
        ) from None


def _sheets(path: Path) -> dict[str, list[Row]]:
    """The rows that are not blank, for each visible sheet."""
    try:
        with zipfile.ZipFile(path) as archive:
            _refuse_if_large(path, sum(entry.file_size for entry in archive.infolist()))
        values = openpyxl.load_workbook(path, data_only=True)
        formulas = openpyxl.load_workbook(path)
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise TableError(f"{path}: this is not an xlsx workbook ({error}).") from None
    return {
        sheet.title: list(_sheet_rows(path, sheet, formulas[sheet.title]))
        for sheet in values.worksheets
        if sheet.sheet_state == "visible"
    }


def _refuse_if_large(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TableError(f"{path}: it holds {size:,} bytes, and the limit is {MAX_BYTES:,}.")


def _sheet_rows(path: Path, sheet: Any, formulas: Any) -> Iterator[Row]:
    if sheet.max_row * sheet.max_column > MAX_CELLS:
        raise TableError(
            f"{path}: sheet {sheet.title!r} spans {sheet.dimensions}, and the limit is "
            f"{MAX_CELLS:,} cells. Delete the unused rows and columns."
        )
    # A cell merged downwards, such as a topic, is stored in its first row but belongs to all.
    merged = {
        (row, area.min_col): sheet.cell(area.min_row, area.min_col)
        for area in sheet.merged_cells.ranges
        for row in range(area.min_row, area.max_row + 1)
    }
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        row = Row(f"row {number}", [], {})
        for column, cell in enumerate(cells):
            try:
                if cell.value is None and formulas[cell.coordinate].data_type == "f":
                    raise ValueError("holds a formula with no saved result")
                row.cells.append(_as_shown(merged.get((number, column + 1), cell)).strip())
            except ValueError as error:
                row.cells.append("?")
                row.unreadable[column] = (
                    f"cell {cell.coordinate} {error}. Format it as Text and type it again"
                )
        if any(row.cells):
            yield row


def _as_shown(cell: Any) -> str:
    """A spreadsheet stores a typed 0.50 as the number 0.5 and the format 0.00."""
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        raise ValueError(f"holds the error {value}")
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        raise ValueError(f"was turned into a date or time ({value})")
    number = Decimal(f"{value:.15g}")
    if cell.number_format in ("General", "@"):
        return f"{number:f}"
    form = NUMBER_FORMAT.fullmatch(re.sub(r'["\\]|_.|;.*', "", cell.number_format))
    if form is None:
        raise ValueError(f"shows {value} in the format {cell.number_format}")
    places = len(form["decimals"] or "")
    number *= 100 if "%" in form["unit"] else 1
    rounded = abs(number).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    digits = f"{rounded:,f}" if form["commas"] else f"{rounded:f}"
    width = len(form["whole"]) + (places + 1 if places else 0)
    return f"{'-' if number < 0 else ''}{form['sign']}{digits.zfill(width)}{form['unit']}"
