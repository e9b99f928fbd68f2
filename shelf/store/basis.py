"""What a result, a figure or a cell's output was made from, and what of that has changed since.

A basis is a record of `code` and `inputs`. `shelf.recording.watch` writes it, for all three.
"""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from shelf.store.code.reach import Name, changed_definitions
from shelf.store.code.sources import Sources
from shelf.store.digests import digest_file, digest_in_order
from shelf.store.project import MAX_FILE_BYTES
from shelf.store.results import Results
from shelf.store.roster import Roster

DATA_VARIABLE = "LAB_DATA"
UNSTEADY = "changed while it ran"
"""In place of a digest, so that no later state of the input matches."""
_NAMED = 4


class Input(StrEnum):
    FILES = "files"
    FOLDERS = "folders"
    PATHS = "paths"
    """Only whether they exist was asked."""
    RESULTS = "results"
    META = "meta"
    """`NAME/field` of a result's `_meta`, or `NAME/` for all of it."""
    ROSTER = "roster"
    OTHER_FILES = "other_files"
    OTHER_FOLDERS = "other_folders"
    """Outside `lab/` and the book, where data is often kept out of git."""
    DATA_FILES = "data_files"
    """Under `LAB_DATA`, which a build does not look at."""


_LISTINGS = (Input.FOLDERS, Input.OTHER_FOLDERS)
_NOT_ALWAYS_AT_HAND = (Input.OTHER_FILES, Input.OTHER_FOLDERS, Input.DATA_FILES)


class Present:
    """The project as it is now. Each thing is looked at once."""

    def __init__(self, results: Results, *, with_data: bool = False) -> None:
        self.results, self.project = results, results.project
        self.sources = Sources(self.project.root)
        self._with_data = with_data
        self._digests: dict[tuple[str, str], Any] = {}
        self._sees_order = True

    def as_seen_by(self, version: int) -> "Present":
        """Format 1 digests a result's values without regard to the order of their keys."""
        view = copy.copy(self)
        view._sees_order = version > 1
        return view

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.project)

    def digest(self, kind: str, name: str) -> Any:
        """None for a thing that is not there."""
        if kind == Input.RESULTS and name in self.results:
            result = self.results[name]
            return result.digest if self._sees_order else result.unordered_digest
        if (kind, name) not in self._digests:
            self._digests[kind, name] = self._look_at(kind, name)
        return self._digests[kind, name]

    def _look_at(self, kind: str, name: str) -> Any:
        match kind:
            case Input.RESULTS:
                return None
            case Input.META:
                stem, _, field = name.partition("/")
                meta = self.results[stem].meta if stem in self.results else {}
                return digest_meta(meta, field)
            case Input.ROSTER:
                return self.roster.digest(name)
            case Input.DATA_FILES:
                folder = data_folder() if self._with_data else None
                return folder and digest_path(Input.FILES, folder / name)
            case Input.OTHER_FILES if not self._with_data:
                # One this large is a data set or a model, and would slow every build.
                path = self.project.root / name
                if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
                    return None
        return digest_path(kind, self.project.root / name)

    def changed_code(self, basis: Mapping[str, Any]) -> list[Name]:
        return changed_definitions(self.sources, basis.get("code", {}))

    def changed_inputs(self, basis: Mapping[str, Any]) -> Iterator[str]:
        for kind, entries in basis.get("inputs", {}).items():
            for name, was in entries.items():
                now = self.digest(kind, name)
                if now != was and not (now is None and kind in _NOT_ALWAYS_AT_HAND):
                    yield self._describe(kind, name)

    def _describe(self, kind: str, name: str) -> str:
        stem, _, field = name.partition("/")
        phrases: dict[str, str] = {
            **dict.fromkeys(_LISTINGS, f"the list of files in {name}"),
            Input.RESULTS: f"the values in {self.results.label(name)}",
            Input.META: f"_meta{'.' * bool(field)}{field} in {self.results.label(stem)}",
            Input.ROSTER: f"the model {name!r} in lab/models.toml",
            Input.DATA_FILES: f"the data in ${DATA_VARIABLE}/{name}",
        }
        return phrases.get(kind, name)

    def changes(self, basis: Mapping[str, Any]) -> str:
        """In words, and empty if making it again would rest on the same things."""
        changed = [*describe_code(self.changed_code(basis)), *self.changed_inputs(basis)]
        return f"{listed(changed)} changed" if changed else ""


def data_folder() -> Path | None:
    return Path(folder).absolute() if (folder := os.getenv(DATA_VARIABLE)) else None


def digest_path(kind: str, path: Path) -> Any:
    if kind == Input.PATHS:
        return path.exists()
    with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
        if kind not in _LISTINGS:
            return digest_file(path)
        names = (each.name for each in path.iterdir())
        return digest_in_order(sorted(n for n in names if n[0] != "." and n != "__pycache__"))
    return None


def digest_meta(meta: dict[str, Any], field: str) -> str:
    return digest_in_order(meta.get(field) if field else meta)


def describe_code(names: Iterable[Name]) -> list[str]:
    by_file: dict[str, list[str]] = {}
    for label, name in names:
        by_file.setdefault(label, []).append(name)
    return [f"{label} ({listed(names)})" for label, names in by_file.items()]


def listed(things: list[str]) -> str:
    more = f" and {len(things) - _NAMED:,} more" if len(things) > _NAMED else ""
    return ", ".join(things[:_NAMED]) + more


def is_sound(basis: Mapping[str, Any]) -> bool:
    """Whether it has the shape that shelf writes."""
    code, inputs = basis.get("code", {}), basis.get("inputs", {})
    return (
        isinstance(code, dict)
        and isinstance(inputs, dict)
        and all(isinstance(each, dict) for each in [*code.values(), *inputs.values()])
        and all("text" in x and isinstance(x.get("definitions"), dict) for x in code.values())
    )
