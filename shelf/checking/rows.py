"""What says which row an index points at, so that rows cannot change places unnoticed."""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from shelf.store.digests import digest_values
from shelf.store.keys import KeyPath, children, key_text
from shelf.store.precision import Tolerance, as_decimal, is_number
from shelf.store.results import Results

_NAMING = re.compile(
    r"(?i)(^|[._])(name|label|id|key|title|model|method|token|word|kind|role|variant)s?(\[\])?$"
)
_LONGEST_LABEL = 80
_SETTING_DIGITS = 3
_TEXTS_OF_A_LIST = 4
Column = list[Any]


class Labels:
    """The fields that tell one list's rows apart: as few as will do, and names before numbers."""

    def __init__(self, results: Results, path: KeyPath) -> None:
        self._results, self._path = results, path
        self._result, self._rows = results[str(path[0])], results.node(path)
        self._columns: dict[str, Column | None] = {}
        self._counts: dict[tuple[str, ...], int] = {}

    def of(self, index: int, locked: object) -> dict[str, Any]:
        """The locked fields stay in use while they tell the rows apart as well as any."""
        fields = tuple(locked) if isinstance(locked, dict) else ()
        if not fields or not all(map(self._column, fields)) or not self._suffice(fields):
            fields = self._best
        return {name: _shortened(self._column(name)[index]) for name in fields}  # type: ignore[index]

    def _suffice(self, fields: tuple[str, ...]) -> bool:
        told_apart = self._told_apart(fields)
        return told_apart == len(self._rows) or told_apart >= self._told_apart(self._best_names)

    @cached_property
    def _best_names(self) -> tuple[str, ...]:
        return self._fewest([name for name in self._ranked if self._is_text(name)])

    @cached_property
    def _best(self) -> tuple[str, ...]:
        numbers = [name for name in self._ranked if not self._is_text(name)]
        # Numbers that leave two rows alike are more likely results than settings.
        both = self._fewest(numbers, self._best_names)
        return both if self._told_apart(both) == len(self._rows) > 1 else self._best_names

    def _fewest(self, names: list[str], chosen: tuple[str, ...] = ()) -> tuple[str, ...]:
        for name in names:
            so_far = self._told_apart(chosen)
            if so_far == len(self._rows):
                break
            if self._told_apart((*chosen, name)) > so_far:
                chosen = (
                    (name,) if self._told_apart((name,)) == len(self._rows) else (*chosen, name)
                )
        return chosen

    def _told_apart(self, fields: tuple[str, ...]) -> int:
        if fields not in self._counts:
            self._counts[fields] = len(set(zip(*map(self._column, fields), strict=True)))  # type: ignore[arg-type]
        return self._counts[fields]

    def _is_text(self, name: str) -> bool:
        return any(isinstance(each, str) for each in self._column(name) or ())

    @cached_property
    def _ranked(self) -> list[str]:
        def rank(name: str) -> tuple[bool, ...]:
            column = self._column(name) or []
            return (
                # A rank stays where it is when its row moves.
                column in (list(range(len(column))), list(range(1, len(column) + 1))),
                name.endswith("[]"),
                not _NAMING.search(name),
                any(isinstance(each, str) and len(each) > _LONGEST_LABEL for each in column),
            )

        return sorted(filter(self._may_label, self._fields), key=rank)

    def _may_label(self, name: str) -> bool:
        """A list beside this one may have the same length by chance, so more is asked of it."""
        if not self._column(name) or not name.endswith("[]") or _NAMING.search(name):
            return bool(self._column(name))
        return not isinstance(self._rows[0], dict) and self._told_apart((name,)) == len(self._rows)

    @cached_property
    def _fields(self) -> dict[str, tuple[KeyPath, KeyPath]]:
        """By name, the steps before and after the index: a row's own, and the lists beside it."""
        inside = dict.fromkeys(steps for row in self._rows for steps in _scalars_of(row))
        fields = {key_text(steps): (self._path, steps) for steps in inside}
        above = self._path[:-1]
        holder = self._results.node(above) if above else None
        for name, beside in children(holder) if isinstance(holder, dict | list) else ():
            is_parallel = isinstance(beside, list) and len(beside) == len(self._rows)
            # Of a list of lists, only a row of names can label the others.
            kinds = (str, int, float) if isinstance(name, str) else str
            if is_parallel and name != self._path[-1] and isinstance(beside[0], kinds):
                fields[f"{key_text((name,))}[]"] = ((*above, name), ())
        return fields

    def _column(self, name: str) -> Column | None:
        """A field's value in every row, unless it is a measurement or sampled text."""
        if name not in self._columns:
            self._columns[name] = self._read(*self._fields[name]) if name in self._fields else None
        return self._columns[name]

    def _read(self, before: KeyPath, after: KeyPath) -> Column | None:
        column = [_scalar_at(row, after) for row in self._results.node(before)]
        # The first row speaks for all, since patterns are written with [*].
        index = next((n for n, each in enumerate(column) if each is not None), 0)
        path = (*before[1:], index, *after)
        if self._result.varies(path):
            return None
        tolerance = self._result.precision.of(path, column[index])
        return column if all(_is_setting(each, tolerance) for each in column) else None


def _scalars_of(row: Any) -> Iterator[KeyPath]:
    if isinstance(row, dict):
        for name, child in row.items():
            if isinstance(child, dict):
                yield from ((name, *steps) for steps in _scalars_of(child))
            elif not isinstance(child, list):
                yield (name,)
    elif isinstance(row, list):
        # A pair such as ["quick", 10.0], or a sequence of words. Its first texts will do.
        yield from [(n,) for n, each in enumerate(row) if isinstance(each, str)][:_TEXTS_OF_A_LIST]


def _scalar_at(node: Any, steps: KeyPath) -> Any:
    try:
        for step in steps:
            node = node[step]
    except LookupError, TypeError:
        return None
    return None if isinstance(node, dict | list) else node


def _is_setting(value: Any, tolerance: Tolerance | None) -> bool:
    """Text, an exact count, or a short float such as a temperature, which nothing could blur."""
    if not is_number(value):
        return True
    if isinstance(value, int):
        return not (tolerance and tolerance.amount)
    if not math.isfinite(value):
        return False
    number = as_decimal(value).normalize()
    is_sharp = not (tolerance and value) or tolerance.around(value) * 100 <= abs(number)
    return is_sharp and len(number.as_tuple().digits) <= _SETTING_DIGITS


def _shortened(label: Any) -> Any:
    if isinstance(label, str) and len(label) > _LONGEST_LABEL:
        return f"{label[: _LONGEST_LABEL // 2]}… {digest_values(label)}"
    return label
