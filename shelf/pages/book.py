"""A book's settings, and which of its files are pages."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from shelf.errors import ShelfError
from shelf.store.project import Project, line_of

PAGE_SUFFIXES = (".md", ".ipynb", ".rst")
_NEVER_PAGES = ["_build", "**.ipynb_checkpoints", "_static", "_templates"]
_DEFAULT_SYNTAX = ["colon_fence", "dollarmath", "substitution"]
YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse_yaml(text: str, label: str, first_line: int = 1) -> dict[str, Any]:
    try:
        document = yaml.load(text, YAML_LOADER)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"broken YAML: {getattr(error, 'problem', error)}"
        raise ShelfError(label, first_line + (mark.line if mark else 0), cause) from None
    return document if isinstance(document, dict) else {}


def setting(document: Any, *names: str, default: Any = None) -> Any:
    """A setting, in the shape of its default: one item does for a list of one."""
    for name in names:
        document = document.get(name) if isinstance(document, dict) else None
    if isinstance(default, list) and not isinstance(document, list | None):
        return [document]
    if isinstance(default, dict) and not isinstance(document, dict):
        return default
    return default if document is None else document


def declared_constants(document: dict[str, Any]) -> list[str]:
    return [str(each) for each in setting(document, "shelf", "constants", default=[])]


class Book:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.config, self.toc = self._read_yaml("_config.yml"), self._read_yaml("_toc.yml")
        self.constants = declared_constants(self.config)
        self.checks_typed_numbers = setting(self.config, "shelf", "typed_numbers", default=True)
        if not isinstance(self.checks_typed_numbers, bool):
            path = project.book / "_config.yml"
            line = line_of(project.read_text(path), "typed_numbers")
            raise ShelfError(project.label(path), line, "typed_numbers is true or false")
        self.offers_notebooks = bool(setting(self.config, "shelf", "notebooks"))
        self.syntax = self._myst("myst_enable_extensions", _DEFAULT_SYNTAX)
        self.substitutions = self._myst("myst_substitutions", {})

    def _myst(self, name: str, default: Any) -> Any:
        parse = setting(self.config, "parse", name, default=default)
        return setting(self.config, "sphinx", "config", name, default=parse)

    def _read_yaml(self, name: str) -> dict[str, Any]:
        path = self.project.book / name
        text = self.project.read_text(path) if path.exists() else ""
        return parse_yaml(text, self.project.label(path))

    def pages(self) -> dict[str, Path]:
        """Each page that Jupyter Book builds, by its Sphinx name, in the order of the contents."""
        excluded = _matcher(_NEVER_PAGES + setting(self.config, "exclude_patterns", default=[]))
        found: dict[str, Path] = {}
        for path in self._walk(self.project.book, excluded):
            # Of a.ipynb and a.md, Sphinx too takes the first.
            found.setdefault(path.relative_to(self.project.book).with_suffix("").as_posix(), path)
        listed: dict[str, Path] = {}
        for kind, entry in _toc_entries(self.toc):
            name = re.sub(r"\.(md|ipynb|rst)$", "", entry)
            names = filter(_matcher([name]).match, found) if kind == "glob" else [name]
            listed |= {each: found[each] for each in names if each in found}
        return listed if self.config.get("only_build_toc_files") else listed | found

    def _walk(self, folder: Path, excluded: re.Pattern[str]) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if excluded.match(path.relative_to(self.project.book).as_posix()):
                continue
            if path.is_dir():
                yield from self._walk(path, excluded)
            elif path.suffix in PAGE_SUFFIXES:
                yield path

    @cached_property
    def reference_keys(self) -> set[str]:
        names = setting(self.config, "bibtex_bibfiles", default=["references.bib"])
        paths = [self.project.book / name for name in names]
        text = "".join(self.project.read_text(path) for path in paths if path.exists())
        return set(re.findall(r"@\w+\s*[{(]\s*([^,\s]+)\s*,", text))


def _toc_entries(node: Any) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        yield from ((kind, str(node[kind])) for kind in ("root", "file", "glob") if kind in node)
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _toc_entries(child)


def _matcher(globs: list[str]) -> re.Pattern[str]:
    """Sphinx's globs, in which only `**` crosses a slash. Importing its own would slow `check`."""
    wild = {"**": ".*", "*": "[^/]*", "?": "[^/]"}

    def translate(piece: re.Match[str]) -> str:
        if piece[0].startswith("[") and len(piece[0]) > 2:
            return piece[0].replace("[!", "[^")
        return wild.get(piece[0]) or re.escape(piece[0])

    patterns = [re.sub(r"\*\*|\[[^\]\\]+\]|.", translate, str(glob)) for glob in globs]
    return re.compile(f"(?:{'|'.join(patterns)})$")
