"""The expression language of citations, claims and worked examples. Nothing here runs code."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, NoReturn

from shelf.errors import CitationError, Verdict
from shelf.store.keys import NAME, STRING, KeyPath, Span, Step, Wild, read_step, unquote

MAX_LENGTH = 1000
MAX_NESTING = 32
MAX_TERMS = 128
FUNCTIONS = ("abs", "sqrt", "exp", "log", "log2", "log10", "floor", "ceil", "round")
AGGREGATES = ("min", "max", "sum", "mean", "median", "sd", "len")


class Level(IntEnum):
    """How tightly an expression holds together."""

    OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(9)


@dataclass(frozen=True)
class Literal:
    value: Decimal | str | bool
    text: str


@dataclass(frozen=True)
class Condition:
    """A row's field equals what is wanted or, if nothing is, has any value."""

    field: KeyPath
    wanted: "Node | None"


@dataclass(frozen=True)
class Filter:
    """`[method="lora", seed=0]` or `[eval_loss]`."""

    conditions: tuple[Condition, ...]


Steps = tuple[Step | Span | Filter, ...]


@dataclass(frozen=True)
class Reference:
    steps: Steps

    def then(self, *steps: Step | Span | Filter) -> "Reference":
        """A longer path. Two filters in a row are one with the conditions of both."""
        joined = list(self.steps)
        for step in steps:
            if isinstance(step, Filter) and isinstance(joined[-1], Filter):
                joined[-1] = Filter(joined[-1].conditions + step.conditions)
            else:
                joined.append(step)
        return Reference(tuple(joined))


@dataclass(frozen=True)
class Operation:
    """An operator or a function, with its arguments. Unary minus is named `neg`."""

    name: str
    arguments: tuple["Node", ...]


Node = Literal | Reference | Operation


class Head(NamedTuple):
    """The word that a path starts with, where it stands in a text."""

    start: int
    name: str
    has_steps: bool
    needs: Level
    """Anything looser needs brackets to stand in its place."""


_CONSTANTS = {"true": True, "false": False, "True": True, "False": False}
RESERVED = (*_CONSTANTS, "pi", "and", "or", "not", "in")
PI = Literal(Decimal("3.14159265358979323846264338327950288"), "pi")
_SPACE = re.compile(r"\s*")
_NUMBER = re.compile(r"(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?(?![\w.])")
_STRING = re.compile(STRING)
_NAME = re.compile(NAME)
# Most citations are one path and a format, and need no descent through the operators.
_LONE_PATH = re.compile(rf"({NAME})(?:\.\w+|\[\d+\])+(?::|$)")
_OR, _AND, _NOT = (re.compile(rf"{word}\b") for word in ("or", "and", "not"))
_COMPARISON = re.compile(r"<=|>=|==|!=|<|>|in\b|not in\b")
_SUM, _PRODUCT, _SIGN = re.compile(r"\+|-(?!>)"), re.compile(r"\*(?!\*)|/"), re.compile(r"[-+]")
_POWER, _OPEN, _CLOSE, _COMMA = (re.compile(re.escape(mark)) for mark in ("**", "(", ")", ","))
_EQUALS, _ALSO, _END_OF_FILTER = map(re.compile, ("==?", r",|and\b", r"\]"))
_BARE_KEY = re.compile(rf"\[\s*({NAME})\s*\]")
_NEEDED_AFTER = {
    _AND: Level.AND,
    _NOT: Level.NOT,
    _COMPARISON: Level.SUM,
    _SUM: Level.PRODUCT,
    **dict.fromkeys([_PRODUCT, _SIGN, _POWER, _EQUALS], Level.SIGN),
}
_NEEDED_BEFORE = {
    _AND: Level.AND,
    _COMPARISON: Level.SUM,
    _SUM: Level.SUM,
    _PRODUCT: Level.PRODUCT,
    _POWER: Level.ATOM,
}


def parse(text: str, bound: dict[str, Node] | None = None) -> Node:
    node, rest = parse_start(text, bound)
    if rest:
        raise _unreadable(text, f"cannot read {rest[:20]!r}")
    return node


