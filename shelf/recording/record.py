"""One run of a lab, from its command line to its result file."""

import argparse
import os
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError, Unavailable
from shelf.recording import provenance
from shelf.recording.lab import DEVICE_VARIABLE, Lab, Measure
from shelf.recording.plain import plain
from shelf.store.digests import digest_values
from shelf.store.keys import key_text, leaves
from shelf.store.precision import Precision
from shelf.store.project import Project, write_json
from shelf.store.results import EXECUTED, FORMAT, UNEXECUTED, Result
from shelf.store.scripts import Script

COULD_NOT_RUN = 3


def run_from_command_line(measure: Measure, probe: Measure | None) -> int:
    path = Path(sys.modules["__main__"].__file__ or "").resolve()
    project = Project(next(up for up in path.parents if up.name == "lab").parent)
    parser = argparse.ArgumentParser(
        prog=f"python -m lab.{path.stem}", description=sys.modules["__main__"].__doc__
    )
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda", "mps"])
    parser.add_argument("--out", type=Path, default=project.out, help="folder for the result")
    parser.add_argument("--probe", action="store_true", help="run only the probe (needs --out)")
    options = parser.parse_args()
    if options.probe and (probe is None or options.out.resolve() == project.out):
        parser.error("--probe needs a lab that has a probe, and --out with a scratch folder")
    os.environ[DEVICE_VARIABLE] = options.device
    target = options.out / f"{path.stem}.json"
    try:
        lab = Lab(project, Script(project, path), options.out)
        try:
            _record(lab, None if options.probe else measure, probe, target)
        except Unavailable as error:
            cause = provenance.without_private_paths(str(error), project)
            return _record_gap(lab, cause, target)
    except ShelfError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"{path.stem}: stopped; run it again to resume", file=sys.stderr)
        return 130
    return 0


def declarations(script: Script) -> dict[str, Any]:
    """The part of `_meta` that can be recorded again without a new run."""
    return {"question": script.question, "precision": script.precision, "varies": script.varies}


def _values(lab: Lab, measure: Measure) -> dict[str, Any]:
    lab.seed()
    returned, line = measure(lab), getattr(getattr(measure, "__code__", 0), "co_firstlineno", 1)
    if not isinstance(returned, dict) or "_meta" in returned:
        raise ShelfError(lab.script.label, line, "return a dict of values, with no key _meta")
    try:
        return plain(returned, finite=True)
    except TypeError as error:
        raise ShelfError(lab.script.label, line, str(error)) from None


def _record(lab: Lab, measure: Measure | None, probe: Measure | None, target: Path) -> None:
    # The probe goes first, as it does when replayed, and so fails before a long run, not after.
    probed = {"probe": _values(lab, probe)} if probe else {}
    started = time.perf_counter()
    values = _values(lab, measure) if measure else {}
    seconds = time.perf_counter() - started + lab.resumed_seconds
    notes = provenance.notes
    meta = {
        "format": FORMAT,
        "status": EXECUTED,
        "script": lab.script.label,
        "fingerprint": lab.script.fingerprint,
        "digest": digest_values(values),
        "inputs": {kind: notes.get(kind, {}) for kind in ("files", "results", "roster")},
        "date": datetime.now(UTC).date().isoformat(),
        "seconds": round(seconds, 1),
        "machine": provenance.describe_machine(),
        "dtypes": sorted(notes.get("dtypes", {})),
        "packages": provenance.package_versions(lab.project),
        "seeds": sorted(notes["seeds"].values()),
        "models": notes.get("models", {}),
        "data": notes.get("data", {}),
        **declarations(lab.script),
        **probed,
    }
    write_json(target, {"_meta": plain(meta), **values})
    lab.progress.discard()
    print(f"{lab.script.name}: recorded in {seconds:.0f} s", file=sys.stderr)
    _mention_floats_without_precision(lab.script, values | probed)


def _mention_floats_without_precision(script: Script, values: dict[str, Any]) -> None:
    precision = Precision(script.precision)
    bare = {
        key_text(tuple(0 if isinstance(step, int) else step for step in path)).replace("[0]", "[*]")
        for path, value in leaves(values)
        if precision.of(path, value) is None
    }
    if bare:
        print(
            f"{script.label}: no precision for {', '.join(sorted(bare)[:10])}; add it to "
            f"PRECISION, and `shelf run {script.name}` records it without measuring again",
            file=sys.stderr,
        )


def _record_gap(lab: Lab, cause: str, target: Path) -> int:
    script = lab.script
    if target.exists() and Result(lab.project, target).executed:
        print(f"{cause}\n{script.name}: not run; the earlier result stays", file=sys.stderr)
        return COULD_NOT_RUN
    meta = {"format": FORMAT, "status": UNEXECUTED, "cause": cause, "script": script.label}
    machine = provenance.describe_machine()
    write_json(target, {"_meta": meta | {"question": script.question, "machine": machine}})
    print(f"{cause}\n{script.name}: recorded as unexecuted", file=sys.stderr)
    return COULD_NOT_RUN
