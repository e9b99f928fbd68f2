"""Arithmetic that carries precision along: each value with the range it could be in.

Numbers are decimals, as on a calculator. A truth value's range runs from "is it certain?"
to "is it possible?".
"""

import decimal
import operator
import statistics
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import reduce
from typing import Any, NamedTuple

from shelf.errors import CitationError

_CONTEXT = decimal.Context(prec=40, Emax=308, Emin=-999)
_FLOAT_DIGITS = decimal.Context(prec=15)
_SOUND_DIGITS = decimal.Context(prec=36)
_UNBOUNDED = Decimal("1e300")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "in", "not in")
LOGIC = ("and", "or", "not")


class Quantity(NamedTuple):
    value: Any
    low: Any
    high: Any

    @classmethod
    def exact(cls, value: Any) -> "Quantity":
        return cls(value, value, value)

    @property
    def spread(self) -> Decimal:
        if not isinstance(self.value, Decimal):
            return Decimal(0)
        return settle(max(self.high - self.value, self.value - self.low))


def settle(number: Decimal) -> Decimal:
    """Drop the digits that only rounding put there, so that 1 / 3 * 3 is 1."""
    return number if number == number.to_integral_value() else _FLOAT_DIGITS.plus(number)


def settle_share(number: Decimal) -> Decimal:
    """As `settle`, but 1 - 1e-20 stays below one."""
    settled = settle(number)
    if abs(settled) == 1 and _SOUND_DIGITS.abs(number) < 1:
        return _FLOAT_DIGITS.next_toward(settled, 0)
    return settled


def apply(name: str, arguments: list[Quantity]) -> Quantity:
    if name in COMPARISONS:
        return _compare(name, *arguments)
    kind = bool if name in LOGIC else Decimal
    for argument in arguments:
        if not isinstance(argument.value, kind):
            wanted = "comparisons" if kind is bool else "numbers"
            raise CitationError(f"`{name}` needs {wanted}, and got {str(argument.value)[:40]!r}")
    if not arguments:
        raise CitationError(f"{name}() has no values to work on")
    try:
        with decimal.localcontext(_CONTEXT):
            result = _OPERATIONS[name](*arguments)
    except decimal.Overflow:
        raise CitationError(f"the result of `{name}` is too large to be a number") from None
    except ArithmeticError:
        result = None
    if result is None or (kind is Decimal and not result.value.is_finite()):
        shown = " and ".join(f"{float(argument.value):g}" for argument in arguments)
        raise CitationError(f"`{name}` is not defined for {shown}")
    return result


def _over_corners(function: Callable[..., Any], *arguments: Quantity) -> Quantity:
    """For a function that only rises or only falls in each argument."""
    value = function(*(argument.value for argument in arguments))
    if all(argument.low == argument.high for argument in arguments):
        return Quantity.exact(value)
    corners: list[tuple[Any, ...]] = [()]
    for argument in arguments:
        corners = [(*corner, end) for corner in corners for end in (argument.low, argument.high)]
    try:
        ends = [function(*corner) for corner in corners]
    except ArithmeticError:
        return Quantity(value, -_UNBOUNDED, _UNBOUNDED)
    return Quantity(value, max(min(ends), -_UNBOUNDED), min(max(ends), _UNBOUNDED))


def _monotonic(function: Callable[..., Any]) -> Callable[..., Quantity]:
    return lambda *arguments: _over_corners(function, *arguments)


def _on_positives(function: Callable[[Decimal], Decimal]) -> Callable[[Quantity], Quantity]:
    return lambda x: _over_corners(function, x._replace(low=max(x.low, Decimal(0))))


def _elementwise(function: Callable[..., Any]) -> Callable[..., Quantity]:
    return lambda *arguments: Quantity(*map(function, zip(*arguments, strict=True)))


