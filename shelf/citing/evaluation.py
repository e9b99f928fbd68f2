"""Binds an expression to the recorded values it names, and works it out."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from shelf.citing.quantities import Quantity, apply, settle
from shelf.citing.spelling import spell, spell_constant, spell_step
from shelf.citing.syntax import (
    AGGREGATES,
    Condition,
    Filter,
    Literal,
    Node,
    Operation,
    Reference,
)
from shelf.errors import CitationError, Verdict
from shelf.store.keys import KeyPath, Span, Step, key_text
from shelf.store.precision import EXACT, Tolerance, as_decimal, is_number
from shelf.store.results import Results, Value

MAX_OPERANDS = 10_000
_MAX_SPLITS = 400
_NUDGE = Decimal("1e-9")


@dataclass(frozen=True)
class Applied:
    name: str
    arguments: tuple["Term", ...]


Term = Literal | Value | Applied
Ranges = Callable[[Value], Quantity]


class Location(NamedTuple):
    path: KeyPath
    chosen_as: str = ""
    """Its key if a filter led here. That names no position, so the rows may change places."""

    @property
    def key(self) -> str:
        return self.chosen_as or key_text(self.path)

    def down(self, step: Step) -> "Location":
        return Location((*self.path, step), self.chosen_as and self.chosen_as + spell_step(step))


class Binder:
    """Replaces each reference in a tree by recorded values, and lists them as `operands`."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.operands: dict[str, Value] = {}

    def bind(self, node: Node) -> Term:
        match node:
            case Reference():
                return self.value(self.one(node))
            case Operation(name="len", arguments=(argument,)):
                return self._len(argument)
            case Operation(name=name, arguments=arguments) if name in AGGREGATES:
                return Applied(
                    name, tuple(term for each in arguments for term in self._spread(each))
                )
            case Operation(name=name, arguments=arguments):
                return Applied(name, tuple(map(self.bind, arguments)))
        return node

    def value(self, location: Location) -> Value:
        value = self.results.value(location.path)
        return self._use(replace(value, key=location.key) if location.chosen_as else value)

    def length(self, location: Location) -> Value:
        """A length is locked like any value, so that a list cannot shrink unnoticed."""
        node = self.results.container(location.path)
        if not isinstance(node, dict | list | str):
            raise CitationError(f"{location.key} is a single value, and has no parts")
        return self._count(location.path, location.key, len(node))

    def one(self, reference: Reference) -> Location:
        return self._locate(reference, several=False)[0]

    def several(self, reference: Reference) -> list[Location]:
        """All that a reference names, with spans, filters and negative indices spelled out."""
        return self._locate(reference, several=True)

    def require(self, reference: Reference) -> None:
        """Fail unless there is something at a path, be it too much to cite whole."""
        if isinstance(reference.steps[-1], Filter):
            self.rows(reference)
        else:
            for location in self.several(reference):
                self.results.node(location.path)

    def rows(self, reference: Reference) -> tuple[Location, list[Step]]:
        """The list that a reference's last step filters, and the steps to the rows it chooses."""
        *above, choice = reference.steps
        assert isinstance(choice, Filter)
        return self._choose(self.one(Reference(tuple(above))), self._settled(choice))

    def _locate(self, reference: Reference, *, several: bool) -> list[Location]:
        if all(type(step) is str or (type(step) is int and step >= 0) for step in reference.steps):
            return [Location(reference.steps)]  # type: ignore[arg-type]
        found, steps = [Location(())], list(reference.steps)
        while steps:
            step = steps.pop(0)
            among: int | Span | None = None
            if isinstance(step, Filter):
                step = self._settled(step)
                # A row is a record, so an index or a span after a filter counts the rows chosen.
                if steps and isinstance(steps[0], int | Span):
                    among = steps.pop(0)  # type: ignore[assignment]
            if not several and Span in (type(step), type(among)):
                raise CitationError("[*] gives several values; put it in sum, mean, min or max")
            above, found = found, []
            for location in above:
                if isinstance(step, Filter):
                    found += self._filtered(location, step, among, len(found), several=several)
                else:
                    found += self._within(location, step, len(found))
        return found

    def _within(self, location: Location, step: Step | Span, so_far: int) -> list[Location]:
        if isinstance(step, int) and step < 0:
            self.results.node((*location.path, step))
            step += int(self.length(location).value)
        if not isinstance(step, Span):
            return [location.down(step)]
        node = self.results.container(location.path)
        if not isinstance(node, dict | list):
            raise CitationError(f"{location.key} is a single value, and has no parts")
        positions = self._positions(location, len(node), step, so_far)
        if isinstance(node, list):
            return list(map(location.down, positions))
        names = list(islice(node, positions.start, positions.stop))
        if step != Span():
            # Which keys a slice of a record takes depends on their order, so that is locked too.
            key = f"keys({location.key}{spell_step(step)})"
            self._use(Value(location.path, key, ", ".join(names), EXACT))
        return list(map(location.down, names))

    def _positions(self, location: Location, size: int, span: Span, so_far: int) -> range:
        if span.stop is not None and span.stop > size:
            raise CitationError(f"{location.key} has only {size} entries, not {span.stop}")
        positions = range(size)[span.start : span.stop]
        self.refuse_past_limit(so_far + len(positions))
        if span.stop is None or span.stop < 0 or (span.start or 0) < 0:
            self._count(location.path, location.key, size)
        return positions

    def _filtered(
        self,
        location: Location,
        choice: Filter,
        among: int | Span | None,
        so_far: int,
        *,
        several: bool,
    ) -> list[Location]:
        chosen, steps = self._choose(location, choice)
        if among is None and not several:
            if len(steps) > 1:
                raise CitationError(
                    f"{chosen.key} chooses {len(steps):,} rows where one is needed; add a "
                    "condition, take one as with [-1], or put it in mean, median, min or max"
                )
            return [Location((*chosen.path, steps[0]), chosen.key)]
        if isinstance(among, int):
            if not -len(steps) <= among < len(steps):
                raise CitationError(f"{chosen.key} chooses {len(steps):,} rows, numbered from [0]")
            among = Span(among, among + 1 or None)
        positions = self._positions(chosen, len(steps), among or Span(), so_far)
        return [Location((*chosen.path, steps[n]), f"{chosen.key}[{n}]") for n in positions]

    def _choose(self, location: Location, choice: Filter) -> tuple[Location, list[Step]]:
        chosen = Location(location.path, location.key + spell_step(choice))
        wanted = tuple(
            (each.field, each.wanted.value if isinstance(each.wanted, Literal) else None)
            for each in choice.conditions
        )
        rows = self.results.rows(location.path)
        if steps := rows.having(wanted):
            return chosen, steps
        raise CitationError(f"{chosen.key} chooses no row; {rows.why_none(wanted)}")

    def _settled(self, choice: Filter) -> Filter:
        """With each wanted value as a constant. A recorded one becomes an operand."""
        return Filter(tuple(map(self._settled_condition, choice.conditions)))

    def _settled_condition(self, condition: Condition) -> Condition:
        match condition.wanted:
            case None | Literal():
                return condition
            case Reference(steps=(word,)) if str(word) not in self.results:
                raise CitationError(f'put the text in quotes: {key_text(condition.field)}="{word}"')
        term = self.bind(condition.wanted)
        value = evaluate(term).value
        if isinstance(term, Applied) and term.name not in ("neg", "min", "max"):
            value = settle(value) if isinstance(value, Decimal) else value
        return Condition(condition.field, Literal(value, spell_constant(value)))

    def _len(self, argument: Node) -> Value:
        if not isinstance(argument, Reference) or Span in map(type, argument.steps):
            raise CitationError("len() takes one whole recorded list or string, or chosen rows")
        if not isinstance(argument.steps[-1], Filter):
            return self.length(self.one(argument))
        chosen, steps = self.rows(argument)
        return self._count(chosen.path, chosen.key, len(steps))

    def _spread(self, node: Node) -> list[Term]:
        if not isinstance(node, Reference):
            return [self.bind(node)]
        found: list[Location] = []
        for location in self.several(node):
            whole_list = isinstance(self.results.node(location.path), list)
            found += self._within(location, Span(), len(found)) if whole_list else [location]
        if Filter in map(type, node.steps):
            found = self._ranked(found, node)
        return list(map(self.value, found))

    def _ranked(self, found: list[Location], reference: Reference) -> list[Location]:
        """No aggregate depends on the order of its values, so chosen ones are locked by size."""
        steps = (self._settled(s) if isinstance(s, Filter) else s for s in reference.steps)
        whole = spell(Reference(tuple(steps)))
        values = [self.results.value(location.path).value for location in found]
        order = sorted(range(len(found)), key=lambda n: values[n] if is_number(values[n]) else 0)
        ranks = {n: rank for rank, n in enumerate(order)}
        return [Location(each.path, f"sorted({whole})[{ranks[n]}]") for n, each in enumerate(found)]

    def _count(self, path: KeyPath, key: str, count: int) -> Value:
        return self._use(Value(path, f"len({key})", count, EXACT))

    def _use(self, value: Value) -> Value:
        value = self.operands.setdefault(value.key, value)
        self.refuse_past_limit(len(self.operands))
        return value

    def refuse_past_limit(self, count: int) -> None:
        if count > MAX_OPERANDS:
            cause = f"more than the limit of {MAX_OPERANDS:,} operands; let the lab add them up"
            raise CitationError(cause, Verdict.BAD_INPUT)


