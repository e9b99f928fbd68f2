"""What runs inside a chapter's kernel: it watches the cells, and reports what they rested on."""

import os
import re
from pathlib import Path
from typing import Any

from IPython import get_ipython

from shelf.errors import ShelfError
from shelf.recording.watch import Watch
from shelf.store.code.module import TOP_LEVEL, Module
from shelf.store.project import Project, write_json

BASIS_VARIABLE = "SHELF_BASIS_FILE"


def watch_cells() -> None:
    watch, shell = Watch(Project(Path.cwd())), get_ipython()
    watch.start()
    if not (report := os.getenv(BASIS_VARIABLE)):
        return
    cells: list[str] = []

    def before(cell: Any) -> None:
        python = shell.transform_cell(cell.raw_cell)
        # The cells so far are one module, since they share their names.
        module = Module(f"<cell {len(cells)}>", "\n".join([*cells, python]).encode())
        try:
            strings = module.definitions[TOP_LEVEL].mentions.strings
        except ShelfError:  # A cell that does not parse fails by itself.
            return
        cells.append(python)
        watch.reach.add(module)
        # `!command` becomes a call with the command as a string.
        watch.access.command(
            x for x in strings if re.search(rf"(system|getoutput)\({re.escape(repr(x))}", python)
        )

    def after(_: Any) -> None:
        basis = watch.basis()
        basis["code"] = {name: each for name, each in basis["code"].items() if name[0] != "<"}
        write_json(Path(report), basis)

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", after)