def parse_formatted(text: str, bound: dict[str, Node] | None = None) -> tuple[Node, str, str]:
    """`a.x / a.y:.1f` as its tree, the text of its expression, and its format."""
    node, rest = parse_start(text, bound)
    if rest and not rest.startswith(":"):
        raise _unreadable(text, f"cannot read {rest[:20]!r}")
    return node, text[: len(text) - len(rest)].strip(), rest[1:].strip()


def parse_start(text: str, bound: dict[str, Node] | None = None) -> tuple[Node, str]:
    """The expression that a text starts with, and what follows. `bound` names stand for trees."""
    return _parse_start(text, bound) if bound else _parse_unbound(text)


@lru_cache(maxsize=4096)
def _parse_unbound(text: str) -> tuple[Node, str]:
    return _parse_start(text, {})


def _parse_start(text: str, bound: dict[str, Node]) -> tuple[Node, str]:
    parser = _Parser(text, bound)
    node = parser.atom() if _LONE_PATH.match(text) else parser.disjunction()
    return node, text[parser.position :].lstrip()


@lru_cache(maxsize=4096)
def heads_in(text: str) -> Sequence[Head]:
    """Those of the expression that a text starts with, in order; none if it cannot be read."""
    if lone := _LONE_PATH.match(text):
        return [Head(0, lone[1], has_steps=True, needs=Level.OR)]
    try:
        parser = _Parser(text, {}, finds_heads=True)
        parser.disjunction()
    except CitationError:
        return []
    return sorted(parser.heads)


def _unreadable(text: str, cause: str) -> CitationError:
    shown = text if len(text) <= 70 else text[:70] + "…"
    return CitationError(f"in the expression `{shown}`: {cause}", Verdict.BAD_INPUT)


