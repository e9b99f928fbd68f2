"""The recorded values that a `{widget}` hands to its script."""

import re
from typing import Any

from shelf.citing.evaluation import Binder, Location
from shelf.citing.names import NO_NAMES, Names
from shelf.citing.syntax import Filter, Reference, parse_start
from shelf.errors import CitationError, Verdict
from shelf.store.keys import Span, children
from shelf.store.results import Results, Value


def widget_data(
    results: Results, name: str, keys: str, names: Names = NO_NAMES
) -> tuple[dict[str, Any], tuple[Value, ...]]:
    script = results.project.book / "_static" / "widgets" / f"{name}.js"
    if not re.fullmatch(r"[\w-]+", name) or not script.is_file():
        raise CitationError(f"there is no {results.project.label(script)} for this widget")
    data, binder = dict[str, Any](), Binder(results)
    rest = keys.strip()
    while rest := names.expand(rest):
        reference, after = parse_start(rest)
        if not isinstance(reference, Reference) or Span in map(type, reference.steps):
            raise CitationError(
                ":data: lists whole recorded values, with commas", Verdict.BAD_INPUT
            )
        key = rest[: len(rest) - len(after)].strip()
        if isinstance(reference.steps[-1], Filter):
            data[key] = [_cite_whole(binder, row) for row in binder.several(reference)]
        else:
            data[key] = _cite_whole(binder, binder.one(reference))
        rest = after.removeprefix(",").strip()
    return data, tuple(binder.operands.values())


def _cite_whole(binder: Binder, location: Location) -> Any:
    node = binder.results.node(location.path)
    if isinstance(node, dict | list):
        binder.refuse_past_limit(len(node))
        binder.length(location)
        for step, _ in children(node):
            _cite_whole(binder, location.down(step))
    else:
        binder.value(location)
    return node
