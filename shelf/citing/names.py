"""A page's `names`: short words for long paths, expressions and conditions.

A name is replaced by its text before anything else reads an expression. So the limits, the lock
and all that a reader sees are those of a page that had written it out.
"""

import re
from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from shelf.citing.citations import split_at_divider
from shelf.citing.evaluation import Binder, evaluate
from shelf.citing.spelling import level_of, spell
from shelf.citing.syntax import (
    MAX_LENGTH,
    RESERVED,
    Head,
    Level,
    Node,
    Reference,
    heads_in,
    parse,
    parse_start,
)
from shelf.errors import CitationError, Verdict
from shelf.store.keys import NAME
from shelf.store.results import Results, UnexecutedError

MAX_NAMES = 1000
ROW_WORDS = ("row", "key", "index")
"""What a table's columns call their row."""


class _Meaning(NamedTuple):
    text: str
    node: Node


class Names:
    def __init__(
        self, definitions: Mapping[str, str] | None = None, results: Results | None = None
    ) -> None:
        self.definitions = dict(definitions or {})
        self.faults: dict[str, CitationError] = {}
        """What is wrong with each name that cannot be used."""
        self._meanings: dict[str, _Meaning] = {}
        self._expanded: dict[str, str] = {}
        for name in self._in_order_of_need():
            try:
                _require_free(name, results)
                self._meanings[name] = meaning = self._define(self.definitions[name])
                if results:
                    _require_sound(meaning, results)
            except CitationError as error:
                self.faults[name] = error

    def expand(self, text: str, hidden: Collection[str] = ()) -> str:
        """A text that starts with an expression, with the names in that expression written out.

        `hidden` words mean something else here, as the earlier steps of a worked example do.
        """
        if not self.definitions:
            return text
        if hidden:
            return self._expand(text, hidden)
        if text not in self._expanded:
            self._expanded[text] = self._expand(text, ())
        return self._expanded[text]

    def expand_claim(self, text: str) -> str:
        words, condition = split_at_divider(text)
        expanded = self.expand(condition) if condition else condition
        return text if expanded == condition else f"{words} :: {expanded}"

    def canonical(self, text: str, hidden: Collection[str] = ()) -> str:
        """A citation or a condition in one spelling, with names written out and any format kept.

        What cannot be read, and is therefore reported elsewhere, comes back as it is.
        """
        try:
            node, rest = parse_start(self.expand(text, hidden))
        except CitationError:
            return text
        return spell(node) + (f":{rest[1:].strip()}" if rest[:1] == ":" else rest and f" {rest}")

    def _expand(self, text: str, hidden: Collection[str]) -> str:
        for head in reversed(heads_in(text)):
            if head.name in self.definitions and head.name not in hidden:
                text = _replace(text, head, self._in_place_of(head, hidden))
        return text

    def _in_place_of(self, head: Head, hidden: Collection[str]) -> str:
        if head.name not in self._meanings:
            cause = f"the name {head.name} cannot be used; mend it in the front matter"
            raise CitationError(cause, Verdict.BAD_INPUT)
        text, node = self._meanings[head.name]
        if head.has_steps and not isinstance(node, Reference):
            cause = f"the name {head.name} stands for `{text[:70]}`, which has no parts"
            raise CitationError(cause, Verdict.BAD_INPUT)
        if any(word in text for word in hidden):
            # In the definition such a word meant a result, as it still does in quotes.
            for inner in reversed(heads_in(text)):
                if inner.name in hidden:
                    text = _replace(text, inner, f'["{inner.name}"]')
        return text if level_of(node) >= head.needs else f"({text})"

    def _define(self, definition: str) -> _Meaning:
        text = self._expand(definition, ())
        if len(text) > MAX_LENGTH:
            cause = f"written out, it is longer than the limit of {MAX_LENGTH:,} characters"
            raise CitationError(cause, Verdict.BAD_INPUT)
        node, rest = parse_start(text)
        if rest.startswith(":"):
            cause = f"a name holds no format; put `{rest[:20]}` where the name is cited"
            raise CitationError(cause, Verdict.BAD_INPUT)
        node = parse(text) if rest else node
        # Further steps may follow a path, so it sheds any brackets.
        is_wrapped = level_of(node) is Level.ATOM and text.startswith(("(", "+"))
        return _Meaning(spell(node) if is_wrapped else text, node)

    def _in_order_of_need(self) -> list[str]:
        needs = {
            name: [head.name for head in heads_in(text) if head.name in self.definitions]
            for name, text in self.definitions.items()
        }
        while True:
            try:
                order = list(TopologicalSorter(needs).static_order())
            except CycleError as error:
                circle = error.args[1][::-1]
                shown = " → ".join(circle if len(circle) < 9 else [*circle[:7], "…"])
                for name in circle:
                    needs[name] = []
                    cause = f"it is defined in a circle, {shown}; write one of them as a path"
                    if len(circle) == 2:
                        cause = "it is defined by itself; give it a name that no result has"
                    self.faults[name] = CitationError(cause, Verdict.BAD_INPUT)
            else:
                return [name for name in order if name not in self.faults]


NO_NAMES = Names()


def _replace(text: str, head: Head, new: str) -> str:
    return text[: head.start] + new + text[head.start + len(head.name) :]


def _require_free(name: str, results: Results | None) -> None:
    if not re.fullmatch(NAME, name):
        cause = "a name is letters, digits and underscores, and starts with no digit"
    elif name in (*RESERVED, *ROW_WORDS):
        cause = "that word has a meaning of its own; choose another"
    elif results and name in results:
        cause = f"it hides {results.project.label(results.paths[name])}; choose another"
    else:
        return
    raise CitationError(cause, Verdict.BAD_INPUT)


def _require_sound(meaning: _Meaning, results: Results) -> None:
    """A name may serve a passage that is left out until its lab has run, or once it has."""
    if "._meta.cause" in meaning.text:
        return
    binder = Binder(results)
    try:
        if isinstance(meaning.node, Reference):
            binder.require(meaning.node)
        else:
            evaluate(binder.bind(meaning.node))
    except UnexecutedError:
        return
