"""`shelf run`: bring results up to date, in the order that they need each other."""

from datetime import UTC, datetime
from graphlib import CycleError, TopologicalSorter
from typing import Any

from shelf.checking.freshness import Change, changed_code, changes_since
from shelf.commands.draw import draw
from shelf.commands.replay import replay, run_lab
from shelf.commands.verify import name_changed_libraries, print_list
from shelf.errors import CitationError, ShelfError
from shelf.launching.record import COULD_NOT_DOWNLOAD, COULD_NOT_RUN
from shelf.store.basis import Present
from shelf.store.code.reach import Reach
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
            continue
        # A second `shelf run` waits here, and then finds the result up to date.
        with project.locked(f"updating {name}"):
            if not _update(project, labs[name], force=force and name in names, device=device):
                failed.add(name)
    results = Results(project)
    modules = [
        name
        for name, module in figure_modules(project).items()
        if (stems := {stem for drawing in module.drawings for stem in drawing.stems})
        <= results.paths.keys()
        and (len(names) == len(labs) or stems & set(order))
    ]
    return max(draw(project, modules), int(bool(failed)))


def _update(project: Project, script: Script, *, force: bool, device: str) -> bool:
    present, name = Present(Results(project), with_data=True), script.name
    results = present.results
    # A broken file, or one from a newer shelf, is reported and not overwritten unasked.
    result = _readable(results, name) if force or name not in results else results[name]
    if not force and result and _stands(result, script, present, device):
        return True
    print(f"{name}: running", flush=True)
    status = run_lab(project, script, "--device", device).returncode
    if status in (COULD_NOT_RUN, COULD_NOT_DOWNLOAD):
        return result is not None and not result.executed
    if status:
        return False
    present = Present(Results(project), with_data=True)
    changes = changes_since(present.results[name], present)
    if changes.keys() - {Change.DECLARATIONS}:
        print(f"{name}: {'; '.join(changes.values())} while it ran; run it again")
        return False
    return True


def _stands(result: Result, script: Script, present: Present, device: str) -> bool:
    """Whether it needs no new run. What can be recorded without one is recorded."""
    meta = result.meta
    if not result.executed or not meta.keys() & {"code", "fingerprint"}:
        return False
    changes = changes_since(result, present)
    if changes.keys() - {Change.DECLARATIONS}:
        print(f"{script.name}: {'; '.join(changes.values())}")
        return False
    updated = meta | script.declarations
    module = present.sources.get(meta["script"])
    if "kept" in meta and module and not changed_code(meta, module, present):
        del updated["kept"]
    if libraries := name_changed_libraries(result):
        only_probe = "probe" in meta
        outcome = replay(present.project, script, result, only_probe=only_probe, device=device)
        if outcome.faults:
            print_list(f"{script.name}: it gives other values now", outcome.faults)
            return False
        verdict = f"not replayed: {outcome.skipped}" if outcome.skipped else "reproduced"
        print(f"{script.name}: {verdict}")
        if not outcome.skipped:
            known = meta.get("replayed", {}).get("packages", {})
            updated["replayed"] = {"date": today(), "packages": known | libraries}
    if updated != meta:
        if "code" in meta and "kept" not in updated:
            # The same definitions in today's text, which spares each check from parsing it.
            reach = Reach(present.sources)
            reach.add_recorded(meta["code"])
            updated["code"] = reach.record()
        replace_meta(present.project, result, updated)
    is_declared = all(meta.get(key) == value for key, value in script.declarations.items())
    print(f"{script.name}: {'up to date' if is_declared else 'recorded its declarations again'}")
    return True


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def replace_meta(project: Project, result: Result, meta: dict[str, Any]) -> None:
    """Unless another command has written the file since it was read."""
    with project.locked(result.path.name):
        if Result(project, result.path).document != result.document:
            cause = "another command wrote this meanwhile, and its version stays"
            raise ShelfError(result.label, 1, cause)
        write_json(result.path, {"_meta": meta, **result.values})
