"""How far a value may move and still be the same measurement."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from shelf.store.keys import KeyPath, Pattern, Wild, matches, parse_pattern

Scalar = bool | int | float | str


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_decimal(number: float) -> Decimal:
    """The number as it is written, so that 0.3 - 0.2 is exactly 0.1."""
    return Decimal(repr(number))


@dataclass(frozen=True)
class Tolerance:
    amount: Decimal = Decimal(0)
    relative: bool = False

    @classmethod
    def parse(cls, declared: object) -> "Tolerance":
        """A number is absolute, and a string such as "30%" is relative."""
        if isinstance(declared, str) and re.fullmatch(r"\d+(\.\d+)? ?%", declared):
            share = Decimal(declared.rstrip("% "))
            return cls(share, relative=bool(share))
        if is_number(declared) and 0 <= declared < math.inf:  # type: ignore[operator]
            return cls(Decimal(repr(declared)))
        raise ValueError(f'{declared!r} is not a precision; give a number, or a share as "30%"')

    def around(self, value: float) -> Decimal:
        return abs(as_decimal(value)) * self.amount / 100 if self.relative else self.amount

    def allows(self, reference: Any, value: Any) -> bool:
        """The drift rule: `value` is no further from `reference` than this tolerance."""
        if is_number(reference) and is_number(value):
            return abs(as_decimal(value) - as_decimal(reference)) <= self.around(reference)
        return type(reference) is type(value) and reference == value

    def __str__(self) -> str:
        if not self.amount:
            return "exact"
        return (
            f"±{self.amount:f}%" if self.relative else f"±{float(self.amount)!r}".removesuffix(".0")
        )


EXACT = Tolerance()


class Precision:
    """A result's `precision` table. Of the patterns that fit a value, the most specific rules."""

    def __init__(self, declared: object) -> None:
        if not isinstance(declared, dict) or not all(isinstance(key, str) for key in declared):
            raise ValueError('precision is a table such as {"accuracy": 0.001}')
        rules = [(parse_pattern(key), Tolerance.parse(each)) for key, each in declared.items()]
        self.rules = sorted(rules, key=lambda rule: _specificity(rule[0]), reverse=True)
        self._indices = {step for pattern, _ in rules for step in pattern if type(step) is int}
        self._found: dict[tuple[KeyPath, bool], Tolerance | None] = {}

    def of(self, path: KeyPath, value: object) -> Tolerance | None:
        """None for a float that has no recorded precision."""
        if not is_number(value):
            return EXACT
        # Indices that no rule names are all alike, so a long list is looked up once.
        alike = [-1 if type(step) is int and step not in self._indices else step for step in path]
        if (shape := (tuple(alike), isinstance(value, float))) not in self._found:
            self._found[shape] = self._look_up(path, value)
        return self._found[shape]

    def _look_up(self, path: KeyPath, value: object) -> Tolerance | None:
        for pattern, tolerance in self.rules:
            if matches(pattern, path):
                return tolerance
        # Naming a container covers its floats, and leaves its counts and ids exact.
        if not isinstance(value, float):
            return EXACT
        for pattern, tolerance in self.rules:
            if matches(pattern, path, beneath=True):
                return tolerance
        return None

    def declares(self, path: KeyPath, value: object) -> bool:
        """Whether a rule gives this number its precision. A count is exact without one."""
        beneath = isinstance(value, float)
        return any(matches(pattern, path, beneath=beneath) for pattern, _ in self.rules)


def _specificity(pattern: Pattern) -> tuple[int, int]:
    named = sum(not isinstance(step, Wild) for step in pattern)
    return named, pattern.count(Wild.ONE)
