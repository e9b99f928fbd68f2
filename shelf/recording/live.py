"""Recorded values for code that runs inside a project, such as a chapter's cells."""

from pathlib import Path
from typing import Any, cast

from shelf.errors import Unavailable
from shelf.recording.provenance import note_input, note_meta, noted_document
from shelf.store.basis import Input
from shelf.store.keys import KeyPath, parse_pattern
from shelf.store.precision import EXACT
from shelf.store.project import Project
from shelf.store.results import Results


def _open(key: str) -> tuple[Results, KeyPath]:
    """Notes what the key reads, so that the reader goes stale when that changes."""
    project = Project.around(Path.cwd())
    if project is None:
        raise Unavailable("no folder with book/ and lab/ is at or above the working directory")
    results, path = Results(project), cast(KeyPath, parse_pattern(key))
    stem = str(path[0])
    note_input(Input.RESULTS, stem, results[stem].digest if stem in results else None)
    if path[1:2] == ("_meta",):
        note_meta(results[stem], *map(str, path[2:3]))
    return results, path


def recorded(key: str) -> Any:
    """The value, list or record at a key such as `softmax.top[0].probability`."""
    results, path = _open(key)
    node = results.node(path)
    return node if path[1:] else noted_document(results[str(path[0])])


def assert_recorded(key: str, value: Any) -> None:
    """Fail unless a value computed now is the recorded one, within its recorded precision."""
    results, path = _open(key)
    expected = results.value(path)
    note_meta(results[expected.stem], "precision")
    value = value.item() if hasattr(value, "item") else value
    tolerance = expected.tolerance or EXACT
    if value != value or not tolerance.allows(expected.value, value):
        raise AssertionError(
            f"{key} is recorded as {expected.value!r} ({tolerance}), not {value!r}"
        )
