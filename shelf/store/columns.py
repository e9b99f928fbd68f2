"""What the cells of a CSV column mean: numbers, truth values, gaps or text."""

import math
import re
from collections.abc import Iterable

from shelf.store.precision import Scalar

_GAPS = {"", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "–", "—"}
_NOT_FINITE = {"nan": math.nan, "inf": math.inf, "-inf": -math.inf}
_TRUTHS = {"true": True, "false": False}
_SPACES = " \u00a0\u202f'’"
_WITH_MARK = {
    mark: re.compile(
        rf"(?P<digits>[-+−]?(?:(?:[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}}){{1,99}}|\d{{1,300}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+))(?:[eE](?P<power>[-+]?\d{{1,3}}))?\s?(?P<percent>%)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {mark: str.maketrans(f"−{mark}", "-.", other + _SPACES) for mark, other in (".,", ",.")}
_PADDED = re.compile(r"0\d+")


class AmbiguousNumberError(ValueError):
    """A cell such as 1,234, where nothing shows which mark is the decimal one."""


def number_in(cell: str, mark: str) -> int | float | None:
    """The number in a cell, if it is one when `mark` is the decimal mark."""
    if not (parts := _WITH_MARK[mark].fullmatch(cell)):
        return None
    digits = parts["digits"].translate(_PLAIN[mark])
    if "." not in digits and not parts["power"] and not parts["percent"]:
        return int(digits)
    return float(f"{digits}e{int(parts['power'] or 0) - 2 * bool(parts['percent'])}")


def is_numeral(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _WITH_MARK.values())


def is_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks of those cells that can be read in one way only."""
    shown = set()
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(cell)]
            shown.update(marks if len(marks) == 1 else [])
    return shown


def meanings(cells: list[str], marks: set[str]) -> dict[str, Scalar | None]:
    """Each distinct cell's value, where `marks` are those that might be the decimal one.

    A column holds numbers if at least half of its cells do, and none is padded as 007 is.
    """
    distinct = dict.fromkeys(cells)
    as_text: dict[str, Scalar | None] = {cell: cell or None for cell in distinct}
    filled = [cell for cell in distinct if not is_gap(cell)]
    if filled and all(cell.lower() in _TRUTHS for cell in filled):
        return {cell: _TRUTHS.get(cell.lower()) for cell in distinct}
    readings = {cell: {number_in(cell, mark) for mark in marks} - {None} for cell in filled}
    readings |= {
        cell: {_NOT_FINITE[cell.lower()]} for cell in filled if cell.lower() in _NOT_FINITE
    }
    votes = [bool(readings[cell]) for cell in cells if cell in readings]
    if not votes or 2 * sum(votes) < len(votes) or any(map(_PADDED.fullmatch, filled)):
        return as_text
    values: dict[str, Scalar | None] = dict.fromkeys(distinct)
    for cell, numbers in readings.items():
        if len(numbers) > 1 or (len(marks) > 1 and numbers and marks_shown([cell])):
            raise AmbiguousNumberError(cell)
        values[cell] = numbers.pop() if numbers else cell
    return values
