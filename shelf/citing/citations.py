"""What `{glue:text}`, `{claim}` and `{given}` mean."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal

from shelf.citing.evaluation import Binder, Term, evaluate, leeway
from shelf.citing.formats import Printed, print_value
from shelf.citing.quantities import settle, settle_share
from shelf.citing.syntax import Node, parse, parse_formatted
from shelf.errors import CitationError, Verdict
from shelf.store.precision import EXACT, Scalar, Tolerance
from shelf.store.results import Results, Value

CHOSEN = "chosen"
_MAX_WEIGHED = 50
_CODE_OR_DIVIDER = re.compile(r"(`+).*?\1|::", re.DOTALL)


@dataclass(frozen=True)
class Citation:
    expression: str
    value: Scalar
    spread: Decimal
    """How far the value could move with its operands inside their recorded precision."""
    printed: Printed
    operands: tuple[Value, ...]
    term: Term

    @property
    def direct(self) -> Value | None:
        """The recorded value itself, unless this is arithmetic."""
        return self.term if isinstance(self.term, Value) else None

    def implied_tolerances(self) -> dict[str, Tolerance]:
        """For operands with no recorded precision: what keeps the last digit within half a unit."""
        bare = [value for value in self.operands if value.tolerance is None]
        half_unit = self.printed.last_digit / 2
        if self.direct or len(bare) > _MAX_WEIGHED:
            return {value.key: Tolerance(half_unit) if self.direct else EXACT for value in bare}
        room = {value.key: leeway(self.term, value, half_unit / len(bare)) for value in bare}
        # Rounded down to half a decimal digit, so that it stays put as the values move a little.
        return {
            key: Tolerance(Decimal(5).scaleb(settle(each * 2).adjusted() - 1))
            for key, each in room.items()
            if each
        }

    @property
    def has_too_many_digits(self) -> bool:
        return self.printed.significant > 2 and self.printed.last_digit * 10 < self.spread


@dataclass(frozen=True)
class Claim:
    words: str
    condition: str
    term: Term
    operands: tuple[Value, ...]


def cite(results: Results, text: str, bound: dict[str, Node] | None = None) -> Citation:
    node, expression, spec = parse_formatted(text, bound)
    binder = Binder(results)
    term = binder.bind(node)
    if not binder.operands and not bound:
        raise CitationError(f"`{expression}` names no recorded value; cite one, or use {{given}}")
    return citation_of(term, expression, spec, tuple(binder.operands.values()))


def citation_of(term: Term, expression: str, spec: str, operands: tuple[Value, ...]) -> Citation:
    quantity = evaluate(term)
    direct = term if isinstance(term, Value) else None
    value = direct.value if direct else quantity.value
    if isinstance(value, Decimal):
        value = settle_share(value) if spec.endswith("%") else settle(value)
        value = (
            int(value)
            if value == value.to_integral_value() and not quantity.spread
            else float(value)
        )
    printed = print_value(value, spec, quantity.spread)
    if direct:
        operands = (direct, *(other for other in operands if other is not direct))
    return Citation(
        direct.key if direct else expression, value, quantity.spread, printed, operands, term
    )


def split_at_divider(text: str) -> tuple[str, str | None]:
    """The two sides of the first `::` that is not inside a nested role."""
    for found in _CODE_OR_DIVIDER.finditer(text):
        if found[0] == "::":
            return text[: found.start()].strip(), text[found.end() :].strip()
    return text.strip(), None


def read_claim(results: Results, text: str) -> Claim:
    words, condition = split_at_divider(text)
    if not words or not condition:
        raise CitationError(
            "a claim is {claim}`words :: condition`, in double backticks if it holds a role",
            Verdict.BAD_INPUT,
        )
    binder = Binder(results)
    term = binder.bind(parse(condition))
    if not binder.operands:
        raise CitationError(f"`{condition}` names no recorded value, so it checks nothing")
    if not isinstance(evaluate(term).value, bool):
        raise CitationError(f"`{condition}` is neither true nor false; compare it with something")
    return Claim(words, condition, term, tuple(binder.operands.values()))


def show(value: object, limit: int = 70) -> str:
    """A value in a message."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else text[:limit] + "…"
