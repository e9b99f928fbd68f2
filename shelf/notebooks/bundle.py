"""The code, results and roster that a chapter's cells need, packed into one cell."""

import ast
import base64
import io
import re
import sys
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from shelf.store.project import Project
from shelf.store.records import SUFFIXES

_SHELF = Path(__file__).parents[1]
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
    def __init__(self, project: Project, cells: list[str]) -> None:
        self.project = project
        self.files: dict[str, Path] = {}
        self.packages: set[str] = set()
        for source in cells:
            self._follow(re.sub(r"(?m)^\s*[%!].*", "", source))
        if (project.lab / "models.toml").exists():
            self.files["lab/models.toml"] = project.lab / "models.toml"
        code = "\n".join(cells)
        for stem in re.findall(r"recorded\(\s*f?[\"'](\w+)", code):
            for path in project.out.glob(f"{stem}.*"):
                if path.stem == stem and path.suffix.lower() in SUFFIXES:
                    self._add(path)
        for path in project.lab.glob("inputs/*"):
            if path.name in code:
                self._add(path)

    def _add(self, path: Path) -> None:
        if path.is_file():
            self.files[self.project.label(path)] = path

    def _follow(self, source: str) -> None:
        for module in _imports(source):
            top, *below = module.split(".")
            if top not in ("lab", "shelf"):
                if top not in sys.stdlib_module_names:
                    self.packages.add(_DISTRIBUTIONS.get(top, top.replace("_", "-")))
                continue
            folder = _SHELF if top == "shelf" else self.project.lab
            for depth in range(len(below) + 1):
                base = folder.joinpath(*below[:depth])
                for path in (base / "__init__.py", base.with_suffix(".py")):
                    name = (
                        f"{top}/{path.relative_to(folder).as_posix()}"
                        if path.parent != folder.parent
                        else ""
                    )
                    if name and name not in self.files and path.is_file():
                        self.files[name] = path
                        self._follow(path.read_text(encoding="utf-8-sig"))

    def unpacking_cell(self, folder: str) -> str:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            # Code finds its project by the folders book/ and lab/.
            archive.writestr(zipfile.ZipInfo("book/"), "")
            for name, path in sorted(self.files.items()):
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
        return _UNPACK.format(folder=folder, packed=base64.b64encode(packed.getvalue()).decode())


@cache
def _imports(source: str) -> tuple[str, ...]:
    """What importing this code imports. An import inside a function is an option not taken."""

    def names(statements: list[ast.stmt]) -> Iterator[str]:
        for node in statements:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)

    try:
        return tuple(names(ast.parse(source).body))
    except SyntaxError:  # A cell in another language imports nothing of ours.
        return ()
