"""`shelf run`: bring results up to date, in the order that they need each other."""

from graphlib import CycleError, TopologicalSorter
from typing import Any

from shelf.checking.staleness import Change, changes_since
from shelf.commands.draw import draw
from shelf.commands.launch import run_lab
from shelf.errors import CitationError, ShelfError
from shelf.recording.record import COULD_NOT_RUN, declarations
from shelf.store.figures import figure_modules
from shelf.store.project import Project, write_json
from shelf.store.results import Result, Results
from shelf.store.scripts import Script


def in_dependency_order(project: Project, labs: dict[str, Script], names: list[str]) -> list[str]:
    """These labs and all that they need, each after those it reads."""
    needs: dict[str, list[str]] = {}
    waiting = list(names)
    for name in waiting:
        if name not in needs:
            needs[name] = sorted((labs[name].needs | _recorded_needs(project, name)) & labs.keys())
            waiting += needs[name]
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1]
        raise ShelfError(
            labs[circle[0]].label, 1, f"labs need each other: {' → '.join(circle)}"
        ) from None


def _recorded_needs(project: Project, name: str) -> set[str]:
    result = _readable(Results(project), name)
    return set(result.meta.get("inputs", {}).get("results", {})) if result else set()


def _readable(results: Results, name: str) -> Result | None:
    try:
        return results[name]
    except CitationError, ShelfError:
        return None


def run(
    project: Project, labs: dict[str, Script], names: list[str], *, force: bool, device: str
) -> int:
    failed: set[str] = set()
    order = in_dependency_order(project, labs, names)
    for name in order:
        if blocked := labs[name].needs & failed:
            print(f"{name}: not run, because {', '.join(sorted(blocked))} failed")
            failed.add(name)
        elif not _update(project, labs[name], force=force and name in names, device=device):
            failed.add(name)
    results = Results(project)
    modules = [
        module
        for module in figure_modules(project).values()
        if (stems := {stem for drawing in module.drawings for stem in drawing.stems})
        <= results.paths.keys()
        and (len(names) == len(labs) or stems & set(order))
    ]
    return max(draw(modules), int(bool(failed)))


def _update(project: Project, script: Script, *, force: bool, device: str) -> bool:
    results, name = Results(project), script.name
    # A broken file, or one from a newer shelf, is reported and not overwritten unasked.
    result = _readable(results, name) if force or name not in results else results[name]
    if not force and result and result.executed and "fingerprint" in result.meta:
        changes = changes_since(result, results)
        if changes.keys() <= {Change.DECLARATIONS}:
            if any(result.meta.get(key) != value for key, value in declarations(script).items()):
                update_meta(result, declarations(script))
                print(f"{name}: recorded its declarations again")
            else:
                print(f"{name}: up to date")
            return True
    print(f"{name}: running", flush=True)
    status = run_lab(project, name, "--device", device).returncode
    is_known_gap = status == COULD_NOT_RUN and result is not None and not result.executed
    return status == 0 or is_known_gap


def update_meta(result: Result, entries: dict[str, Any]) -> None:
    write_json(result.path, {"_meta": result.meta | entries, **result.values})
