"""Runs a lab again in scratch space, and compares what it gives with its result."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shelf.citing.citations import show
from shelf.launching.record import COULD_NOT_DOWNLOAD, COULD_NOT_RUN
from shelf.recording.lab import launch_command
from shelf.store.keys import KeyPath, key_text, leaves
from shelf.store.precision import Tolerance
from shelf.store.project import Project
from shelf.store.results import Result
from shelf.store.scripts import Script

_LAST_WORDS = 7
_QUIET_SECONDS = 60
_ROUNDING = Tolerance.parse("0.0001%")
"""For a float with no recorded precision."""


@dataclass
class Replay:
    skipped: str = ""
    compared: int = 0
    faults: list[str] = field(default_factory=list)
    varied: list[str] = field(default_factory=list)
    again: Result | None = None


def run_lab(
    project: Project, script: Script, *options: str, **streams: Any
) -> subprocess.CompletedProcess[str]:
    command = [*launch_command(project.root / script.label), *options]
    return subprocess.run(command, cwd=project.root, text=True, errors="replace", **streams)


def replay(
    project: Project, script: Script, result: Result, *, only_probe: bool, device: str
) -> Replay:
    if not result.executed:
        return Replay(skipped=f"it is unexecuted ({result.meta.get('cause')})")
    is_quiet = only_probe or result.meta.get("seconds", 0) < _QUIET_SECONDS
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--device", device, "--out", scratch, *["--probe"] * only_probe]
        errors = subprocess.PIPE if is_quiet else None
        process = run_lab(project, script, *options, stdout=subprocess.DEVNULL, stderr=errors)
        written = Path(scratch, result.path.name)
        if not written.exists():
            last_words = (process.stderr or "").strip().splitlines()[-_LAST_WORDS:]
            return Replay(faults=[f"the lab failed with status {process.returncode}", *last_words])
        again = Result(Project(Path(scratch)), written)
    if process.returncode == COULD_NOT_RUN:
        return Replay(skipped=again.meta["cause"])
    if process.returncode == COULD_NOT_DOWNLOAD:
        return Replay(faults=[again.meta["cause"]])
    outcome = Replay(faults=list(_other_data(result, again, only_probe)), again=again)
    _compare(result, _measured(result, only_probe), _measured(again, only_probe), outcome)
    return outcome


def _measured(result: Result, only_probe: bool) -> dict[KeyPath, Any]:
    probe = dict(leaves(result.meta.get("probe", {}), ("probe",)))
    return probe if only_probe else dict(leaves(result.values)) | probe


def _other_data(result: Result, again: Result, only_probe: bool) -> Iterator[str]:
    is_known = not only_probe or "probe_data" in result.meta
    before = result.meta.get("probe_data" if only_probe and is_known else "data", {})
    for name, now in again.meta.get("data", {}).items():
        was = before.get(name, now)
        # Format 1 does not say what the probe read, which may be a part of what the lab did.
        is_comparable = is_known or was.get("size") == now.get("size")
        if is_comparable and any(was.get(key) != now.get(key) for key in ("size", "digest")):
            yield f"the records of {name} are not the ones that were measured"


def _compare(
    result: Result, before: dict[KeyPath, Any], now: dict[KeyPath, Any], outcome: Replay
) -> None:
    for path in before | now:
        outcome.compared += 1
        tolerance = result.precision.of(path, before.get(path)) or _ROUNDING
        if path in before and path in now and tolerance.allows(before[path], now[path]):
            continue
        was, found = (show(side[path]) if path in side else "absent" for side in (before, now))
        line = f"{key_text(path)}: recorded {was} ({tolerance}), now {found}"
        (outcome.varied if result.varies(path) else outcome.faults).append(line)
    if before.keys() == now.keys():
        steady = ([path for path in side if not result.varies(path)] for side in (before, now))
        moved = (old for old, new in zip(*steady, strict=True) if old != new)
        outcome.faults += [f"{key_text(path)}: the keys come in another order" for path in moved][
            :1
        ]
