"""Digests of what a chapter's cells do."""

import ast

from shelf.store.code.mentions import FUNCTIONS, Mentions
from shelf.store.code.purity import defined_names
from shelf.store.digests import digest_values, fingerprint, is_docstring

_LOOKS_AT_ITSELF = {"__doc__", "dir", "eval", "exec", "globals", "help", "inspect", "vars"}


def cell_digests(sources: list[str]) -> list[str]:
    """Comments, layout and a function that no cell names do not count."""
    bodies = list(map(_statements, sources))
    mentions = Mentions((statement for body in bodies for statement in body or []), "")
    named = {chain[0] for chain in mentions.chains} | mentions.attributes
    # What is not Python, such as a magic, may name a function too.
    unparsed = "".join(text for text, body in zip(sources, bodies, strict=True) if body is None)

    def is_used(statement: ast.stmt) -> bool:
        names = defined_names(statement) if isinstance(statement, FUNCTIONS) else []
        return not names or names[0] in named or names[0] in unparsed

    return [
        digest_values(source)
        if not body or is_docstring(body[-1]) or named & _LOOKS_AT_ITSELF
        else digest_values([fingerprint([x for x in body if is_used(x)]), _shows(source, body[-1])])
        for source, body in zip(sources, bodies, strict=True)
    ]


def _statements(source: str) -> list[ast.stmt] | None:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return None


def _shows(source: str, last: ast.stmt) -> bool:
    """A notebook shows the value of a last expression, unless a semicolon follows it."""
    line = source.split("\n")[(last.end_lineno or 1) - 1].encode()
    return isinstance(last, ast.Expr) and not line[last.end_col_offset :].lstrip().startswith(b";")
