"""What a lab script declares, read without running it or importing its libraries."""

import ast
from collections.abc import Container
from functools import cached_property
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.store.digests import declared_name, fingerprint, parse_script
from shelf.store.keys import parse_pattern
from shelf.store.precision import Precision
from shelf.store.project import Project


class Script:
    """Most commands ask one thing of each script, so each answer is worked out when asked for."""

    def __init__(self, project: Project, path: Path) -> None:
        self.name, self.label = path.stem, project.label(path)
        self._module = parse_script(project, path)
        declared: dict[str, Any] = {"PRECISION": {}, "VARIES": []}
        for statement in self._module.body:
            if name := declared_name(statement):
                declared[name] = _literal(name, statement, self.label)
        self.precision: dict[str, Any] = declared["PRECISION"]
        self.varies: list[str] = list(declared["VARIES"])

    @property
    def question(self) -> str:
        return " ".join((ast.get_docstring(self._module) or "").split("\n\n")[0].split())

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self._module)

    @cached_property
    def needs(self) -> frozenset[str]:
        """The results that it reads with `lab.result("name")`."""
        needs = set()
        for node in ast.walk(self._module):
            match node:
                case ast.Call(func=ast.Attribute(attr="result"), args=[ast.Constant(str(stem))]):
                    needs.add(stem)
        return frozenset(needs)

    @property
    def is_lab(self) -> bool:
        # From the end, where the call nearly always is.
        for node in (node for each in reversed(self._module.body) for node in ast.walk(each)):
            match node:
                case ast.Call(func=ast.Attribute(value=ast.Name(id="Lab"), attr="main")):
                    return True
        return False


def _literal(name: str, statement: Any, label: str) -> Any:
    try:
        value = ast.literal_eval(statement.value)
    except ValueError:
        cause = f"{name} must be written out in plain numbers and strings"
        raise ShelfError(label, statement.lineno, cause) from None
    try:
        if name == "PRECISION":
            Precision(value)
        elif not isinstance(value, list | tuple) or not all(map(parse_pattern, map(str, value))):
            raise ValueError('VARIES is a list of paths, such as ["seconds"]')
    except ValueError as error:
        raise ShelfError(label, statement.lineno, str(error)) from None
    return value


def find_labs(project: Project, besides: Container[str] = ()) -> dict[str, Script]:
    """The modules of `lab/` that call `Lab.main`."""
    paths = sorted(project.lab.rglob("*.py"))
    scripts = (Script(project, path) for path in paths if path.stem not in besides)
    return {script.name: script for script in scripts if script.is_lab}
