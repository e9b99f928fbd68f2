"""The recorded outputs of a chapter's cells, kept beside it as `NAME.outputs.json`."""

from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.store.basis import is_sound
from shelf.store.project import Project, readable_json, require_format, write_atomically

FORMAT = 2
Outputs = list[dict[str, Any]]


def outputs_path(chapter: Path) -> Path:
    return chapter.with_suffix(".outputs.json")


def read_outputs(project: Project, chapter: Path) -> tuple[dict[str, Any], list[Outputs]] | None:
    """The basis that the outputs were recorded on, with its `format`, and each cell's outputs."""
    path = outputs_path(chapter)
    if not path.exists():
        return None
    match document := project.read_json(path):
        case {"format": found}:
            require_format(found, FORMAT, project.label(path))
    match document:
        case {"basis": {"cells": list(cells)} as recorded, "outputs": list(outputs)}:
            is_whole = len(cells) == len(outputs) and all(isinstance(x, list) for x in outputs)
            if is_whole and is_sound(recorded):
                return recorded | {"format": document.get("format", 1)}, outputs
    cause = "not a file of recorded outputs; restore it from git or run `shelf record --force`"
    raise ShelfError(project.label(path), 1, cause)


def write_outputs(
    project: Project, chapter: Path, basis: dict[str, Any], outputs: list[Outputs]
) -> None:
    path, document = outputs_path(chapter), {"format": FORMAT, "basis": basis, "outputs": outputs}
    write_atomically(path, readable_json(document, project.label(path)))
