"""What a lab script declares, read without running it or importing its libraries."""

import ast
from collections.abc import Container, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.store.code.module import MAIN, Module
from shelf.store.code.reach import Reach
from shelf.store.code.sources import Sources
from shelf.store.keys import parse_pattern
from shelf.store.precision import Precision
from shelf.store.project import Project

_DECLARATIONS: dict[str, Any] = {"PRECISION": {}, "VARIES": [], "FINDINGS": ""}


class Script:
    def __init__(self, sources: Sources, module: Module) -> None:
        self.sources, self.module = sources, module
        self.name, self.label = Path(module.label).stem, module.label
        self._statements = {
            name: each
            for each in module.tree.body
            if (name := assigned_name(each)) in _DECLARATIONS
        }
        self.precision: dict[str, Any] = self._declared("PRECISION")
        self.varies: list[str] = list(self._declared("VARIES"))

    @property
    def findings(self) -> tuple[str, int]:
        """What it prints when it has run, and the line that says so."""
        line = getattr(self._statements.get("FINDINGS"), "lineno", 1)
        return str(self._declared("FINDINGS")), line

    @property
    def question(self) -> str:
        return " ".join((ast.get_docstring(self.module.tree) or "").split("\n\n")[0].split())

    @property
    def declarations(self) -> dict[str, Any]:
        """The part of `_meta` that can be recorded again without a new run."""
        return {"question": self.question, "precision": self.precision, "varies": self.varies}

    @cached_property
    def reach(self) -> Reach:
        reach = Reach(self.sources)
        reach.add(self.module, MAIN)
        return reach

    @cached_property
    def needs(self) -> frozenset[str]:
        """The results that its code reads with `lab.result("name")`."""
        needs = set()
        for call in (call for _, mentions in self.reach.mentions() for call in mentions.calls):
            match call:
                case ast.Call(func=ast.Attribute(attr="result"), args=[ast.Constant(str(stem))]):
                    needs.add(stem)
        return frozenset(needs)

    def input_folders(self) -> list[Path]:
        """Where `lab.input` looks, nearest first."""
        return [self.sources.root / folder / "inputs" for folder in Path(self.label).parents[:-1]]

    def _declared(self, name: str) -> Any:
        if name not in self._statements:
            return _DECLARATIONS[name]
        statement: Any = self._statements[name]
        try:
            value = ast.literal_eval(statement.value)
        except ValueError:
            cause = f"{name} must be written out in plain numbers and strings"
            raise ShelfError(self.label, statement.lineno, cause) from None
        try:
            if name == "PRECISION":
                Precision(value)
            elif name == "VARIES" and not (
                isinstance(value, list | tuple) and all(map(parse_pattern, map(str, value)))
            ):
                raise ValueError('VARIES is a list of paths, such as ["seconds"]')
        except ValueError as error:
            raise ShelfError(self.label, statement.lineno, str(error)) from None
        return value


def assigned_name(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


def modules_under_lab(sources: Sources, pattern: str) -> Iterator[Module]:
    paths = sorted((sources.root / "lab").glob(pattern))
    labels = filter(None, (sources.label(str(path)) for path in paths))
    return filter(None, map(sources.get, labels))


def by_stem(modules: Iterator[Module], what: str) -> dict[str, Module]:
    """What they write is named by the file alone, wherever under `lab/` it stands."""
    found: dict[str, Module] = {}
    for module in modules:
        other = found.setdefault(Path(module.label).stem, module)
        if other is not module:
            raise ShelfError(
                module.label, 1, f"{other.label} is {what} of the same name; rename one"
            )
    return found


def find_labs(project: Project, besides: Container[str] = ()) -> dict[str, Script]:
    """The modules anywhere under `lab/` that call `Lab.main`."""
    sources = Sources(project.root)
    modules = (
        module
        for module in modules_under_lab(sources, "**/*.py")
        if Path(module.label).stem not in besides and _is_lab(module)
    )
    return {name: Script(sources, module) for name, module in by_stem(modules, "a lab").items()}


def _is_lab(module: Module) -> bool:
    # From the end, where the call nearly always is.
    statements = reversed(module.tree.body) if b"Lab" in module.source else []
    for node in (node for each in statements for node in ast.walk(each)):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="Lab"), attr="main")):
                return True
    return False
