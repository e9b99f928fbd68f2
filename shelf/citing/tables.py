"""`{result-table}`: a list of records as rows of citations."""

import re
from decimal import Decimal

from shelf.citing.citations import Citation, cite
from shelf.citing.evaluation import Binder, Location
from shelf.citing.names import NO_NAMES, ROW_WORDS, Names
from shelf.citing.syntax import Filter, Literal, Node, Reference, parse
from shelf.errors import CitationError, Verdict
from shelf.store.keys import Span, Step
from shelf.store.results import Results, Value

MAX_ROWS = 2000
Row = dict[str, Node]
Cell = list[Citation | str]
"""Citations, and the author's words between them."""


def split_column(line: str) -> tuple[str, str]:
    """A column's header and its template. The header may hold a bar, as in $|x|$."""
    bars = [found for found in re.finditer(r'"(?:[^"\\]|\\.)*"|\|', line) if found[0] == "|"]
    if not bars:
        raise CitationError(
            f"a column is `Header | row.value:format`, not `{line}`", Verdict.BAD_INPUT
        )
    return line[: bars[-1].start()].strip(), line[bars[-1].end() :].strip()


class _RowBinder(Binder):
    def refuse_past_limit(self, count: int) -> None:
        if count > MAX_ROWS:
            cause = f"more than the limit of {MAX_ROWS:,} rows; choose some with :rows:"
            raise CitationError(cause, Verdict.BAD_INPUT)


def choose_rows(
    results: Results, source: str, selection: str, names: Names = NO_NAMES
) -> tuple[list[Row], tuple[Value, ...]]:
    """What `row`, `key` and `index` stand for in each row, and the values that decided the rows."""
    binder = _RowBinder(results)
    locations: list[Location] = []
    for reference in _row_references(binder, names.expand(source), selection):
        locations += binder.several(reference)
        binder.refuse_past_limit(len(locations))
    rows: list[Row] = []
    for position, location in enumerate(locations):
        results.node(location.path)
        row = parse(location.key) if location.chosen_as else Reference(location.path)
        assert isinstance(row, Reference)
        # Chosen rows are counted among themselves, and keep their keys if they have any.
        last = row.steps[-1]
        index = last if isinstance(last, int) else position
        key = location.path[-1] if isinstance(location.path[-1], str) else index
        rows.append(
            {
                "row": row,
                "key": Literal(key if isinstance(key, str) else Decimal(key), str(key)),
                "index": Literal(Decimal(index), str(index)),
            }
        )
    return rows, tuple(binder.operands.values())


def read_column(
    results: Results, rows: list[Row], line: str, names: Names = NO_NAMES
) -> tuple[str, list[Cell]]:
    header, template = split_column(line)
    pieces = template_pieces(template)
    pieces[1::2] = [names.expand(piece, ROW_WORDS) for piece in pieces[1::2]]
    return header, [_cell(results, pieces, row) for row in rows]


def _row_references(binder: Binder, source: str, selection: str) -> list[Reference]:
    is_slice = re.fullmatch(r"[-\d ]*:[-\d ]*", selection)
    reference = parse(f"{source}[{selection}]" if is_slice else source)
    if not isinstance(reference, Reference):
        raise CitationError(f"`{source}` is not the path of a list of records", Verdict.BAD_INPUT)
    if is_slice:
        return [reference]
    if not selection:
        return [reference.then(Span())]
    is_list = isinstance(reference.steps[-1], Filter) or all(
        isinstance(binder.results.node(each.path), list) for each in binder.several(reference)
    )
    keys = [key.strip().strip('"') for key in selection.split(",")]
    steps: list[Step] = [int(k) if is_list and re.fullmatch(r"-?\d{1,18}", k) else k for k in keys]
    return [reference.then(step) for step in steps]


def template_pieces(template: str) -> list[str]:
    """Text and expressions by turns, starting with text."""
    pieces, position = [], 0
    for found in re.finditer(r"\$[^$]*[_^\\][^$]*\$|\{(.*?)\}", template):
        if found[1] is not None:
            pieces += [template[position : found.start()], found[1]]
            position = found.end()
    return [*pieces, template[position:]] if pieces else ["", template]


def _cell(results: Results, pieces: list[str], bound: Row) -> Cell:
    cell: Cell = []
    for position, piece in enumerate(pieces):
        if position % 2:
            citation = cite(results, piece, bound)
            if not citation.operands and not re.search(r"\b(index|key)\b", piece):
                raise CitationError(f"the column `{piece}` names no recorded value")
            cell.append(citation)
        elif piece:
            cell.append(piece)
    return cell
