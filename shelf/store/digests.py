"""Short, portable digests of values, files and code."""

import ast
import hashlib
import json
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.store.project import Project

DECLARATIONS = ("PRECISION", "VARIES")
_LAYOUT_FIELDS = {"ctx", "kind", "type_comment", "type_ignores"}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def digest_values(values: Any) -> str:
    return _digest(json.dumps(values, sort_keys=True, separators=(",", ":")).encode())


def digest_file(path: Path) -> str:
    # Git may check a text file out with Windows line ends.
    return _digest(path.read_bytes().replace(b"\r\n", b"\n"))


def parse_script(project: Project, path: Path) -> ast.Module:
    try:
        return ast.parse(project.read_text(path))
    except SyntaxError as error:
        cause = f"not valid Python: {error.msg}"
        raise ShelfError(project.label(path), error.lineno or 1, cause) from None


def declared_name(statement: ast.stmt) -> str | None:
    """The name that a statement such as `PRECISION = {...}` declares."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name if name in DECLARATIONS else None
    return None


def fingerprint(module: ast.Module) -> str:
    """A digest of what code does: not its comments, layout, docstrings or declared precision."""
    return digest_values(_outline([each for each in module.body if not declared_name(each)]))


def _outline(node: Any) -> Any:
    """A syntax tree as plain data. Empty fields are left out, as each Python adds new ones."""
    match node:
        case list():
            return [_outline(child) for child in node if not _is_docstring(child)]
        case ast.Constant(value=value):
            return ascii(value)
        case ast.JoinedStr(values=parts):
            # Some releases of 3.12 add empty pieces to an f-string.
            return ["f", *(piece for piece in map(_outline, parts) if piece != "''")]
        case ast.AST():
            fields = {
                name: _outline(value)
                for name, value in ast.iter_fields(node)
                if name not in _LAYOUT_FIELDS
                and value is not None
                and value != []
                and (name, value) != ("is_lazy", 0)
            }
            return [type(node).__name__, fields]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
