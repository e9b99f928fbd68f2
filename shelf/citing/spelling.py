"""A tree as text again, in one spelling whatever spaces, quotes and brackets its author used."""

import json
from decimal import Decimal

from shelf.citing.syntax import PI, Condition, Filter, Level, Literal, Node, Operation, Reference
from shelf.store.keys import Span, Step, key_text, step_text

_LEVELS = {
    "or": Level.OR,
    "and": Level.AND,
    "not": Level.NOT,
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!=", "in", "not in"], Level.COMPARISON),
    **dict.fromkeys("+-", Level.SUM),
    **dict.fromkeys("*/", Level.PRODUCT),
    "neg": Level.SIGN,
    "**": Level.POWER,
}


def level_of(node: Node) -> Level:
    return _LEVELS.get(node.name, Level.ATOM) if isinstance(node, Operation) else Level.ATOM


def spell(node: Node, at_least: int = Level.OR) -> str:
    if isinstance(node, Literal):
        return "pi" if node == PI else spell_constant(node.value)
    if isinstance(node, Reference):
        return "".join(map(spell_step, node.steps)).removeprefix(".")
    level, first, last = level_of(node), node.arguments[0], node.arguments[-1]
    match level:
        case Level.ATOM:
            text = f"{node.name}({', '.join(map(spell, node.arguments))})"
        case Level.NOT:
            text = f"not {spell(first, level)}"
        case Level.SIGN:
            text = f"-{spell(first, level)}"
        case Level.POWER:
            text = f"{spell(first, Level.ATOM)} ** {spell(last, Level.SIGN)}"
        case Level.COMPARISON:
            text = f"{spell(first, Level.SUM)} {node.name} {spell(last, Level.SUM)}"
        case Level.OR | Level.AND:
            text = f"{spell(first, level)} {node.name} {spell(last, level)}"
        case _:
            text = f"{spell(first, level)} {node.name} {spell(last, level + 1)}"
    return text if level >= at_least else f"({text})"


def spell_constant(value: Decimal | str | bool) -> str:
    if not isinstance(value, Decimal):
        return json.dumps(value, ensure_ascii=False)
    digits = f"{value:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def spell_step(step: Step | Span | Filter) -> str:
    if isinstance(step, Filter):
        # No spaces, since this becomes part of a key in the lock.
        return f"[{','.join(sorted(map(_spell_condition, step.conditions)))}]"
    if isinstance(step, Span):
        ends = ("" if end is None else str(end) for end in (step.start, step.stop))
        return "[*]" if step == Span() else f"[{':'.join(ends)}]"
    return step_text(step)


def _spell_condition(condition: Condition) -> str:
    field = key_text(condition.field)
    return field if condition.wanted is None else f"{field}={spell(condition.wanted, Level.SIGN)}"
