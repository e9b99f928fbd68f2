"""A project's Python files, each as it stood when it was first asked for."""

import os
import sys
from functools import lru_cache
from pathlib import Path

from shelf.store.code.module import Module

SHELF = Path(__file__).parents[2]
_NOT_THE_PROJECTS = {"__pycache__", "_build", "node_modules", "site-packages"}
# The same text is parsed once, however many look at it.
_module = lru_cache(maxsize=2048)(Module)


class Sources:
    def __init__(self, root: Path, *, with_shelf: bool = False) -> None:
        self.root = root
        self._modules: dict[str, Module | None] = {}
        self._found: dict[str, Module | None] = {}
        elsewhere = [root / "lab" / "scratch", Path(sys.prefix), *[SHELF] * (not with_shelf)]
        self._inside = os.path.join(root, "")  # noqa: PTH118
        self._elsewhere = tuple(
            f"{folder}{os.sep}" for folder in elsewhere if not root.is_relative_to(folder)
        )

    def label(self, path: str) -> str | None:
        """An absolute path as records spell it, or None if it is not the project's own."""
        path += os.sep
        if not path.startswith(self._inside) or path.startswith(self._elsewhere):
            return None
        parts = path[len(self._inside) :].split(os.sep)[:-1]  # noqa: PTH206
        if any(part.startswith(".") or part in _NOT_THE_PROJECTS for part in parts):
            return None
        return "/".join(parts) or "."

    def get(self, label: str) -> Module | None:
        if label not in self._modules:
            path = self.root / label
            is_ours = self.label(str(path)) is not None and path.is_file()
            self._modules[label] = _module(label, path.read_bytes()) if is_ours else None
        return self._modules[label]

    def find(self, dotted: str) -> Module | None:
        """What importing this name from the project's root would run."""
        if dotted not in self._found:
            stem = dotted.replace(".", "/")
            self._found[dotted] = self.get(f"{stem}/__init__.py") or self.get(f"{stem}.py")
        return self._found[dotted]

    def is_package(self, dotted: str) -> bool:
        """Whether it is a folder of the project, with or without an `__init__.py`."""
        path = self.root / dotted.replace(".", "/")
        return bool(dotted) and self.label(str(path)) is not None and path.is_dir()
