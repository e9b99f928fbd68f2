"""`shelf keep`: stand by results whose code changed, and say why and what is unproved."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shelf.checking.freshness import Change, changes_since
from shelf.commands.replay import Replay, replay
from shelf.commands.run import replace_meta, today
from shelf.commands.verify import print_list
from shelf.errors import ShelfError
from shelf.store.basis import Input, Present
from shelf.store.code.mentions import FUNCTIONS
from shelf.store.code.module import EVERYTHING, MAIN, TOP_LEVEL
from shelf.store.code.reach import Name, Reach
from shelf.store.project import Project
from shelf.store.results import FORMAT, Result, Results
from shelf.store.scripts import Script

_READERS = {"input", "open", "glob", "rglob", "iterdir", "listdir", "read_text", "read_bytes"}


def keep(project: Project, scripts: list[Script], reason: str) -> int:
    status = 0
    for script in scripts:
        try:
            status |= _keep(project, script, reason)
        except ShelfError as error:
            print(error)
            status = 1
    return status


def _keep(project: Project, found: Script, reason: str) -> int:
    present, name = Present(Results(project), with_data=True), found.name
    if name not in present.results:
        raise ShelfError(found.label, 1, f"it has no result to keep; run `shelf run {name}`")
    result = present.results[name]
    changes = changes_since(result, present)
    if others := [changes[kind] for kind in (Change.VALUES, Change.INPUTS) if kind in changes]:
        cause = f"{'; '.join(others)}, and only changed code can be kept"
        raise ShelfError(result.label, 1, f"{cause}; run `shelf run {name}`")
    if Change.CODE not in changes:
        print(f"{name}: its code has not changed, so there is nothing to keep")
        return 0
    # Read before the probe runs, so that an edit made meanwhile is not kept with the rest.
    script = Script(present.sources, present.sources.get(found.label) or found.module)
    reach = script.reach
    reach.add_recorded(result.meta.get("code", {}))
    outcome = Replay(skipped="the lab has none")
    if "probe" in result.meta:
        outcome = replay(project, script, result, only_probe=True, device="auto")
    if outcome.faults:
        heading = f"{script.label}:1: its probe gives other values now; run `shelf run {name}`"
        print_list(heading, outcome.faults)
        return 1
    probed = outcome.again.meta if outcome.again else {}
    reach.add_recorded(probed.get("code", {}))
    unexecuted = _unexecuted(reach, _changed(result, script, reach), probed.get("ran", []))
    kept = {
        "reason": reason,
        "date": today(),
        "probe": f"not run: {outcome.skipped}" if outcome.skipped else "passed",
        "unexecuted": [f"{label}: {definition}" for label, definition in unexecuted],
        "code": reach.record(),
        "inputs": _inputs(script, unexecuted, probed.get("inputs", {}), present),
    }
    meta = _in_todays_format(result, present) | script.declarations
    replace_meta(project, result, meta | {"script": script.label, "kept": kept})
    print(f"{name}: kept (probe {kept['probe']})")
    if unexecuted:
        print("Changed, and not executed by a probe:", *kept["unexecuted"], sep="\n    ")
    return 0


def _in_todays_format(result: Result, present: Present) -> dict[str, Any]:
    """An older shelf must refuse the file by name, and not misjudge it. Its digests hold today."""
    meta: dict[str, Any] = result.meta | {"format": FORMAT, "digest": result.digest}
    inputs = meta.get("inputs", {})
    upstream = {stem: present.digest(Input.RESULTS, stem) for stem in inputs.get("results", {})}
    return meta | {"inputs": inputs | {"results": upstream}}


def _changed(result: Result, script: Script, reach: Reach) -> list[Name]:
    """Since it was measured. Format 1 cannot tell which part of the script that is."""
    if "code" not in result.meta:
        return [name for name in reach.reached if name[0] == script.label and reach.digest(*name)]
    measured = result.meta["code"]
    return [
        (label, name)
        for label, name in reach.reached
        if reach.digest(label, name) != measured.get(label, {}).get("definitions", {}).get(name)
    ]


def _unexecuted(reach: Reach, changed: list[Name], ran: list[list[str]]) -> list[Name]:
    """A function counts as executed if it ran, and anything else if code that ran names it."""
    executed = {(label, name) for label, name in ran}
    waiting = sorted(executed)
    for name in waiting:
        for other in reach.leads_to.get(name, set()) - executed:
            nodes = reach.modules[other[0]].definitions.get(other[1])
            if nodes and not any(isinstance(node, FUNCTIONS) for node in nodes.nodes):
                executed.add(other)
                waiting.append(other)
    always = (TOP_LEVEL, MAIN, EVERYTHING) if ran else (EVERYTHING,)
    return sorted(name for name in changed if name not in executed and name[1] not in always)


def _inputs(
    script: Script, unexecuted: list[Name], probed: dict[str, Any], present: Present
) -> dict[str, dict[str, Any]]:
    """What the probe read, and all that the code which it did not run might."""
    inputs: dict[str, dict[str, Any]] = defaultdict(dict, probed)
    for kind, name in sorted(set(_possible_inputs(script, unexecuted, present))):
        inputs[kind][name] = present.digest(kind, name)
    return {str(kind): entries for kind, entries in inputs.items() if entries}


def _possible_inputs(
    script: Script, unexecuted: list[Name], present: Present
) -> Iterator[tuple[Input, str]]:
    project, reach = present.project, Reach(script.sources)
    for label, name in unexecuted:
        reach.add(script.reach.modules[label], name)
    words = {word for _, each in reach.mentions() for word in each.strings | each.attributes}
    words |= {chain[0] for _, each in reach.mentions() for chain in each.chains}
    yield from ((Input.RESULTS, x) for x in words & present.results.paths.keys() - {script.name})
    yield from ((Input.ROSTER, role) for role in words & present.roster.roles.keys())
    # A changed constant may name a file that unchanged code reads.
    for word in filter(str.isprintable, words):
        for folder in (project.root, *script.input_folders()):
            named = script.sources.label(str(folder / word))
            if named and not word.endswith(".py") and (folder / word).is_file():
                yield Input.FILES, named
    if words & _READERS:
        for folder in filter(Path.is_dir, script.input_folders()):
            for path in (folder, *folder.rglob("*")):
                if named := script.sources.label(str(path)):
                    yield Input.FOLDERS if path.is_dir() else Input.FILES, named