class _Parser:
    """Recursive descent, one method for each of Python's levels of precedence."""

    def __init__(self, text: str, bound: dict[str, Node], *, finds_heads: bool = False) -> None:
        self.text, self.bound, self.finds_heads = text, bound, finds_heads
        self.position = self.depth = self.terms = 0
        self.last_taken = _OPEN
        self.heads: list[Head] = []
        if len(text) > MAX_LENGTH:
            self.fail(f"longer than the limit of {MAX_LENGTH:,} characters")

    def fail(self, cause: str) -> NoReturn:
        raise _unreadable(self.text, cause)

    def take(self, token: re.Pattern[str]) -> str | None:
        if (ahead := self.text[self.position : self.position + 1]) in ("", ":"):
            return None  # Most tries come at the end, once for each level of precedence.
        if ahead.isspace():
            self.position = _SPACE.match(self.text, self.position).end()  # type: ignore[union-attr]
        if found := token.match(self.text, self.position):
            self.position, self.last_taken = found.end(), token
            return found[0]
        return None

    def nested(self, level: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"nested deeper than the limit of {MAX_NESTING} levels")
        node = level()
        self.depth -= 1
        return node

    def chain(self, operator: re.Pattern[str], level: Callable[[], Node]) -> Node:
        node = level()
        while name := self.take(operator):
            node = Operation(name, (node, level()))
        return node

    def disjunction(self) -> Node:
        return self.chain(_OR, lambda: self.chain(_AND, self.comparison))

    def comparison(self) -> Node:
        if self.take(_NOT):
            return Operation("not", (self.nested(self.comparison),))
        left, whole = self.sum(), None
        while name := self.take(_COMPARISON):
            right = self.sum()
            link = Operation(name, (left, right))
            left, whole = right, Operation("and", (whole, link)) if whole else link
        return whole or left

    def sum(self) -> Node:
        return self.chain(_SUM, lambda: self.chain(_PRODUCT, self.signed))

    def signed(self) -> Node:
        if sign := self.take(_SIGN):
            operand = self.nested(self.signed)
            return Operation("neg", (operand,)) if sign == "-" else operand
        base = self.atom()
        return Operation("**", (base, self.nested(self.signed))) if self.take(_POWER) else base

    def atom(self) -> Node:
        self.terms += 1
        if self.terms > MAX_TERMS:
            self.fail(f"more than the limit of {MAX_TERMS} terms; use sum(…[*])")
        before = self.last_taken
        if name := self.take(_NAME):
            start = self.position - len(name)
            if self.take(_OPEN):
                return self.call(name)
            steps = self.steps()
            if self.finds_heads:
                self.heads.append(Head(start, name, bool(steps), self.needed(before)))
            if name in self.bound:
                return self.extend(self.bound[name], steps)
            if not steps and name in _CONSTANTS:
                return Literal(_CONSTANTS[name], name)
            return PI if (name, steps) == ("pi", ()) else Reference((name,)).then(*steps)
        if number := self.take(_NUMBER):
            return Literal(Decimal(number), number)
        if string := self.take(_STRING):
            return Literal(self.unquote(string), string)
        if self.take(_OPEN):
            inner = self.nested(self.disjunction)
            return inner if self.take(_CLOSE) else self.fail("a bracket is not closed")
        if (steps := self.steps()) and isinstance(steps[0], str):
            return Reference(steps[:1]).then(*steps[1:])
        rest = self.text[self.position :]
        return self.fail(f"expected a value at {rest[:20]!r}" if rest else "it ends too early")

    def needed(self, before: re.Pattern[str]) -> Level:
        after = self.text[self.position :].lstrip()
        levels = [level for token, level in _NEEDED_BEFORE.items() if token.match(after)]
        return max([_NEEDED_AFTER.get(before, Level.OR), *levels])

    def extend(self, node: Node, steps: Steps) -> Node:
        if isinstance(node, Reference):
            return node.then(*steps)
        return self.fail("a single value has no parts") if steps else node

    def call(self, name: str) -> Node:
        if name not in FUNCTIONS + AGGREGATES:
            self.fail(f"no function {name}; there are: {' '.join(FUNCTIONS + AGGREGATES)}")
        arguments = [self.nested(self.disjunction)]
        while self.take(_COMMA):
            arguments.append(self.nested(self.disjunction))
        if not self.take(_CLOSE):
            self.fail(f"the bracket after {name} is not closed")
        if name in (*FUNCTIONS, "len") and len(arguments) > (2 if name == "round" else 1):
            self.fail(f"too many arguments for {name}")
        return Operation(name, tuple(arguments))

    def steps(self) -> Steps:
        steps: list[Step | Span | Filter] = []
        while self.text.startswith((".", "["), self.position):
            if (step := self.plain_step()) is None:
                if self.text[self.position] == ".":
                    break
                step = self.bound_key() if self.bound else None
            steps.append(self.filter() if step is None else step)
        return tuple(steps)

    def plain_step(self) -> Step | Span | None:
        try:
            step, end = read_step(self.text, self.position) or (None, self.position)
        except ValueError:
            self.fail(f"the key at {self.text[self.position :][:20]} is not a JSON string")
        if isinstance(step, Wild):
            self.fail("** is for patterns of precision; write [*] for each level")
        self.position = end
        return step

    def bound_key(self) -> Step | None:
        """`[key]` in a table's column."""
        found = _BARE_KEY.match(self.text, self.position)
        key = self.bound.get(found[1]) if found else None
        if not found or not isinstance(key, Literal):
            return None
        if not isinstance(key.value, str) and key.value != int(key.value):
            return None
        self.position = found.end()
        return key.value if isinstance(key.value, str) else int(key.value)

    def filter(self) -> Filter:
        self.position += 1
        conditions = [self.condition()]
        while self.take(_ALSO):
            conditions.append(self.condition())
        if not self.take(_END_OF_FILTER):
            self.fail_in_filter()
        return Filter(tuple(conditions))

    def condition(self) -> Condition:
        field: list[Step] = []
        if name := self.take(_NAME):
            field.append(name)
        elif string := self.take(_STRING):
            field.append(self.unquote(string))
        while isinstance(step := self.plain_step(), str | int):
            field.append(step)
        if not field or step is not None:
            self.fail_in_filter()
        return Condition(tuple(field), self.nested(self.signed) if self.take(_EQUALS) else None)

    def fail_in_filter(self) -> NoReturn:
        self.fail(
            f"cannot read {self.text[self.position :][:20]!r}; square brackets hold an index, "
            'a "key" in quotes, or a choice of rows such as [method="lora", seed=0]'
        )

    def unquote(self, string: str) -> str:
        try:
            return unquote(string)
        except ValueError:
            self.fail(f"{string} is not a JSON string")
