"""Watches a lab, a figure or a chapter's cells run, and gives the basis of what they make.

Reading the code finds what could run. Watching adds what reading cannot see: definitions found by a
computed name, scripts run in other processes, and every input.
"""

import importlib
import inspect
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, ClassVar

from shelf.recording import provenance
from shelf.recording.access import Access
from shelf.recording.importing import ProjectImports
from shelf.store.basis import Input
from shelf.store.code.module import EVERYTHING, MAIN
from shelf.store.code.reach import Name, Reach
from shelf.store.code.sources import Sources
from shelf.store.project import Project

_TOOL = 4
"""Of the ids in `sys.monitoring`, one that debuggers, profilers and coverage do not take."""
_EVENTS = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.system"}
_EVENTS |= {"sqlite3.connect", "subprocess.Popen"}
# Asking whether a path exists, or for its size, raises no audit event.
_ASKERS: dict[Any, Input] = {
    **dict.fromkeys([os.path.exists, os.path.lexists, os.path.isfile, os.path.isdir], Input.PATHS),
    **dict.fromkeys([os.path.getsize, Path.stat], Input.FILES),
}
_ASKS_ABOUT = {each.__code__: kind for each, kind in _ASKERS.items() if inspect.isfunction(each)}
_IMPORT_MODULE = importlib.import_module.__code__
_ALWAYS_LISTED = (Input.FILES, Input.RESULTS, Input.ROSTER)


class Watch:
    current: ClassVar["Watch | None"] = None

    def __init__(self, project: Project, sources: Sources | None = None) -> None:
        self.sources = sources or Sources(project.root)
        self.reach = Reach(self.sources)
        self.imports = ProjectImports(self.sources)
        self.access = Access(project, self.sources, self._runs_elsewhere)
        self.ran: set[Name] = set()
        self._loaded: list[str] = []
        self._unsettled: list[Name] = []
        self._thread = threading.local()

    def start(self) -> None:
        provenance.notes.clear()
        provenance.unsaved.clear()
        _hook_into_python()
        self.imports.install()
        Watch.current = self
        sys.monitoring.restart_events()
        sys.monitoring.set_events(_TOOL, sys.monitoring.events.PY_START)

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *error: object) -> None:
        sys.monitoring.set_events(_TOOL, 0)
        Watch.current = None
        self.imports.remove()

    def settle(self) -> list[Name]:
        """Take in what has run that reading the code had not found, and return it."""
        known = len(self.reach.reached)
        unsettled, self._unsettled = self._unsettled, []
        for label in self._loaded:
            if label not in self.reach.modules or self.reach.takes_any_module:
                self._add(label, EVERYTHING)
        for label, name in unsettled:
            self._add(label, name)
        return list(self.reach.reached)[known:] if len(self.reach.reached) > known else []

    def _add(self, label: str, name: str) -> None:
        if module := self.sources.get(label):
            self.reach.add(module, name)

    def basis(self) -> dict[str, Any]:
        self.settle()
        inputs = {
            kind.value: dict(sorted(provenance.notes.get(kind, {}).items()))
            for kind in Input
            if provenance.notes.get(kind) or kind in _ALWAYS_LISTED
        }
        return {"code": self.reach.record(), "inputs": inputs}

    def _runs_elsewhere(self, label: str) -> None:
        if module := self.sources.get(label):
            self._unsettled.append((label, MAIN))
            # Its text must be read now, with that of all it imports, and not after it has run.
            Reach(self.sources).add(module, MAIN)
            self.ran |= {(label, name) for name in module.definitions}

    def _called(self, frame: FrameType) -> None:
        first = frame.f_locals[frame.f_code.co_varnames[0]]
        if frame.f_code is not _IMPORT_MODULE:
            self.access.saw(_ASKS_ABOUT[frame.f_code], first, frame)
            return
        with suppress(ImportError):
            dotted = resolve_name(first, frame.f_locals["package"])
            if module := self.sources.find(dotted):
                self._unsettled.append((module.label, EVERYTHING))

    def _started(self, code: CodeType) -> None:
        label = self.sources.label(os.path.abspath(code.co_filename))  # noqa: PTH100
        if not label or not label.endswith(".py") or not self.sources.get(label):
            return
        outer, *inner = code.co_qualname.split(".")
        if outer == "<module>":
            self._loaded.append(label)
        # Importing a module runs its classes' bodies and their annotations, used or not.
        elif code.co_flags & inspect.CO_NEWLOCALS and code.co_name != "__annotate__":
            names = {(label, outer), (label, ".".join([outer, *inner[:1]]))}
            self._unsettled += sorted(names - self.ran)
            self.ran |= names

    @contextmanager
    def _looking(self) -> Iterator[bool]:
        """False while the watch's own work raises events."""
        was_looking = getattr(self._thread, "is_looking", False)
        self._thread.is_looking = True
        try:
            yield not was_looking
        finally:
            self._thread.is_looking = was_looking


@cache
def _hook_into_python() -> None:
    """Once, since an audit hook cannot be removed."""
    sys.addaudithook(_on_audit)
    sys.monitoring.use_tool_id(_TOOL, "shelf")
    sys.monitoring.register_callback(_TOOL, sys.monitoring.events.PY_START, _on_start)


def _on_audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and (watch := Watch.current):
        with watch._looking() as is_first:
            if is_first:
                watch.access.audit(event, arguments, sys._getframe(1))


def _on_start(code: CodeType, offset: int) -> Any:
    is_asked_each_time = code in _ASKS_ABOUT or code is _IMPORT_MODULE
    if watch := Watch.current:
        with watch._looking() as is_first:
            if is_first and is_asked_each_time:
                watch._called(sys._getframe(1))
            elif is_first:
                watch._started(code)
    # Once is enough for any other code, so watching costs a running lab nothing.
    return None if is_asked_each_time else sys.monitoring.DISABLE
