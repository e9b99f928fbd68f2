"""Paths to values, such as `top[0].probability`, and patterns of them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any


class Wild(Enum):
    ONE = "*"
    ANY_DEPTH = "**"


@dataclass(frozen=True)
class Span:
    """`[2:5]`, or with neither end `[*]`."""

    start: int | None = None
    stop: int | None = None


Step = str | int
KeyPath = tuple[Step, ...]
Pattern = tuple[Step | Wild, ...]

NAME = r"[^\W\d]\w*"
STRING = r""""(?:[^"\\]|\\.)*"|'[^'\\]*'"""
_STEP = (
    r"{dot}(?P<name>{word})|{dot}(?P<stars>\*\*?)|\.?\[\s*(?:(?P<index>-?\d{{1,18}})"
    r"|(?P<string>{string})|(?P<start>-?\d{{1,18}})?\s*:\s*(?P<stop>-?\d{{1,18}})?|\*)\s*\]"
)
_IN_ARITHMETIC = re.compile(_STEP.format(dot=r"\.", word=r"\w+", string=STRING))
# In a path that stands alone, a hyphen cannot be a minus nor a star a product.
_ALONE = re.compile(_STEP.format(dot=r"\.?", word=r"[\w-]+", string=STRING))


def unquote(string: str) -> str:
    return string[1:-1] if string[0] == "'" else json.loads(string)


@cache
def step_text(step: Step) -> str:
    if isinstance(step, str) and re.fullmatch(NAME, step):
        return f".{step}"
    return f"[{json.dumps(step, ensure_ascii=False)}]"


def key_text(path: KeyPath) -> str:
    """The one spelling of a path that the lock, messages and links use."""
    return "".join(map(step_text, path)).removeprefix(".")


def read_step(
    text: str, position: int, *, alone: bool = False
) -> tuple[Step | Span | Wild, int] | None:
    """The step of a path at a position, if there is one, and where it ends."""
    found = (_ALONE if alone else _IN_ARITHMETIC).match(text, position)
    if not found:
        return None
    if found["name"] or found["string"]:
        return found["name"] or unquote(found["string"]), found.end()
    if found["index"]:
        return int(found["index"]), found.end()
    if found["stars"] == "**":
        return Wild.ANY_DEPTH, found.end()
    return Span(*(int(end) if end else None for end in found.group("start", "stop"))), found.end()


def parse_pattern(text: str) -> Pattern:
    steps: list[Step | Wild] = []
    position = 0
    while position < len(text) or not steps:
        step, position = read_step(text, position, alone=True) or (None, position)
        step = Wild.ONE if step == Span() else step
        if step is None or isinstance(step, Span) or (isinstance(step, int) and step < 0):
            raise ValueError(f'{text!r} is not a path such as top[*].probability or counts["a b"]')
        steps.append(step)
    return tuple(steps)


def matches(pattern: Pattern, path: KeyPath, *, beneath: bool = False) -> bool:
    """Whether a pattern names this path or, with `beneath`, a container that holds it."""
    for depth, step in enumerate(pattern):
        if step is Wild.ANY_DEPTH:
            rest = pattern[depth + 1 :]
            starts = range(depth, len(path) + 1)
            return any(matches(rest, path[start:], beneath=beneath) for start in starts)
        if depth == len(path) or (step is not Wild.ONE and step != path[depth]):
            return False
    return beneath or len(pattern) == len(path)


def children(container: dict[str, Any] | list[Any]) -> Iterator[tuple[Step, Any]]:
    return iter(container.items()) if isinstance(container, dict) else enumerate(container)


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(value, dict | list):
        for step, child in children(value):
            yield from leaves(child, (*path, step))
    else:
        yield path, value
