"""Which figures a module of `lab/figures` draws, and the record of how they were last drawn."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.store.digests import digest_file, digest_values, fingerprint, parse_script
from shelf.store.project import Project, require_format, write_json
from shelf.store.results import Results

FORMAT = 1
PREFIX = "draw_"


@dataclass(frozen=True)
class Drawing:
    function: str
    line: int
    file: Path
    stems: tuple[str, ...]


class FigureModule:
    def __init__(self, project: Project, path: Path) -> None:
        self.project, self.path, self.name = project, path, path.stem
        self.record_path = project.book / "figures" / f"{self.name}.json"
        self.drawings = [
            Drawing(
                node.name,
                node.lineno,
                self.record_path.with_name(
                    f"{self.name}-{node.name.removeprefix(PREFIX)}.svg".replace("_", "-")
                ),
                tuple(argument.arg for argument in node.args.args),
            )
            for node in parse_script(project, path).body
            if isinstance(node, ast.FunctionDef) and node.name.startswith(PREFIX)
        ]

    def code_digest(self) -> str:
        """Covers the module and what it imports from beside it, such as the shared style."""
        prints: dict[str, str] = {}
        waiting = [self.path]
        while waiting:
            path = waiting.pop()
            if path.stem not in prints and path.is_file():
                tree = parse_script(self.project, path)
                prints[path.stem] = fingerprint(tree)
                waiting += [path.with_name(f"{name}.py") for name in _siblings(tree)]
        return digest_values(prints)

    def state(self, results: Results) -> dict[str, dict[str, Any]]:
        """Each figure's code, values and file as they are now."""
        code = self.code_digest()
        return {
            drawing.file.name: {
                "code": code,
                "values": {
                    stem: results[stem].digest if stem in results else None
                    for stem in drawing.stems
                },
                "file": digest_file(drawing.file) if drawing.file.exists() else None,
            }
            for drawing in self.drawings
        }

    def recorded(self) -> dict[str, dict[str, Any]]:
        if not self.record_path.exists():
            return {}
        label = self.project.label(self.record_path)
        match self.project.read_json(self.record_path):
            case {"format": found, **rest}:
                require_format(found, FORMAT, label)
                figures = rest.get("figures")
                if isinstance(figures, dict) and all(isinstance(x, dict) for x in figures.values()):
                    return figures
        raise ShelfError(label, 1, "not a record of figures; delete it and run `shelf draw`")

    def record(self, results: Results) -> None:
        write_json(self.record_path, {"format": FORMAT, "figures": self.state(results)})


def _siblings(tree: ast.Module) -> list[str]:
    names = []
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            module = "lab.figures." * node.level + (node.module or "")
            names += [f"{module.rstrip('.')}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [name.split(".")[2] for name in names if name.startswith("lab.figures.")]


def figure_modules(project: Project) -> dict[str, FigureModule]:
    paths = sorted(project.lab.glob("**/figures/*.py"))
    modules = (FigureModule(project, path) for path in paths)
    return {module.name: module for module in modules if module.drawings}
