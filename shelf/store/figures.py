"""Which figures each module in a `figures` folder draws, and the records of their drawing."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.store.basis import is_sound
from shelf.store.code.module import Module
from shelf.store.code.sources import Sources
from shelf.store.project import Project, require_format, write_json
from shelf.store.scripts import by_stem, modules_under_lab

FORMAT = 2
PREFIX = "draw_"
SIGNATURE = "shelf draw"
"""Each drawn file names this as its creator."""
_HEAD_BYTES = 1500
Drawn = dict[str, dict[str, Any]]
"""By the name of a figure's file: its basis, and a digest of the `file`."""


@dataclass(frozen=True)
class Drawing:
    function: str
    line: int
    file: Path
    stems: tuple[str, ...]


class FigureModule:
    def __init__(self, project: Project, module: Module) -> None:
        self.project, self.label, self.name = project, module.label, Path(module.label).stem
        self.module = module
        self.record_path = figure_folder(project) / f"{self.name}.json"
        self.drawings = [
            Drawing(
                node.name,
                node.lineno,
                self.record_path.with_name(
                    f"{self.name}-{node.name.removeprefix(PREFIX)}.svg".replace("_", "-")
                ),
                tuple(argument.arg for argument in node.args.args),
            )
            for node in module.tree.body
            if isinstance(node, ast.FunctionDef) and node.name.startswith(PREFIX)
        ]

    def recorded(self) -> tuple[int, Drawn]:
        """The record's format, and its figures."""
        if not self.record_path.exists():
            return FORMAT, {}
        if record := _read_record(self.project, self.record_path):
            return record
        label = self.project.label(self.record_path)
        raise ShelfError(label, 1, "not a record of figures; delete it and run `shelf draw`")

    def record(self, drawn: Drawn) -> None:
        write_json(self.record_path, {"format": FORMAT, "figures": drawn})


def figure_folder(project: Project) -> Path:
    return project.book / "figures"


def _read_record(project: Project, path: Path) -> tuple[int, Drawn] | None:
    match project.read_json(path):
        case {"format": found, "figures": dict(figures)}:
            require_format(found, FORMAT, project.label(path))
            if all(isinstance(x, dict) and (found == 1 or is_sound(x)) for x in figures.values()):
                return found, figures
    return None


def figure_modules(project: Project, sources: Sources | None = None) -> dict[str, FigureModule]:
    modules = modules_under_lab(sources or Sources(project.root), "**/figures/*.py")
    drawing = (module for module in modules if FigureModule(project, module).drawings)
    named = by_stem(drawing, "a module of figures")
    return {name: FigureModule(project, module) for name, module in named.items()}


def orphans(project: Project, modules: dict[str, FigureModule]) -> Iterator[Path]:
    """The files that `shelf draw` once wrote, and that no function draws any more."""
    folder, once_drawn = figure_folder(project), set[str]()
    for path in sorted(folder.glob("*.json")):
        if record := _read_record(project, path):
            once_drawn |= record[1].keys()
            if path.stem not in modules:
                yield path
    current = {drawing.file for module in modules.values() for drawing in module.drawings}
    for path in sorted(set(folder.glob("*.svg")) - current):
        with path.open("rb") as file:
            is_signed = f">{SIGNATURE}<".encode() in file.read(_HEAD_BYTES)
        if is_signed or path.name in once_drawn:
            yield path
