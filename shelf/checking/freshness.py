"""Whether a result, a figure or a chapter's outputs would be made from the same things today."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from shelf.errors import ShelfError
from shelf.pages.model import Page
from shelf.store import format1
from shelf.store.basis import Input, Present, describe_code, digest_path, is_sound, listed
from shelf.store.code.cells import cell_digests
from shelf.store.code.module import Module
from shelf.store.figures import Drawing, FigureModule
from shelf.store.outputs import read_outputs
from shelf.store.results import Result
from shelf.store.scripts import Script


class Change(Enum):
    VALUES = auto()
    CODE = auto()
    INPUTS = auto()
    DECLARATIONS = auto()


def changes_since(result: Result, present: Present) -> dict[Change, str]:
    """What has changed under a result since it was measured."""
    meta, changes = result.meta, dict[Change, str]()
    if not result.executed:
        return changes
    if not is_sound(meta) or not is_sound(meta.get("kept", {})):
        cause = "_meta is not as a lab writes it; restore the file from git"
        raise ShelfError(result.label, 1, cause)
    if edited := _edited(result, present):
        changes[Change.VALUES] = f"{listed(edited)} edited by hand"
    inputs = list(present.as_seen_by(result.format).changed_inputs(meta))
    if "script" in meta and meta.keys() & {"code", "fingerprint"}:
        module = present.sources.get(meta["script"])
        changed = changed_code(meta, module, present) if module else [f"{meta['script']} is gone"]
        if module and changed and "kept" in meta:
            changed = changed_code(meta["kept"], module, present)
            inputs += present.changed_inputs(meta["kept"])
        if changed:
            changes[Change.CODE] = listed(changed) + " changed" * bool(module)
        elif module:
            script = Script(present.sources, module)
            if (script.precision, script.varies) != (meta.get("precision"), meta.get("varies")):
                changes[Change.DECLARATIONS] = f"{script.label} declares another precision"
    if inputs:
        changes[Change.INPUTS] = f"{listed(list(dict.fromkeys(inputs)))} changed"
    return changes


def changed_code(record: Mapping[str, Any], script: Module, present: Present) -> list[str]:
    """Of a result's `_meta`, or of what `shelf keep` added to it."""
    if "code" in record:
        return describe_code(present.changed_code(record))
    return [script.label] * (format1.script_fingerprint(script) != record.get("fingerprint"))


def _edited(result: Result, present: Present) -> list[str]:
    sealed = result.meta.get("digest")
    is_whole = sealed is None or sealed == (
        result.unordered_digest if result.format == 1 else result.digest
    )
    return ["its values were"] * (not is_whole) + [
        f"{label} was"
        for label, digest in result.meta.get("attachments", {}).items()
        if present.digest(Input.FILES, label) != digest
    ]


def figure_faults(module: FigureModule, present: Present) -> dict[Drawing, str]:
    """Why each figure that cannot be trusted cannot."""
    version, drawn = module.recorded()
    old_code = format1.figure_code(present, module) if version == 1 else ""
    faults = {}
    for drawing in module.drawings:
        if (was := drawn.get(drawing.file.name)) is None:
            faults[drawing] = "it was never drawn"
            continue
        if version == 1:
            changes = format1.figure_changes(present, old_code, drawing, was)
        elif was.get("module") != module.label:
            changes = "its module moved"
        elif was.get("file") != digest_path(Input.FILES, drawing.file):
            changes = "its file changed"
        else:
            changes = present.changes(was)
        if changes:
            faults[drawing] = f"{changes} since it was drawn"
    return faults


def page_digests(page: Page) -> list[str]:
    """A cell that is not executed does nothing."""
    return cell_digests(["" if "skip-execution" in x.tags else x.source for x in page.cells])


def outputs_fault(page: Page, present: Present) -> tuple[int, str] | None:
    """The line of the first cell whose recorded outputs cannot be trusted, and why."""
    recorded = read_outputs(present.project, page.path)
    if recorded is None:
        return page.cells[0].line, "the outputs of this chapter's cells were never recorded"
    was, sources = recorded[0], [cell.source for cell in page.cells]
    is_old = was["format"] == 1
    now = format1.cell_digests(sources) if is_old else page_digests(page)
    if was["cells"] != now:
        pairs = zip(page.cells, now, [*was["cells"], None], strict=False)
        cell = next((cell for cell, new, old in pairs if new != old), page.cells[-1])
        return cell.line, "the cells have changed since their outputs were recorded"
    changes = format1.cell_changes(present, sources, was) if is_old else present.changes(was)
    return (page.cells[0].line, f"{changes} since the outputs were recorded") if changes else None
