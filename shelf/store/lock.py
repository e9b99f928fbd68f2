"""`book/cited.lock`: each cited value as it was accepted, and the sentences read against it."""

import json
import math
import re
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from shelf.errors import ShelfError
from shelf.store.precision import EXACT, Tolerance
from shelf.store.project import Project, refuse_conflict_marks, require_format, write_atomically

FORMAT = 2
_HEADER = f"# Written by `shelf accept`.\n# format {FORMAT}"
_ABOVE_READINGS = "# Each citing sentence, and the values that it was read against."
_ABOVE_ENTRIES = "# Each cited value, with its precision."
_STRING = r'"(?:[^"\\]|\\.)*+"'
_KEY = rf'(?:[^\s"]++|{_STRING}| (?!= ))++'
_ENTRY = re.compile(rf"({_KEY}) = ({_STRING}|[-+.\w]+|[\[{{].*[\]}}])(?: ±(\S+))?")
_READING = re.compile(rf"in ({_STRING}) ({_STRING}) (\w+) against (\[.*\]|\w+)")
_DECODER = json.JSONDecoder()
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Entry(NamedTuple):
    value: Any
    """A cited value, the labels of a row, or the keys of a record."""
    tolerance: Tolerance


class Reading(NamedTuple):
    """Someone accepted this sentence, table, worked example or widget against these values."""

    page: str
    opening: str
    identity: str
    basis: str
    """The values as a JSON list, in the order of their keys, or the digest of a long list."""


@dataclass
class Lock:
    entries: dict[str, Entry] = field(default_factory=dict)
    readings: set[Reading] = field(default_factory=set)
    holds_values_only: bool = False
    """Format 1 knew nothing of sentences, rows or the order of keys."""


def lock_path(project: Project) -> Path:
    return project.book / "cited.lock"


def read_lock(project: Project) -> Lock:
    path = lock_path(project)
    text, label = project.read_text(path) if path.exists() else "", project.label(path)
    refuse_conflict_marks(text, label)
    text = re.sub(r"\n +(against .*)", r" \1\n", text)
    lock, declared = Lock(), 1 if text.strip() else FORMAT
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line and not line.startswith("#"):
            try:
                _read_line(lock, line)
            except (ValueError, RecursionError):
                cause = "not `key = value ±precision`; delete the line and run `shelf accept`"
                raise ShelfError(label, number, cause) from None
            except KeyError as error:
                cause = f"duplicate key {error.args[0]}; keep one of the two lines"
                raise ShelfError(label, number, cause) from None
        elif found := re.fullmatch(r"# format (\d{1,9})", line):
            require_format(int(found[1]), FORMAT, label, number)
            declared = max(declared, int(found[1]))
    lock.holds_values_only = declared == 1 and not lock.readings
    return lock


def _read_line(lock: Lock, line: str) -> None:
    if parts := _READING.fullmatch(line):
        if parts[4].startswith("["):
            _decode(parts[4])
        lock.readings.add(Reading(_decode(parts[1]), _decode(parts[2]), parts[3], parts[4]))
    elif parts := _ENTRY.fullmatch(line):
        entry = Entry(_decode(parts[2]), _tolerance(parts[3]))
        if entry.value is None or (type(entry.value) is float and not math.isfinite(entry.value)):
            raise ValueError(line)
        if lock.entries.setdefault(parts[1], entry) != entry:
            raise KeyError(parts[1])
    else:
        raise ValueError(line)


def _decode(text: str) -> Any:
    """`json.loads`, without its search for white space, which doubles the time of a short value."""
    value, end = _DECODER.raw_decode(text)
    if end < len(text):
        raise ValueError(text)
    return value


@cache
def _tolerance(reach: str | None) -> Tolerance:
    if reach is None:
        return EXACT
    return Tolerance.parse(reach if reach.endswith("%") else float(reach))


def write_lock(project: Project, lock: Lock) -> None:
    # Git merges changes only if a line lies between them, so the values get a line of their own.
    readings = [
        f"in {_encode(page)} {_encode(opening)} {identity}\n  against {basis}\n"
        for page, opening, identity, basis in sorted(lock.readings, key=itemgetter(0, 2, 3))
    ]
    entries = [
        f"{key} = {_encode(value)}" + (f" {tolerance}" if tolerance.amount else "")
        for key, (value, tolerance) in sorted(lock.entries.items())
    ]
    lines = [_HEADER, "", _ABOVE_READINGS, "", *readings, _ABOVE_ENTRIES, *entries, ""]
    write_atomically(lock_path(project), "\n".join(lines))
