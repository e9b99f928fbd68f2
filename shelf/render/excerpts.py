"""Holds a notebook's bundle to what the site may publish."""

import re
from contextlib import suppress
from typing import Any, cast

from shelf.notebooks.bundle import Bundle
from shelf.render.edition import Edition
from shelf.render.gate import FAULTS
from shelf.store.keys import KeyPath, key_text, leaves, parse_pattern
from shelf.store.results import Result, Results, Value


def restrictions(edition: Edition, bundle: Bundle, code: str) -> dict[str, Any]:
    """The bundled files that cannot travel whole: each with its excerpt, or None to leave out."""
    results = edition.report.results
    project, stems = results.project, {path: stem for stem, path in results.paths.items()}
    restricted: dict[str, Any] = {}
    for name, path in bundle.files.items():
        if path in stems:
            if not edition.is_whole(result := results[stems[path]]):
                restricted[name] = _excerpt(edition, result, code)
        elif path.is_relative_to(project.out):
            stem = path.relative_to(project.out).parts[0]
            if stem not in results or not edition.is_whole(results[stem]):
                restricted[name] = None
        elif not edition.has_solutions and _is_a_labs_script(results, name, path.stem):
            restricted[name] = None
    return restricted


def _is_a_labs_script(results: Results, name: str, stem: str) -> bool:
    return stem in results and results[stem].meta.get("script") == name


def _excerpt(edition: Edition, result: Result, code: str) -> Any:
    """Just what the cells read, if the site shows it all. Part of a list would sum wrongly."""
    shown, read = edition.values[result.stem], []
    call = rf"""recorded\(\s*(f?)(["'])({re.escape(result.stem)}\b.*?)\2(\s*[,)])?"""
    for is_formatted, _, key, is_alone in re.findall(call, code):
        if is_formatted or not is_alone:
            return None
        path = cast(KeyPath, (result.stem,))
        with suppress(ValueError):
            path = cast(KeyPath, parse_pattern(key))
        try:
            read += [key_text(each) for each, _ in leaves(edition.report.results.node(path), path)]
        except FAULTS:
            return None
    return _document([shown[key] for key in read]) if read and shown.keys() >= set(read) else None


def _document(values: list[Value]) -> Any:
    tree: dict[Any, Any] = {}
    precision: dict[str, Any] = {}
    for value in values:
        node = tree
        for step in value.path[:-1]:
            node = node.setdefault(step, {})
        node[value.path[-1]] = value.value
        if (known := value.tolerance) and known.amount and len(value.path) > 1:
            amount = f"{known.amount:f}%" if known.relative else float(known.amount)
            precision[key_text(value.path[1:])] = amount
    document = _with_lists(tree[values[0].stem])
    if precision and isinstance(document, dict):
        document.setdefault("_meta", {})["precision"] = precision
    return document


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if isinstance(next(iter(node)), int):
        return [_with_lists(node.get(index)) for index in range(max(node) + 1)]
    return {key: _with_lists(child) for key, child in node.items()}
