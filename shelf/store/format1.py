"""Judges a format 1 result, figure or chapter by what it holds, which is less than a basis."""

import ast
import re
from pathlib import Path
from typing import Any

from shelf.store.basis import Input, Present, digest_path
from shelf.store.code.mentions import imports_of
from shelf.store.code.module import Module
from shelf.store.digests import digest_values, fingerprint
from shelf.store.figures import Drawing, FigureModule
from shelf.store.scripts import assigned_name


def script_fingerprint(module: Module) -> str:
    declarations = ("PRECISION", "VARIES")
    return fingerprint([x for x in module.tree.body if assigned_name(x) not in declarations])


def figure_code(present: Present, figures: FigureModule) -> str:
    """Covers the module and what it imports from `lab/figures`, such as the shared style."""
    prints: dict[str, str] = {}
    waiting = [figures.label]
    for label in waiting:
        if Path(label).stem not in prints and (module := present.sources.get(label)):
            prints[Path(label).stem] = script_fingerprint(module)
            waiting += [
                f"lab/figures/{imported.executes.split('.')[2]}.py"
                for node in module.tree.body
                if isinstance(node, ast.Import | ast.ImportFrom)
                for imported in imports_of(node, module.package)
                if imported.executes.startswith("lab.figures.")
            ]
    return digest_values(prints)


def figure_changes(present: Present, code: str, drawing: Drawing, was: dict[str, Any]) -> str:
    old = present.as_seen_by(1)
    now = {
        "code": code,
        "values": {stem: old.digest(Input.RESULTS, stem) for stem in drawing.stems},
        "file": digest_path(Input.FILES, drawing.file),
    }
    changed = " and ".join(part for part in now if was.get(part) != now[part])
    return changed and f"its {changed} changed"


def cell_digests(sources: list[str]) -> list[str]:
    return [digest_values(source) for source in sources]


def cell_changes(present: Present, sources: list[str], was: dict[str, Any]) -> str:
    """Of the roles that the cells name in quotes, and the results that they name to `recorded`."""
    code, old = "\n".join(sources), present.as_seen_by(1)
    roles = [
        role for role in present.roster.roles if re.search(f"[\"']{re.escape(role)}[\"']", code)
    ]
    stems = set(re.findall(r"\brecorded\(\s*f?[\"'](\w+)", code)) & present.results.paths.keys()
    now = {
        "models": {role: old.digest(Input.ROSTER, role) for role in roles},
        "results": {stem: old.digest(Input.RESULTS, stem) for stem in stems},
    }
    changed = " and ".join(kind for kind in now if was.get(kind) != now[kind])
    return changed and f"the {changed} that the cells use changed"
