"""Sets a value as a book would, in prose and in TeX."""

import decimal
import json
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from shelf.errors import CitationError
from shelf.store.precision import Scalar, as_decimal

_SPEC = re.compile(
    r"(?:.?[<>=^])?(?P<sign>[-+ ])?z?(?P<alternate>#)?(?P<width>\d{1,2})?(?P<group>[,_])?"
    r"(?:\.(?P<digits>\d{1,2}))?(?P<kind>[dfFeEgG%bxXo])?"
)
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_VISIBLE = str.maketrans({"\n": "↵", "\t": "⇥", "\r": "␍"})
_POSITIONAL_EXPONENTS = range(-4, 15)


@dataclass(frozen=True)
class Printed:
    text: str
    tex: str
    number: Decimal | None = None
    """The value as a reader would type it into a calculator."""
    last_digit: Decimal = Decimal(0)
    """What one unit of the last digit is worth."""
    significant: int = 0
    is_bound: bool = False
    """Whether it reads as < 0.001 or > 99% does. Its `number` is then the 0 or 1 it is near."""


def print_value(value: Scalar | Decimal, spec: str, spread: Decimal = Decimal(0)) -> Printed:
    """Halves round away from zero, by the number as it is written, as a student rounds them."""
    if isinstance(value, str | bool):
        return _print_text(value, spec)
    parts = _SPEC.fullmatch(spec)
    if not parts:
        raise CitationError(f"`{spec[:30]}` is not a format for a number; try .2f, .1%, ,d or .3g")
    kind = (parts["kind"] or "").lower()
    digits = int(parts["digits"]) if parts["digits"] else None
    exact = value if isinstance(value, Decimal) else as_decimal(value)
    if exact.adjusted() > 308:
        raise CitationError("the value is too large to print")
    if kind in ("d", "b", "x", "o"):
        if exact != exact.to_integral_value() or digits is not None:
            raise CitationError(f"the format `{spec}` does not fit {value}; use .0f to round it")
        if kind != "d":
            text = format(int(exact), spec).strip()
            return Printed(text, _tex_text(text), exact, Decimal(1), len(str(abs(int(exact)))))
        return _set(exact.to_integral_value(), parts, last_digit=0)
    if kind in ("f", "%"):
        return _to_places(exact, parts, 6 if digits is None else digits, percent=kind == "%")
    if not kind and digits is None:
        if isinstance(value, int):
            return _set(exact, parts, last_digit=0)
        digits = _digits_to_precision(exact, spread)
        if exact.adjusted() >= digits and spread < 10:
            digits = min(exact.adjusted() + 1, 15)
    count = max((6 if digits is None else digits) + (kind == "e"), 1)
    rounded = Decimal(_rounded(exact, f".{count - 1}e"))
    exponent = rounded.adjusted() if rounded else 0
    last_digit = exponent - count + 1
    if kind != "e" and not parts["alternate"]:
        rounded = rounded.normalize(decimal.Context(prec=100))
    if kind != "e" and exponent in _POSITIONAL_EXPONENTS:
        return _set(rounded, parts, last_digit=last_digit)
    return _set(rounded, parts, last_digit=last_digit, exponent=exponent)


def _to_places(exact: Decimal, parts: re.Match[str], places: int, *, percent: bool) -> Printed:
    """Rounding never turns something into nothing, nor nearly all into all."""
    rounded = Decimal(_rounded(exact, f".{places}{'%' if percent else 'f'}").rstrip("%"))
    printed = _set(rounded, parts, last_digit=-places, percent=percent)
    unit = Decimal(1).scaleb(-places)
    if exact and not rounded:
        limit, is_below = unit, exact > 0
    elif percent and exact.copy_abs() < 1 and rounded.copy_abs() == 100:
        limit, is_below = decimal.Context(prec=200).subtract(100, unit), exact < 0
    else:
        return printed
    bound = _set(limit.copy_sign(exact), parts, last_digit=-places, percent=percent)
    relation = "<" if is_below else ">"
    return replace(
        bound,
        text=f"{relation}\u00a0{bound.text}",
        tex=f"{relation} {bound.tex}",
        number=printed.number,
        is_bound=True,
    )


def _rounded(number: Decimal, spec: str) -> str:
    with decimal.localcontext(rounding=decimal.ROUND_HALF_UP):
        # A decimal zero would bring an exponent of its own.
        return format(number or 0.0, spec)


def _digits_to_precision(number: Decimal, spread: Decimal) -> int:
    written = len(number.normalize().as_tuple().digits)
    if not spread:
        return written
    return min(written, max(2, number.adjusted() - spread.adjusted() + 1))


def _set(
    rounded: Decimal,
    parts: re.Match[str],
    *,
    last_digit: int,
    percent: bool = False,
    exponent: int | None = None,
) -> Printed:
    size = rounded.copy_abs()
    if exponent and size:
        _, figures, _ = size.as_tuple()
        size = Decimal((0, figures, 1 - len(figures)))
    padding = parts["width"] if (parts["width"] or "").startswith("0") else ""
    body = format(size, f"{padding}{',' if parts['group'] else ''}f")
    text, tex = body, body.replace(",", "{,}")
    if parts["group"] == "_":
        text, tex = body.replace(",", "\u202f"), body.replace(",", r"\,")
    if exponent and size:
        text += f"\u00a0×\u00a010{str(exponent).translate(_SUPERSCRIPT)}"
        tex += rf" \times 10^{{{exponent}}}"
    if rounded < 0:
        text, tex = f"−{text}", f"-{tex}"
    elif parts["sign"] == "+":
        text, tex = f"+{text}", f"+{tex}"
    shift = -2 if percent else 0
    sign, figures, scale = rounded.as_tuple()
    return Printed(
        text=text + "%" * percent,
        tex=tex + r"\%" * percent,
        number=Decimal((sign, figures, int(scale) + shift)),
        last_digit=Decimal(1).scaleb(last_digit + shift),
        significant=len(figures) if rounded else 0,
    )


def _print_text(value: str | bool, spec: str) -> Printed:
    if isinstance(value, bool):
        if spec:
            raise CitationError(f"the format `{spec[:30]}` does not fit {json.dumps(value)}")
        value = json.dumps(value)
    elif spec == "q":
        marked = re.sub(r"\A +| +\Z| {2,}", lambda run: "␣" * len(run[0]), value)
        value = f"“{marked.translate(_VISIBLE)}”"
    elif spec == "w":
        value = value.replace("_", " ")
    elif cut := re.fullmatch(r"(?:\.(\d{1,5}))?s?", spec):
        value = value[: int(cut[1])] if cut[1] else value
    else:
        raise CitationError(f"the format `{spec[:30]}` does not fit the string {value[:40]!r}")
    return Printed(value, _tex_text(value))


def _tex_text(text: str) -> str:
    """Text that no character of its own can turn into TeX."""
    pieces = re.split(r"([\\{}$&#^_%~`<>])", " ".join(text.splitlines()))
    return "".join(
        rf"\unicode{{x{ord(piece):X}}}" if index % 2 else rf"\text{{{piece}}}"
        for index, piece in enumerate(pieces)
        if piece
    )
