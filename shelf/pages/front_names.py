"""Reads `shelf: names:` from a page's front matter, each name with its line."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from shelf.citing.names import MAX_NAMES, Names
from shelf.errors import Problem, ShelfError, Verdict
from shelf.pages.book import YAML_LOADER, setting
from shelf.pages.model import Page
from shelf.store.project import line_at, line_of
from shelf.store.results import Results

_Entry = tuple[str, str | None, int]
"""A name, its definition unless that is not text, and its line."""


def give_names(page: Page, results: Results) -> None:
    """Hands a scanned page and each of its mentions the page's names, and notes broken ones."""
    declared = setting(page.front_matter, "shelf", "names")
    if declared is None:
        return
    text = page.sources[0]
    if not isinstance(declared, dict) or len(declared) > MAX_NAMES:
        cause = f"names is a table of at most {MAX_NAMES:,} lines such as `best: softmax.top[0]`"
        raise ShelfError(page.label, line_of(text, "names"), cause)

    def refuse(name: str, line: int, cause: object, verdict: Verdict = Verdict.BAD_INPUT) -> None:
        page.problems.append(Problem(page.label, line, verdict, f"the name {name}: {cause}"))

    definitions, lines = dict[str, str](), dict[str, int]()
    entries = _in_json(text, declared) if page.path.suffix == ".ipynb" else _in_yaml(text)
    for name, definition, line in entries:
        if name in lines:
            refuse(name, line, f"it is also defined on line {lines[name]}; keep one of the two")
        elif not definition:
            refuse(name, line, "give it a path or an expression, in quotes if that starts with [")
        else:
            definitions[name], lines[name] = definition.strip().replace("\n", " "), line
    page.names = Names(definitions, results)
    for name, fault in page.names.faults.items():
        refuse(name, lines[name], fault, fault.verdict)
    page.mentions = [mention._replace(names=page.names) for mention in page.mentions]


def _in_yaml(text: str) -> Iterator[_Entry]:
    """From YAML's nodes, which keep their lines and repeats, and do not read `no` as false."""
    node: Any = yaml.compose(text[text.index("\n") : text.index("\n---")], YAML_LOADER)
    for wanted in ("shelf", "names"):
        node = next((value for key, value in reversed(node.value) if key.value == wanted), node)
    for key, value in node.value:
        definition = value.value if isinstance(value, yaml.ScalarNode) else None
        yield str(key.value), definition, key.start_mark.line + 1


def _in_json(text: str, declared: dict[str, object]) -> Iterator[_Entry]:
    start = max(text.rfind('"names":'), 0)
    for name, value in declared.items():
        line = line_at(text, max(text.find(json.dumps(name) + ":", start), start))
        yield name, value if isinstance(value, str) else None, line
