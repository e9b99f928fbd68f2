"""The same made-up book three times: citing through shelf, through stock glue, and typed in."""

import contextlib
import io
import random
from enum import StrEnum
from pathlib import Path

from shelf.commands.accept import accept
from shelf.store.code.cells import cell_digests
from shelf.store.outputs import write_outputs
from shelf.store.project import Project, write_atomically, write_json

CITATIONS_PER_CHAPTER = 150
CITATIONS_PER_PARAGRAPH = 3
FORMATS = (".3f", ".1%", ".2f")
CELLS = ("print(sum(range(10)))", "print(round(2 ** 0.5, 3))")
FRONT_MATTER = (
    "---\nfile_format: mystnb\nkernelspec: {name: python3}\nlanguage_info: {name: python}\n---\n"
)
PARAGRAPH = (
    "The first run gave {}, which is worth setting beside the share of {} that the second one "
    "reached. When the same questions were asked in another order, the figure came to {}."
)
GLUING_CELL = """```{{code-cell}}
:tags: [remove-cell]
import json
from myst_nb import glue
for name, value in json.load(open("../lab/out/{stem}.json")).items():
    if name != "_meta":
        glue(f"{stem}_{{name}}", value, display=False)
```"""


class Way(StrEnum):
    SHELF = "shelf"
    STOCK = "stock glue"
    TYPED = "typed"


CONFIG = {
    Way.SHELF: "sphinx: {extra_extensions: [shelf]}\n",
    Way.STOCK: "execute: {execute_notebooks: force}\n",
    Way.TYPED: "execute: {execute_notebooks: 'off'}\n",
}


def generate(root: Path, way: Way, chapters: int) -> Project:
    project, generator = Project(root), random.Random(0)
    stems = [f"chapter{number}" for number in range(chapters)]
    contents = "".join(f"- file: {stem}\n" for stem in stems)
    write_atomically(
        project.book / "_toc.yml", f"format: jb-book\nroot: index\nchapters:\n{contents}"
    )
    write_atomically(project.book / "_config.yml", f"title: Generated\n{CONFIG[way]}")
    write_atomically(project.book / "index.md", "# Generated\n")
    for stem in stems:
        # Away from the ends, where shelf prints a bound and the others print 0 or 100%.
        values = {f"value{n}": generator.uniform(0.01, 0.99) for n in range(CITATIONS_PER_CHAPTER)}
        write_json(project.out / f"{stem}.json", {"_meta": {"precision": {"*": 1e-4}}, **values})
        write_atomically(project.book / f"{stem}.md", _chapter(stem, values, way))
    if way is Way.SHELF:
        recorded_on = {"cells": cell_digests(list(CELLS))}
        outputs = [
            [{"output_type": "stream", "name": "stdout", "text": _printed(cell)}] for cell in CELLS
        ]
        for stem in stems:
            write_outputs(project, project.book / f"{stem}.md", recorded_on, outputs)
        with contextlib.redirect_stdout(io.StringIO()):
            accept(project, yes=True, only="*")
    return project


def _printed(cell: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(cell)
    return output.getvalue()


def _chapter(stem: str, values: dict[str, float], way: Way) -> str:
    numbers = []
    for index, (name, value) in enumerate(values.items()):
        spec = FORMATS[index % len(FORMATS)]
        key = f"{stem}.{name}" if way is Way.SHELF else f"{stem}_{name}"
        numbers.append(format(value, spec) if way is Way.TYPED else f"{{glue:text}}`{key}:{spec}`")
    blocks = [f"# About {stem}", *[GLUING_CELL.format(stem=stem)] * (way is Way.STOCK)]
    for start in range(0, len(numbers), CITATIONS_PER_PARAGRAPH):
        if start % 30 == 0:
            blocks.append(f"## Part {start // 30 + 1}")
        blocks.append(PARAGRAPH.format(*numbers[start : start + CITATIONS_PER_PARAGRAPH]))
    blocks += [f"```{{code-cell}}\n{cell}\n```" for cell in CELLS]
    return FRONT_MATTER + "\n\n".join(blocks) + "\n"
