"""Reads a result file: JSON as it is, and CSV and JSON Lines as lists of records."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from shelf.errors import ShelfError
from shelf.store.columns import AmbiguousNumberError, is_gap, is_numeral, marks_shown, meanings
from shelf.store.project import parse_json, refuse_conflict_marks

SUFFIXES = (".json", ".csv", ".jsonl")
MAX_LINES = 500_000
MAX_CELLS = 2_000_000
_SEPARATORS = ",;\t|"
_SAMPLED_ROWS = 100
_SUMMARY = re.compile(r"(grand )?totals?|sum|mean|average", re.IGNORECASE)


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def width(self) -> int:
        """Without the empty cells that a spreadsheet pads it with."""
        return max(n for n, cell in enumerate(self.cells, start=1) if cell)


def parse_result(text: str, label: str) -> Any:
    if label.lower().endswith(".json"):
        return parse_json(text, label)
    if text.count("\n") > MAX_LINES:
        raise ShelfError(label, MAX_LINES + 1, f"more than the limit of {MAX_LINES:,} lines")
    refuse_conflict_marks(text, label)
    return _parse_csv(text, label) if label.lower().endswith(".csv") else _parse_lines(text, label)


def _parse_lines(text: str, label: str) -> list[Any]:
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                records.append(parse_json(line, label))
            except ShelfError as error:
                cause = error.problem.message.replace("the file ends", "the line ends")
                raise ShelfError(label, number, cause) from None
            if not isinstance(records[-1], dict):
                raise ShelfError(label, number, 'each line is one record, such as {"score": 1}')
    return records


def _parse_csv(text: str, label: str) -> list[dict[str, Any]]:
    if declared := re.match(rf'"?sep=([{_SEPARATORS}])"?\n', text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text, each))
    if text.count(separator) > 4 * MAX_CELLS:
        raise _too_many_cells(label, 1)
    header, body = _split_at_header(list(_rows(text, separator, label)), label)
    if len(header.cells) * len(body) > MAX_CELLS:
        raise _too_many_cells(label, header.line)
    _check_rows(header, body, label)
    columns = _columns(header, body, label)
    shown = {name: marks_shown(set(cells)) for name, cells in columns.items()}
    in_file = set[str]().union(*shown.values())
    typed = []
    for name, cells in columns.items():
        try:
            values = meanings(cells, _decimal_marks(separator, cells, shown[name], in_file))
        except AmbiguousNumberError as error:
            cause = (
                f"{error} in the column {name} can be read with a decimal point or a decimal "
                "comma; save the file with commas between cells and numbers such as 1234.5"
            )
            raise ShelfError(label, body[cells.index(str(error))].line, cause) from None
        typed.append([values[cell] for cell in cells])
    return [dict(zip(columns, row, strict=True)) for row in zip(*typed, strict=True)]


def _too_many_cells(label: str, line: int) -> ShelfError:
    return ShelfError(label, line, f"more than the limit of {MAX_CELLS:,} cells")


def _rows(text: str, separator: str, label: str, *, strict: bool = True) -> Iterator[_Row]:
    """Those that hold anything."""
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line, count = 1, 0
    try:
        for cells in reader:
            if (count := count + len(cells)) > MAX_CELLS:
                raise _too_many_cells(label, line)
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"broken CSV ({error}); look for a quotation mark that is not closed or doubled"
        raise ShelfError(label, line, cause) from None


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows a separator splits alike, and into how many cells."""
    try:
        rows = islice(_rows(text[: 2**16], separator, "", strict=False), _SAMPLED_ROWS)
        counts = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    except ShelfError:
        return 0, 0
    return max(((alike, cells) for cells, alike in counts.items()), default=(0, 0))


def _split_at_header(rows: list[_Row], label: str) -> tuple[_Row, list[_Row]]:
    """A title above the header fills at most half of the columns, or is a comment."""
    if len(rows) < 2:
        raise ShelfError(label, 1, "needs a line of column names, and a row below it")
    widths = Counter(row.width for row in rows[:_SAMPLED_ROWS])
    width = max(widths, key=lambda each: (widths[each], each))
    for position, row in enumerate(rows[:-1]):
        if row.width >= width or (2 * row.filled > width and not row.cells[0].startswith("#")):
            # Files joined end to end repeat their header.
            return row, [each for each in rows[position + 1 :] if each.cells != row.cells]
    return rows[0], rows[1:]


def _check_rows(header: _Row, body: list[_Row], label: str) -> None:
    if not body:
        raise ShelfError(label, header.line, "there is no row below these column names")
    width, size = header.width, len(header.cells)
    for row in body:
        if len(row.cells) < width or any(row.cells[size:]):
            cause = (
                f"{len(row.cells)} cells, where the header on line {header.line} has {size}; "
                "give every row one cell for each column, and delete any note among the rows"
            )
            raise ShelfError(label, row.line, cause)
    _refuse_rows_that_are_no_records(body, width, label)


def _refuse_rows_that_are_no_records(body: list[_Row], width: int, label: str) -> None:
    """Units below the header, or a total at the foot, would be counted and averaged as a run."""
    first, below = body[0], body[1:_SAMPLED_ROWS]
    if len(below) > 1 and not any(map(is_numeral, first.cells)):
        for n, cell in enumerate(first.cells[:width]):
            if cell and not is_gap(cell) and all(is_numeral(row.cells[n]) for row in below):
                cause = f"is {cell[:40]!r} a value, or a unit? Keep the header to one row"
                raise ShelfError(label, first.line, cause)
    last, fewest = body[-1], min((row.filled for row in body[:-1]), default=0)
    words = [cell for cell in last.cells if cell and not is_numeral(cell)]
    is_summary = any(_SUMMARY.fullmatch(word.rstrip(":")) for word in words)
    labels_above = any(_SUMMARY.fullmatch(cell) for row in body[-20:-1] for cell in row.cells)
    if (is_summary and not labels_above) or (words and last.filled == 1 < fewest - 1):
        cause = f"is {words[0][:40]!r} a record, or a total or a note? Delete the row, or rename it"
        raise ShelfError(label, last.line, cause)


def _columns(header: _Row, body: list[_Row], label: str) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for position, name in enumerate(header.cells):
        cells = [row.cells[position] if position < len(row.cells) else "" for row in body]
        if name in columns:
            raise ShelfError(label, header.line, f"two columns are named {name}; rename one")
        if name or any(cells):
            columns[name or f"column_{position + 1}"] = cells
    numeric = [name for name, cells in columns.items() if is_numeral(cells[0])]
    if numeric and all(map(is_numeral, numeric)):
        cause = "is this a row of values? The first row names the columns; start each with a letter"
        raise ShelfError(label, header.line, cause)
    return columns


def _decimal_marks(
    separator: str, cells: list[str], in_column: set[str], in_file: set[str]
) -> set[str]:
    """Those that a column may be using."""
    if separator == "," and "." in in_file:
        return {"."}
    may_use_commas = separator == ";" or any("," in cell for cell in cells)
    return in_column or in_file or ({".", ","} if may_use_commas else {"."})
