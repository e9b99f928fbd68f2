"""What runs inside a chapter's kernel: it watches the cells, and reports what they rested on."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython import get_ipython

from shelf.errors import ShelfError
from shelf.recording.watch import Watch
from shelf.store.code.module import TOP_LEVEL, Module
from shelf.store.code.reach import Reach
from shelf.store.project import Project, write_json

BASIS_VARIABLE = "SHELF_BASIS_FILE"


def watch_cells() -> None:
    watch, shell = Watch(Project(Path.cwd())), get_ipython()
    watch.start()
    if not (report := os.getenv(BASIS_VARIABLE)):
        return
    cells: list[str] = []

    def before(cell: Any) -> None:
        # A cell that does not parse fails by itself.
        with suppress(ShelfError):
            python = shell.transform_cell(cell.raw_cell)
            cells.append(python)
            label = reach_from_cells(watch.reach, cells)
            for text in watch.reach.modules[label].definitions[TOP_LEVEL].mentions.strings:
                if f"system({text!r})" in python or f"getoutput({text!r})" in python:
                    watch.access.command([text])
            return
        cells.pop()

    def after(_: Any) -> None:
        basis = watch.basis()
        basis["code"] = {name: each for name, each in basis["code"].items() if name[0] != "<"}
        write_json(Path(report), basis)

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", after)


def reach_from_cells(reach: Reach, cells: list[str]) -> str:
    """The cells so far, as one module, since they share their names. Returns its label."""
    module = Module(f"<{len(cells)} cells>", "\n".join(cells).encode())
    module.definitions  # noqa: B018 (a cell that does not parse must not be entered)
    reach.add(module)
    return module.label
