"""Runs a project's code from the very text that is fingerprinted, never from older bytecode."""

import sys
from importlib import machinery, util
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from shelf.store.code.sources import Sources


class ProjectImports:
    """While installed, `import lab` means this project's, as it stood when first read."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    def install(self) -> None:
        root = self.sources.root
        sys.path.insert(0, str(root))
        sys.path_hooks.insert(0, self._finder)
        sys.path_importer_cache.clear()
        self._shadowed = {name: sys.modules.pop(name) for name in self._loaded()}
        if (root / "lab").is_dir() and not (root / "lab" / "__init__.py").exists():
            # Otherwise Python prefers the `lab` of any other book that is installed.
            package = sys.modules["lab"] = ModuleType("lab")
            package.__path__ = [str(root / "lab")]

    def remove(self) -> None:
        """So that the next thing to be made imports afresh, and is seen to."""
        for name in self._loaded():
            del sys.modules[name]
        sys.modules.update(self._shadowed)
        sys.path.remove(str(self.sources.root))
        sys.path_hooks.remove(self._finder)
        sys.path_importer_cache.clear()

    def execute(self, label: str, name: str | None = None) -> ModuleType:
        """Run one file, under its own dotted name unless another is given."""
        dotted, path = label.removesuffix(".py").replace("/", "."), str(self.sources.root / label)
        loader: Any = self._loader(dotted, path)
        spec = util.spec_from_file_location(dotted, path, loader=loader)
        assert spec is not None
        module = util.module_from_spec(spec)
        module.__name__ = name or dotted
        sys.modules[module.__name__] = module
        exec(loader.get_code(dotted), vars(module))
        return module

    def _loaded(self) -> list[str]:
        return [
            name
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] == "lab"
            or self.sources.label(str(getattr(module, "__dict__", {}).get("__file__")))
        ]

    def _finder(self, entry: str) -> Any:
        folder = Path(entry).absolute()
        if not self.sources.label(str(folder)) or not folder.is_dir():
            raise ImportError
        loader: Any = self._loader
        return machinery.FileFinder(
            str(folder),
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (loader, machinery.SOURCE_SUFFIXES),
        )

    def _loader(self, name: str, path: str) -> "_Loader":
        module = self.sources.get(self.sources.label(path) or "")
        return _Loader(name, path, module.source if module else Path(path).read_bytes())


class _Loader(machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, source: bytes) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._source, self.path, "exec", dont_inherit=True)
