"""One Python file as a set of named definitions."""

import ast
import copy
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from shelf.errors import ShelfError
from shelf.store.code.mentions import (
    FUNCTIONS,
    STAR,
    Imported,
    Mentions,
    chain_of,
    imports_of,
    in_scope,
)
from shelf.store.code.purity import defined_names
from shelf.store.digests import digest_bytes, digest_values, fingerprint, is_docstring

# Definitions that have no name of their own.
TOP_LEVEL = "<top level>"
"""All that importing the file does, besides defining names."""
MAIN = "<main>"
DOCSTRINGS = "<docstrings>"
EVERYTHING = "<everything>"
_SCRIPT_HEADER = re.compile(rb"(?ms)^# /// script\r?$.*?^# ///\r?$")


class Definition:
    def __init__(self, package: str) -> None:
        self.nodes: list[ast.AST] = []
        self.context: list[Any] = []
        """What else decides its meaning."""
        self._package = package

    @cached_property
    def digest(self) -> str:
        return digest_values([fingerprint(self.nodes), self.context])

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.nodes, self._package)


class Module:
    """Only the text is read at first, since most checks find it unchanged and ask no more."""

    def __init__(self, label: str, source: bytes) -> None:
        self.label, self.source = label, source
        self.package = ".".join(label.split("/")[:-1])

    @cached_property
    def text_digest(self) -> str:
        return digest_bytes(self.source)

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return ast.parse(self.source)
        except (SyntaxError, ValueError, RecursionError) as error:
            cause = f"not valid Python: {getattr(error, 'msg', error)}"
            raise ShelfError(self.label, getattr(error, "lineno", 0) or 1, cause) from None

    @cached_property
    def imports(self) -> dict[str, list[Imported]]:
        """By the name that each binds. Those in functions are their definitions' own."""
        found = defaultdict(list)
        outside_main = (each for each in self.tree.body if not _is_main_guard(each))
        for node in in_scope(outside_main):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for imported in imports_of(node, self.package):
                    found[imported.name].append(imported)
        return dict(found)

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        found: dict[str, Definition] = defaultdict(lambda: Definition(self.package))
        top = found[TOP_LEVEL]
        top.context += map(digest_bytes, _SCRIPT_HEADER.findall(self.source))
        for statement in self.tree.body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                for imported in imports_of(statement, self.package):
                    self._define_import(found, imported)
            elif _is_main_guard(statement):
                found[MAIN].nodes.append(statement)
            elif (names := defined_names(statement)) and found.keys().isdisjoint(names):
                for name, node in _parts(statement, names):
                    found[name].nodes.append(node)
                    # A value depends on which statements have run before it is worked out.
                    found[name].context = [len(top.nodes)] * (not isinstance(node, FUNCTIONS))
            elif not is_docstring(statement):
                top.nodes.append(statement)
        found[DOCSTRINGS].context = [
            ascii(node.value.value)  # type: ignore[attr-defined]
            for node in self._every_node
            if is_docstring(node)
        ]
        return dict(found)

    def _define_import(self, found: dict[str, Definition], imported: Imported) -> None:
        meaning = [imported.module, imported.attribute]
        is_standard = imported.module.partition(".")[0] in sys.stdlib_module_names
        # Nobody imports a library and never names it, except for what importing it does.
        is_for_effect = not imported.attribute and not is_standard and not self._names(imported)
        if imported.name == STAR or is_for_effect:
            found[TOP_LEVEL].context.append(imported.executes)
        if imported.name != STAR and meaning not in found[imported.name].context:
            found[imported.name].context.append(meaning)

    def _names(self, imported: Imported) -> bool:
        return any(
            isinstance(node, ast.Name) and node.id == imported.name for node in self._every_node
        )

    @cached_property
    def _every_node(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))


def _is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(
            test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]),
            orelse=[],
        ):
            return True
    return False


def _parts(statement: ast.stmt, names: list[str]) -> Iterator[tuple[str, ast.AST]]:
    """A method is a definition of its own, unless Python or a base class may call it unasked."""
    if not isinstance(statement, ast.ClassDef) or any(
        chain_of(base)[-1:] != ("NamedTuple",) for base in statement.bases
    ):
        yield from ((name, statement) for name in names)
        return
    shell = copy.copy(statement)
    shell.body = []
    for member in statement.body:
        if isinstance(member, FUNCTIONS) and not member.name.startswith("__"):
            yield f"{statement.name}.{member.name}", member
        elif not isinstance(member, ast.Pass):
            shell.body.append(member)
    yield statement.name, shell
