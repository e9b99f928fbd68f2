"""Whether a statement at the top of a module only defines a name.

Any other statement may change what the rest does, so it counts wherever the module is imported.
"""

import ast
from collections.abc import Iterable, Iterator

from shelf.store.code.mentions import FUNCTIONS, chain_of

# Calls, decorators and base classes that make an object and touch nothing else.
_HARMLESS = frozenset(
    """abs array arange bool bytes compile date Decimal dict field float format Fraction frozenset
    int join len linspace list log lower maketrans max min namedtuple NewType partial Path range
    replace round set sorted split sqrt str strip sum timedelta tuple TypeVar upper zip
    abstractmethod cache cached_property classmethod contextmanager dataclass inference_mode
    lru_cache no_grad overload override property setter staticmethod total_ordering
    ABC auto Dataset Enum Exception Generic IntEnum Module NamedTuple object Protocol RuntimeError
    StrEnum TypedDict ValueError""".split()  # noqa: SIM905
)


def defined_names(statement: ast.stmt) -> list[str]:
    """The names that a statement defines, or none if it may do more than that."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            names = [statement.name]
        case ast.Assign(targets=targets):
            names = _plain_names(targets)
        case ast.AnnAssign(target=target) | ast.TypeAlias(name=target):
            names = _plain_names([target])
        case _:
            return []
    return names if all(map(_is_harmless, _called_by(statement))) else []


def _plain_names(targets: Iterable[ast.expr]) -> list[str]:
    parts = [node for target in targets for node in ast.walk(target)]
    if any(isinstance(part, ast.Attribute | ast.Subscript) for part in parts):
        return []
    return [part.id for part in parts if isinstance(part, ast.Name)]


def _called_by(node: ast.AST) -> Iterator[ast.AST]:
    """What runs when the statement does. A function's body waits."""
    if isinstance(node, ast.Call):
        yield node.func
    elif isinstance(node, ast.NamedExpr):
        yield node
    elif isinstance(node, ast.ClassDef):
        yield from (*node.decorator_list, *node.bases, *node.keywords)
    elif isinstance(node, (*FUNCTIONS, ast.Lambda)):
        decorators = getattr(node, "decorator_list", [])
        yield from decorators
        yield from (each for part in (node.args, *decorators) for each in _called_by(part))
        return
    for child in ast.iter_child_nodes(node):
        yield from _called_by(child)


def _is_harmless(callee: ast.AST) -> bool:
    match callee:
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return _is_harmless(inner)
        case ast.Attribute(attr=name):
            return name in _HARMLESS
    return bool(chain_of(callee)) and chain_of(callee)[-1] in _HARMLESS
