"""Where a project keeps things, and how its files are read and written."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from shelf.errors import ShelfError

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 64
_SILENT_WAIT_SECONDS = 2
_CONTAINERS = frozenset([dict, list])
_CONFLICT_MARK = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[{}\[\]]')


@dataclass(frozen=True)
class Project:
    root: Path
    book_folder: str = "book"

    @classmethod
    def around(cls, start: Path) -> "Project | None":
        """The nearest project at or above a folder."""
        start = start.resolve()
        for folder in (start, *start.parents):
            if (folder / "book").is_dir() and (folder / "lab").is_dir():
                return cls(folder)
        return None

    @property
    def book(self) -> Path:
        return self.root / self.book_folder

    @property
    def lab(self) -> Path:
        return self.root / "lab"

    @property
    def out(self) -> Path:
        return self.lab / "out"

    def label(self, path: Path) -> str:
        """A path as messages and records spell it: from the root, with forward slashes."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """One process at a time for each name. A process that dies lets go."""
        # Imported late: a reader's notebook carries this module, and locks nothing.
        from filelock import FileLock, Timeout

        folder = self.out / ".progress"
        if not folder.is_dir():
            write_atomically(folder / ".gitignore", "*\n")
        lock = FileLock(folder / f"{quote(name, safe='')}.lock")
        try:
            lock.acquire(timeout=_SILENT_WAIT_SECONDS)
        except Timeout:
            print(f"waiting for another command to finish with {name}", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def read_text(self, path: Path) -> str:
        try:
            _refuse_size(path.stat().st_size, self.label(path))
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise ShelfError(self.label(path), line, "not UTF-8 text; save it as UTF-8") from None
        except OSError as error:
            raise ShelfError(self.label(path), 1, f"cannot be read: {error.strerror}") from None

    def read_json(self, path: Path) -> Any:
        return parse_json(self.read_text(path), self.label(path))


def _refuse_size(size: int, label: str) -> None:
    if size > MAX_FILE_BYTES:
        raise ShelfError(label, 1, f"larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_of(text: str, fragment: str) -> int:
    """The first line that holds a fragment, or 1."""
    return line_at(text, max(text.find(fragment), 0))


def refuse_conflict_marks(text: str, label: str) -> None:
    if mark := _CONFLICT_MARK.search(text):
        advice = "merge-conflict marks; keep one side of each conflict and delete the marks"
        raise ShelfError(label, line_at(text, mark.start()), advice)


def parse_json(text: str, label: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        record = dict(pairs)
        if len(record) < len(pairs):
            _refuse_structure(text, label)
        return record

    try:
        document = json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        refuse_conflict_marks(text, label)
        cause = "the file ends too early" if error.pos >= len(text.rstrip()) else error.msg
        advice = f"broken JSON ({cause}); restore the file from git or produce it again"
        raise ShelfError(label, error.lineno, advice) from None
    except RecursionError:
        _refuse_structure(text, label)
        raise
    except ValueError:
        line = line_at(text, long.start()) if (long := re.search(r"\d{4000}", text)) else 1
        raise ShelfError(label, line, "a number with thousands of digits") from None
    if _too_deep(document):
        _refuse_structure(text, label)
    return document


def _too_deep(document: Any) -> bool:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(MAX_NESTING):
        contents = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for child in chain.from_iterable(contents) if type(child) in _CONTAINERS]
        if not level:
            break
    return bool(level)


def _refuse_structure(text: str, label: str) -> None:
    """Find the line of a repeated key or of too deep a nesting, which `json` does not report."""
    open_containers: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in "{[":
            open_containers.append(set())
            if len(open_containers) > MAX_NESTING:
                cause = f"nested deeper than the limit of {MAX_NESTING} levels"
                raise ShelfError(label, line_at(text, token.start()), cause)
        elif token[0] in "}]":
            open_containers.pop()
        elif token[2]:
            key = json.loads(token[1])
            if key in open_containers[-1]:
                cause = f"duplicate key {token[1]}; keep one of the two"
                raise ShelfError(label, line_at(text, token.start()), cause)
            open_containers[-1].add(key)


def require_format(found: object, supported: int, label: str, line: int = 1) -> None:
    if type(found) is not int or found < 1:
        raise ShelfError(label, line, f"format {found!r} is not a format number")
    if found > supported:
        cause = f"format {found} is newer than this shelf reads ({supported}); upgrade shelf"
        raise ShelfError(label, line, cause)


def json_text(value: Any, indent: str = "") -> str:
    """JSON that diffs well: short records and lists of numbers keep to one line."""
    flat = json.dumps(value, ensure_ascii=False, allow_nan=False)
    if len(flat) <= 100 or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{json_text(key)}: {json_text(child, inner)}" for key, child in value.items()]
    elif all(isinstance(child, int | float) for child in value):
        return flat
    else:
        lines = [json_text(child, inner) for child in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader, or a kill at any moment, finds the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(_encoded(content) if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def readable_json(value: Any, label: str) -> bytes:
    """A file's content, refused now if it would be refused when read."""
    text = json_text(value) + "\n"
    _refuse_size(len(content := _encoded(text)), label)
    parse_json(text, label)
    return content


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json_text(value) + "\n")
