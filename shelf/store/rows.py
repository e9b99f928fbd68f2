"""Finds the records of a list or a table by their fields, reading each field once."""

import json
import unicodedata
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from shelf.errors import CitationError, Verdict
from shelf.store.keys import KeyPath, Step, children, key_text
from shelf.store.precision import as_decimal, is_number
from shelf.store.suggestions import Suggestions

Wanted = tuple[KeyPath, Decimal | str | bool | None]
"""A field and the value that it must have. None asks only that it has one."""
_Likeness = tuple[type, Any] | None
_SHOWN = 6


class Rows:
    def __init__(self, container: dict[str, Any] | list[Any], *, may_be_typed: bool) -> None:
        self._container: Any = container
        self._may_be_typed = may_be_typed
        self._spellings: dict[KeyPath, dict[str, list[str]]] = {}
        self._indexes: dict[KeyPath, dict[_Likeness, list[Step]]] = {}
        self._chosen: dict[tuple[tuple[KeyPath, _Likeness], ...], list[Step]] = {}

    def having(self, wanted: tuple[Wanted, ...]) -> list[Step]:
        """The steps to the records that meet every condition, in the order of the file."""
        tests = tuple((field, _likeness(value)) for field, value in wanted)
        if tests not in self._chosen:
            for field, value in wanted:
                if self._may_be_typed and isinstance(value, str):
                    self._refuse_other_spellings(field, value)
            fewest = min((self._index(field).get(like, []) for field, like in tests), key=len)
            self._chosen[tests] = [
                step
                for step in fewest
                if all(_meets(_field(self._container[step], field), like) for field, like in tests)
            ]
        return self._chosen[tests]

    def why_none(self, wanted: tuple[Wanted, ...]) -> str:
        for field, value in wanted:
            index = self._index(field)
            if not index:
                return self._why_no_field(field)
            if _likeness(value) not in index:
                firsts = (steps[0] for like, steps in index.items() if like)
                found = [_field(self._container[step], field) for step in islice(firsts, _SHOWN)]
                shown = ", ".join(json.dumps(each, ensure_ascii=False)[:40] for each in found)
                return f"{key_text(field)} is {shown or 'no single value'}" + ", …" * (
                    len(index) > _SHOWN + 1
                )
        return "each condition is met by some row, and none meets them all"

    def _refuse_other_spellings(self, field: KeyPath, value: str) -> None:
        """A row that says LoRA among others that say lora must not drop out of a mean unseen."""
        if field not in self._spellings:
            groups = self._spellings[field] = {}
            for likeness in self._index(field):
                if likeness and likeness[0] is str:
                    groups.setdefault(_loosely(likeness[1]), []).append(likeness[1])
        if len(alike := self._spellings[field].get(_loosely(value), [])) > 1:
            raise CitationError(
                f"{key_text(field)} is {alike[0]!r} in some rows and {alike[1]!r} in others; spell "
                "them alike, or if they do differ save the file as JSON Lines",
                Verdict.BAD_INPUT,
            )

    def _why_no_field(self, field: KeyPath) -> str:
        if isinstance(self._container, dict) and field[0] in self._container:
            return f'put the key in quotes: ["{field[0]}"]'
        near = self._suggestions.nearest(str(field[0])) if len(field) == 1 else None
        advice = f"; did you mean {key_text((near,))}?" if near and near != field[0] else ""
        return f"no row has a value for {key_text(field)}{advice}"

    @cached_property
    def _fields(self) -> set[str]:
        rows = (row for _, row in children(self._container) if isinstance(row, dict))
        return {name for row in rows for name in row}

    @cached_property
    def _suggestions(self) -> Suggestions:
        return Suggestions(sorted(self._fields))

    def _index(self, field: KeyPath) -> dict[_Likeness, list[Step]]:
        if isinstance(field[0], str) and field[0] not in self._fields:
            return {}
        if field not in self._indexes:
            index = self._indexes[field] = {}
            for step, row in children(self._container):
                if (value := _field(row, field)) is not None:
                    index.setdefault(None, []).append(step)
                    if not isinstance(value, dict | list):
                        index.setdefault(_likeness(value), []).append(step)
        return self._indexes[field]


def _field(row: Any, field: KeyPath) -> Any:
    for step in field:
        if isinstance(row, dict):
            row = row.get(step)
        elif isinstance(row, list) and isinstance(step, int) and -len(row) <= step < len(row):
            row = row[step]
        else:
            return None
    return row


def _loosely(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def _likeness(value: Any) -> _Likeness:
    """Equal for 2 and 2.0, and not for 1 and true, nor for 1 and "1"."""
    if is_number(value):
        value = as_decimal(value)
    return None if value is None else (type(value), value)


def _meets(value: Any, likeness: _Likeness) -> bool:
    return value is not None and likeness in (None, _likeness(value))