def _total(terms: tuple[Decimal, ...]) -> Decimal:
    """Terms that cancel, as in 1 / 3 * 3 - 1, come to zero and not to something very small."""
    total = reduce(operator.add, terms)
    is_noise = total.adjusted() < max(map(abs, terms)).adjusted() - _SOUND_DIGITS.prec
    return Decimal(0) if is_noise else total


def _divide(top: Quantity, bottom: Quantity) -> Quantity:
    if bottom.low <= 0 <= bottom.high:
        return Quantity(top.value / bottom.value, -_UNBOUNDED, _UNBOUNDED)
    return _over_corners(operator.truediv, top, bottom)


def _power(base: Quantity, exponent: Quantity) -> Quantity:
    result = _over_corners(operator.pow, base, exponent)
    if not base.low < 0 < base.high:
        return result
    if exponent.low < 0:
        return Quantity(result.value, -_UNBOUNDED, _UNBOUNDED)
    return result._replace(low=min(result.low, Decimal(0)))


def _absolute(x: Quantity) -> Quantity:
    result = _over_corners(abs, x)
    return result._replace(low=Decimal(0)) if x.low < 0 < x.high else result


def _deviation(*sample: Quantity) -> Quantity:
    """A sample's standard deviation moves no further than its values do, by the same measure."""
    if len(sample) < 2:
        raise CitationError("sd() needs at least two values")
    value = statistics.stdev(each.value for each in sample)
    moves: Any = sum(max(x.high - x.value, x.value - x.low) ** 2 for x in sample)
    reach = (moves / (len(sample) - 1)).sqrt()
    return Quantity(value, max(value - reach, Decimal(0)), value + reach)


def _round(number: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return settle(number).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _compare(name: str, left: Quantity, right: Quantity) -> Quantity:
    if name in ("!=", "not in"):
        return _negate(_compare("==" if name == "!=" else "in", left, right))
    if name in (">", ">="):
        return _compare(name.replace(">", "<"), right, left)
    kinds = {type(left.value), type(right.value)}
    if len(kinds) > 1 or (name != "==" and kinds != {str if name == "in" else Decimal}):
        raise CitationError(
            f"cannot compare {str(left.value)[:40]!r} and {str(right.value)[:40]!r}"
        )
    if name == "in":
        return Quantity.exact(left.value in right.value)
    if kinds == {Decimal}:
        left, right = Quantity(*map(settle, left)), Quantity(*map(settle, right))
    if name == "==":
        certain = left.low == left.high == right.low == right.high
        possible = left.low <= right.high and right.low <= left.high
        return Quantity(left.value == right.value, certain, possible)
    below = operator.lt if name == "<" else operator.le
    return Quantity(
        below(left.value, right.value), below(left.high, right.low), below(left.low, right.high)
    )


def _negate(truth: Quantity) -> Quantity:
    return Quantity(not truth.value, not truth.high, not truth.low)


_OPERATIONS: dict[str, Callable[..., Quantity]] = {
    "+": _monotonic(lambda a, b: _total((a, b))),
    "-": _monotonic(lambda a, b: _total((a, -b))),
    "*": _monotonic(operator.mul),
    "/": _divide,
    "**": _power,
    "neg": _monotonic(operator.neg),
    "abs": _absolute,
    "exp": _monotonic(Decimal.exp),
    "sqrt": _on_positives(Decimal.sqrt),
    "log": _on_positives(Decimal.ln),
    "log10": _on_positives(Decimal.log10),
    "log2": _on_positives(lambda x: x.ln() / Decimal(2).ln()),
    "floor": _monotonic(lambda x: settle(x).to_integral_value(ROUND_FLOOR)),
    "ceil": _monotonic(lambda x: settle(x).to_integral_value(ROUND_CEILING)),
    "round": _monotonic(_round),
    "min": _elementwise(min),
    "max": _elementwise(max),
    "sum": _elementwise(_total),
    "mean": _elementwise(lambda terms: _total(terms) / len(terms)),
    "median": _elementwise(statistics.median),
    "sd": _deviation,
    "and": _elementwise(all),
    "or": _elementwise(any),
    "not": _negate,
}
