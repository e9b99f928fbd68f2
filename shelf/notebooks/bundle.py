"""The code, results and roster that a chapter's cells need, packed into one cell."""

import base64
import io
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.pages.model import Page
from shelf.store.code.module import Module
from shelf.store.code.reach import Reach
from shelf.store.code.sources import SHELF, Sources
from shelf.store.outputs import read_outputs
from shelf.store.results import Results

_COURSE = "language-models-measured"
_DISTRIBUTIONS = {
    "PIL": "pillow",
    "markdown_it": "markdown-it-py",
    "pynvml": "nvidia-ml-py",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_UNPACK = """\
# Unpacks the book's own code and results that this chapter uses, into the folder named below.
import base64, io, os, sys, zipfile

FOLDER = "{folder}"
PACKED = "{packed}"

if os.path.basename(os.getcwd()) != FOLDER:
    zipfile.ZipFile(io.BytesIO(base64.b64decode(PACKED))).extractall(FOLDER)
    os.chdir(FOLDER)
sys.path.insert(0, os.getcwd())
os.environ["LAB_DEVICE"] = "cpu"  # As when the outputs below were recorded."""


class Bundle:
    def __init__(self, results: Results, page: Page) -> None:
        self.project = results.project
        self.files: dict[str, Path] = {}
        self.packages: set[str] = set()
        self._reach = Reach(Sources(self.project.root))
        # What the cells were seen to use. Outputs of format 1 leave only their text to go by.
        basis: dict[str, Any] = {}
        with suppress(ShelfError):
            basis, _ = read_outputs(self.project, page.path) or ({}, [])
        for cell in page.cells:
            self._follow(Module("<cell>", re.sub(r"(?m)^\s*[%!].*", "", cell.source).encode()))
        for module in filter(None, map(self._reach.sources.get, basis.get("code", {}))):
            self._follow(module)
        code, read = "\n".join(cell.source for cell in page.cells), basis.get("inputs", {})
        stems = [*read.get("results", {}), *re.findall(r"recorded\(\s*f?[\"'](\w+)", code)]
        inputs = [
            path
            for path in self.project.lab.glob("**/inputs/**/*")
            if path.name in code or self.project.label(path) in read.get("files", {})
        ]
        named = [results.paths[stem] for stem in stems if stem in results]
        for path in filter(Path.is_file, [self.project.lab / "models.toml", *named, *inputs]):
            self.files[self.project.label(path)] = path

    def _follow(self, start: Module) -> None:
        """Carry what importing it runs. An import inside a function is an option not taken."""
        with suppress(ShelfError):  # A cell in another language imports nothing of ours.
            for module in self._reach.imported_by(start):
                if (path := self.project.root / module.label).is_file():
                    self.files[module.label] = path
                for dotted in _imported_names(module):
                    top = dotted.partition(".")[0]
                    if top == "shelf":
                        self.files |= _shelf_files(dotted)
                    elif top not in {"lab", *sys.stdlib_module_names} and not self._is_ours(top):
                        self.packages.add(_requirement(top))

    def _is_ours(self, top: str) -> bool:
        return self._reach.sources.find(top) is not None

    def unpacking_cell(self, folder: str) -> str:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            # Code finds its project by the folders book/ and lab/.
            archive.writestr(zipfile.ZipInfo("book/"), "")
            for name, path in sorted(self.files.items()):
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
        return _UNPACK.format(folder=folder, packed=base64.b64encode(packed.getvalue()).decode())


def _imported_names(module: Module) -> Iterator[str]:
    return (imported.executes for each in module.imports.values() for imported in each)


@cache
def _shelf_files(dotted: str) -> dict[str, Path]:
    reach = Reach(Sources(SHELF.parent, with_shelf=True))
    _, *modules = reach.imported_by(Module("<cell>", f"import {dotted}".replace(".*", "").encode()))
    return {module.label: SHELF.parent / module.label for module in modules}


@cache
def _requirement(library: str) -> str:
    """As a word for `pip install`, with the least version that the course asks for."""
    name, required = _DISTRIBUTIONS.get(library, library.replace("_", "-")), None
    with suppress(metadata.PackageNotFoundError):
        required = metadata.requires(_COURSE)
    least = re.search(rf"(?m)^{re.escape(name)}>=[\d.]+", "\n".join(required or []))
    return f'"{least[0]}"' if least else name