def quantity_of(value: Value, tolerance: Tolerance | None) -> Quantity:
    if not is_number(value.value):
        return Quantity.exact(value.value)
    number = as_decimal(value.value)  # type: ignore[arg-type]
    reach = (tolerance or EXACT).around(value.value)  # type: ignore[arg-type]
    return Quantity(number, number - reach, number + reach) if reach else Quantity.exact(number)


def as_recorded(value: Value) -> Quantity:
    return quantity_of(value, value.tolerance)


def evaluate(term: Term, ranges: Ranges = as_recorded) -> Quantity:
    match term:
        case Applied(name=name, arguments=arguments):
            return apply(name, [evaluate(argument, ranges) for argument in arguments])
        case Literal(value=value):
            return Quantity.exact(value)
    return ranges(term)


def leaves_of(term: Term) -> Iterator[Literal | Value]:
    if isinstance(term, Applied):
        for argument in term.arguments:
            yield from leaves_of(argument)
    else:
        yield term


def leeway(term: Term, operand: Value, allowed: Decimal) -> Decimal | None:
    """About how far one operand may move before the result moves by `allowed`, if it ever does."""
    nudge = Tolerance(abs(as_decimal(operand.value)) * _NUDGE or _NUDGE)  # type: ignore[arg-type]
    moved = evaluate(term, lambda leaf: quantity_of(leaf, nudge if leaf is operand else EXACT))
    return allowed * nudge.amount / moved.spread if moved.spread else None


def holds_throughout(claim: Term, ranges: Ranges) -> bool:
    """Whether a claim is true wherever its operands may lie.

    Ranges overstate the doubt when an operand appears twice, as in `a / (a + b)`.
    Halving such an operand's range shrinks that excess until the answer is plain.
    """
    used = [leaf for leaf in leaves_of(claim) if isinstance(leaf, Value)]
    whole = {leaf.key: ranges(leaf) for leaf in used}
    repeats = Counter(leaf.key for leaf in used)
    splittable = [key for key, count in repeats.items() if count > 1 and whole[key].spread]
    boxes = [whole]
    for _ in range(_MAX_SPLITS):
        box = boxes.pop()
        try:
            truth = evaluate(claim, lambda leaf: box[leaf.key])  # noqa: B023
        except CitationError:
            return False
        if not truth.low:
            if not truth.value or not splittable:
                return False
            key = max(splittable, key=lambda each: box[each].spread / whole[each].spread)
            _, low, high = box[key]
            middle: Decimal = (low + high) / 2
            halves = [(low, middle), (middle, high)]
            boxes += [box | {key: Quantity((a + b) / 2, a, b)} for a, b in halves]
        if not boxes:
            return True
    return False
