"""Short, portable digests of values, files and code."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

# Only these fields count, so that one which a later Python adds changes no digest.
SYNTAX_FIELDS = frozenset(
    """annotation arg args argtypes asname attr bases body bound cases cause cls comparators
    context_expr conversion decorator_list default_value defaults elt elts exc finalbody format_spec
    func generators guard handlers id ifs is_async is_lazy items iter key keys keywords kw_defaults
    kwarg kwd_attrs kwd_patterns kwonlyargs left level lower module msg name names op operand ops
    optional_vars orelse pattern patterns posonlyargs rest returns right simple slice step str
    subject target targets test type type_params upper value values vararg""".split()  # noqa: SIM905
)
_CHUNK_BYTES = 2**20


def _digest(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        # Git may check a text file out with Windows line ends.
        digest.update(chunk.replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def digest_bytes(content: bytes) -> str:
    return _digest([content])


def digest_file(path: Path) -> str:
    """In little memory, whatever its size. No chunk ends between a line's two last bytes."""
    with path.open("rb") as file:

        def chunks() -> Iterator[bytes]:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk + file.read(chunk.endswith(b"\r") and file.peek(1).startswith(b"\n"))

        return _digest(chunks())


def digest_values(values: Any) -> str:
    """The same whatever the order of a record's keys."""
    return digest_bytes(json.dumps(values, sort_keys=True, separators=(",", ":")).encode())


def digest_in_order(values: Any) -> str:
    return digest_bytes(json.dumps(values, separators=(",", ":")).encode())


def fingerprint(statements: Sequence[ast.AST]) -> str:
    """A digest of what code does: not its comments, layout or docstrings."""
    return digest_values(_outline(list(statements)))


def _outline(node: Any) -> Any:
    """A syntax tree as plain data, without the fields that are empty."""
    match node:
        case list():
            return [_outline(child) for child in node if not is_docstring(child)]
        case ast.Constant(value=value):
            return ascii(value)
        case ast.JoinedStr(values=parts):
            # Some releases of 3.12 add empty pieces to an f-string.
            return ["f", *(piece for piece in map(_outline, parts) if piece != "''")]
        case ast.AST():
            fields = {
                name: _outline(value)
                for name in _counted(node._fields)
                if (value := getattr(node, name, None)) not in (None, [])
                and (value or name != "is_lazy")
            }
            return [type(node).__name__, fields]
    return node


@cache
def _counted(fields: tuple[str, ...]) -> list[str]:
    return [name for name in fields if name in SYNTAX_FIELDS]


def is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
