"""The names, imports and strings that a piece of code mentions."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Chain = tuple[str, ...]
"""A name and the attributes that follow it: `np.linalg.norm` has three links."""
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
STAR = "*"
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Imported(NamedTuple):
    """`from module import attribute as name`. `import a.b` has no attribute, and names `a`."""

    name: str
    module: str
    attribute: str | None
    executes: str


class Mentions:
    def __init__(self, nodes: Iterable[ast.AST], package: str) -> None:
        self.chains: set[Chain] = set()
        """Those that start at a name which is not a local variable."""
        self.attributes: set[str] = set()
        self.strings: set[str] = set()
        self.imports: dict[str, list[Imported]] = defaultdict(list)
        self.calls: list[ast.Call] = []
        self._package = package
        for node in nodes:
            self._visit(node, frozenset())

    def _visit(self, node: ast.AST, local: frozenset[str]) -> None:
        match node:
            case ast.Name() | ast.Attribute() if chain := chain_of(node):
                self.attributes.update(chain[1:])
                if chain[0] not in local:
                    self.chains.add(chain)
                return
            case ast.Attribute(attr=attribute):
                self.attributes.add(attribute)
            case ast.Expr(value=ast.Constant()):
                return
            case ast.Constant(value=str(text)):
                self.strings.add(text)
            case ast.Call():
                self.calls.append(node)
            case ast.MatchClass(kwd_attrs=attributes):
                self.attributes.update(attributes)
            case ast.Import() | ast.ImportFrom():
                for imported in imports_of(node, self._package):
                    self.imports[imported.name].append(imported)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                body = node.body if isinstance(node.body, list) else [node.body]
                inner = local | _locals_of(node, body)
                for child in ast.iter_child_nodes(node):
                    self._visit(child, inner if child in body else local)
                return
            case ast.Global(names=names):
                self.chains.update((name,) for name in names)
        for child in ast.iter_child_nodes(node):
            self._visit(child, local)


def chain_of(node: ast.AST) -> Chain:
    """Empty unless the node is a name with nothing but attributes after it."""
    if isinstance(node, ast.Attribute):
        start = chain_of(node.value)
        return start and (*start, node.attr)
    return (node.id,) if isinstance(node, ast.Name) else ()


def imports_of(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[Imported]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            yield Imported(alias.asname or module, module, None, alias.name)
        return
    above = package.split(".")[: len(package.split(".")) + 1 - node.level] if node.level else []
    module = ".".join(filter(None, [*above, node.module]))
    for alias in node.names:
        yield Imported(alias.asname or alias.name, module, alias.name, f"{module}.{alias.name}")


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all beneath them that bind names in the same scope."""
    for node in nodes:
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)):
            yield from in_scope(ast.iter_child_nodes(node))


def assigned(nodes: Iterable[ast.AST]) -> set[str]:
    return {
        node.id
        for node in in_scope(nodes)
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
    }


def _locals_of(
    function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, body: Iterable[ast.AST]
) -> set[str]:
    """Names that it declares global are mentioned by that declaration, so they may stay here."""
    parameters = ast.iter_child_nodes(function.args)
    return {each.arg for each in parameters if isinstance(each, ast.arg)} | assigned(body)
