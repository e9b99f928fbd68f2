"""What a run rested on. Shared code notes it here, so that a lab holds no boilerplate."""

import os
import platform
from pathlib import Path
from typing import Any

from shelf.store.basis import UNSTEADY, Input, digest_meta
from shelf.store.project import Project
from shelf.store.results import Result

Notes = dict[str, dict[str, Any]]

# A process makes one thing at a time: a lab's result, a figure, or a chapter's outputs.
notes: Notes = {}
unsaved: Notes = {}
"""What has been noted since a piece of work was last saved."""


def note(section: str, name: str, entry: Any) -> None:
    """Add to the running lab's `_meta`. Sections: models, data, machine, dtypes, packages."""
    notes.setdefault(section, {})[name] = unsaved.setdefault(section, {})[name] = entry


def note_input(kind: Input, name: str, digest: Any) -> None:
    known = notes.get(kind, {})
    if name not in known or known[name] != digest:
        note(kind, name, UNSTEADY if name in known else digest)


def forget_absence(label: str) -> None:
    for record in (notes, unsaved):
        for kind in (Input.PATHS, Input.FILES, Input.OTHER_FILES):
            if not record.get(kind, {}).get(label, True):
                del record[kind][label]


def restore(saved: Notes) -> None:
    """Take back what an interrupted run had noted. What this run has noted stands."""
    for section, entries in saved.items():
        for name, entry in entries.items():
            now: Any = notes.get(section, {}).get(name, entry)
            if section in Input and now != entry:
                now = UNSTEADY
            notes.setdefault(section, {})[name] = entry | now if isinstance(entry, dict) else now


def noted_document(result: Result) -> Any:
    """A result's whole file. Its values are noted now, and a part of `_meta` when it is read."""
    note_input(Input.RESULTS, result.stem, result.digest)
    if isinstance(result.document, dict) and "_meta" in result.document:
        return result.document | {"_meta": _WatchedMeta(result)}
    return result.document


def note_meta(result: Result, field: str = "") -> None:
    note_input(Input.META, f"{result.stem}/{field}", digest_meta(result.meta, field))


class _WatchedMeta(dict[str, Any]):
    """A figure that prints the machine must follow it, and need not follow the date."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.meta)
        self._result = result


def _noting(method: str, *, reads_one_field: bool) -> Any:
    def read(self: _WatchedMeta, *arguments: Any) -> Any:
        note_meta(self._result, str(arguments[0]) if reads_one_field else "")
        return getattr(dict, method)(self, *arguments)

    return read


for _method in ("__getitem__", "__contains__", "get", "pop", "setdefault"):
    setattr(_WatchedMeta, _method, _noting(_method, reads_one_field=True))
for _method in ("__iter__", "__len__", "__repr__", "__or__", "copy", "items", "keys", "values"):
    setattr(_WatchedMeta, _method, _noting(_method, reads_one_field=False))


def describe_machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text(encoding="utf-8").splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "python": platform.python_version(),
        "os": f"{platform.system()} {platform.machine()}",
        "processor": names[0] if names else platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "device": "cpu",
        "driver": None,
        **notes.get("machine", {}),
    }


def without_private_paths(text: str, project: Project) -> str:
    return text.replace(str(project.root), ".").replace(str(Path.home()), "~")
