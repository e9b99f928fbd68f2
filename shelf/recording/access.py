"""Notices the files and folders that running code looks at, however it comes to them."""

import os
import sysconfig
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FrameType
from typing import Any

from shelf.recording.provenance import forget_absence, note_input
from shelf.store.basis import Input, data_folder, digest_path
from shelf.store.code.sources import SHELF, Sources
from shelf.store.project import Project

_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen ")
# These read a project's files to import them or to report on them, and not to compute with them.
_BYSTANDERS = ("importlib", "runpy", "traceback", "warnings", "_py_warnings", "logging", "pdb")
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_LIBRARY, _PROJECT = "library", "project"


class Access:
    def __init__(self, project: Project, sources: Sources, script: Callable[[str], None]) -> None:
        """`script` is told of each of the project's Python files that another process is to run."""
        self.project, self.sources, self._script = project, sources, script
        data = data_folder()
        self._data = Sources(data) if data else None
        self._written: set[str] = set()
        self._digests: dict[tuple[str, str], tuple[Any, Any]] = {}

    def audit(self, event: str, arguments: tuple[Any, ...], frame: FrameType) -> None:
        match event:
            case "open" if arguments[2] & _WRITING:
                self._wrote(arguments[0])
            case "os.mkdir":
                self._wrote(arguments[0])
            case "os.rename":
                self._wrote(arguments[1])
            case "open" | "sqlite3.connect":
                self.saw(Input.FILES, arguments[0], frame)
            case "os.listdir" | "os.scandir":
                self.saw(Input.FOLDERS, arguments[0] or ".", frame)
            case "subprocess.Popen" | "os.system" if self._asker(frame) == _PROJECT:
                command = arguments[1 if event == "subprocess.Popen" else 0]
                words = command if isinstance(command, list | tuple) else [command]
                self.command(map(os.fsdecode, words), arguments[2:3])

    def command(self, words: Iterable[str], folder: tuple[Any, ...] = ()) -> None:
        """Another process cannot be watched, so whatever its command line names counts."""
        start = Path(os.fsdecode(folder[0]) if folder and folder[0] else ".")
        for word in {part.strip("'\"") for each in words for part in (each, *each.split())}:
            path = _absolute(start / word)
            label = self.sources.label(path) or ""
            if word.replace(".", "").isidentifier() and (module := self.sources.find(word)):
                self._script(module.label)
            elif os.path.isfile(path):  # noqa: PTH113 (a word may be too long for Path)
                if label.endswith(".py"):
                    self._script(label)
                else:
                    self.saw(Input.FILES, path)

    def saw(self, kind: Input, target: Any, frame: FrameType | None = None) -> None:
        path = _absolute(target)
        label = self.sources.label(path)
        in_data = self._data.label(path) if self._data else None
        if not (label or in_data) or path in self._written:
            return
        asker = self._asker(frame) if frame else _PROJECT
        if asker is None or (asker == _LIBRARY and _is_looking_around(kind, label, path)):
            return
        if in_data and not (label or "").startswith("lab/"):
            if kind is Input.FILES:
                self.note(Input.DATA_FILES, in_data, path)
        elif label and label.partition("/")[0] in ("lab", self.project.book_folder):
            self.note(kind, label, path)
        elif label and kind is not Input.PATHS:
            self.note(
                Input.OTHER_FILES if kind is Input.FILES else Input.OTHER_FOLDERS, label, path
            )

    def note(self, kind: Input, name: str, path: str) -> None:
        """A file is read again for its digest only if it has been touched since the last time."""
        try:
            status = Path(path).stat()
            stamp: Any = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        except OSError:
            stamp = None
        known = self._digests.get((kind, path))
        if known is None or known[0] != stamp:
            known = self._digests[kind, path] = (stamp, digest_path(kind, Path(path)))
        note_input(kind, name, known[1])

    def _wrote(self, target: Any) -> None:
        """What a run makes for itself is no input, though it may have looked for it first."""
        path = _absolute(target)
        if label := self.sources.label(path):
            self._written.add(path)
            forget_absence(label)

    def _asker(self, frame: FrameType | None) -> str | None:
        """Who made the call, looking past the standard library. None for shelf and bystanders."""
        while frame:
            file, name = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
            if name.partition(".")[0] in _BYSTANDERS or name.startswith("_frozen_importlib"):
                return None
            if file.startswith(f"{SHELF}{os.sep}"):
                if name != Project.__module__:
                    return None
            elif name == "__main__" or self.sources.label(file):
                return _PROJECT
            elif not file.startswith(_STANDARD_LIBRARY) or "-packages" in file:
                return _LIBRARY
            frame = frame.f_back
        return _LIBRARY


def _is_looking_around(kind: Input, label: str | None, path: str) -> bool:
    """Libraries search for plugins and settings, and read source for their messages."""
    return kind is Input.PATHS or label == "." or path.endswith(".py") or not Path(path).exists()


def _absolute(target: Any) -> str:
    """Empty for a file descriptor."""
    is_path = isinstance(target, str | bytes | os.PathLike)
    return os.path.abspath(os.fsdecode(target)) if is_path else ""  # noqa: PTH100
