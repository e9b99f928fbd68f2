"""One run of a lab, from its first measurement to its result file."""

import os
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from shelf.errors import DownloadFailed, ShelfError, Unavailable
from shelf.launching.findings import print_findings
from shelf.recording import provenance
from shelf.recording.lab import DEVICE_VARIABLE, Lab, Measure
from shelf.recording.libraries import versions
from shelf.recording.plain import plain
from shelf.recording.progress import Progress
from shelf.recording.watch import Watch
from shelf.store.basis import Present
from shelf.store.digests import digest_bytes, digest_in_order
from shelf.store.keys import key_text, leaves
from shelf.store.precision import Precision
from shelf.store.project import Project, readable_json, write_atomically
from shelf.store.results import EXECUTED, FORMAT, UNEXECUTED, Result, Results
from shelf.store.scripts import Script

COULD_NOT_RUN = 3
COULD_NOT_DOWNLOAD = 4


def missing_package(label: str, error: ModuleNotFoundError) -> str:
    return f"{label}:1: needs the package {error.name}; install the `workshop` extra, or it alone"


class Run:
    def __init__(self, project: Project, script: Script, watch: Watch, out: Path) -> None:
        self.project, self.script, self.watch = project, script, watch
        self.target = out / f"{script.name}.json"
        # One result must not be half of old code or libraries and half of new.
        code = {label: entry["definitions"] for label, entry in script.reach.record().items()}
        code = {label: definitions for label, definitions in code.items() if definitions}
        setting = [code, versions(script.reach.libraries), os.getenv(DEVICE_VARIABLE)]
        present = Present(Results(project), with_data=True)
        progress = Progress(out / ".progress" / f"{script.name}.jsonl", watch, present, setting)
        self.lab = Lab(project, script, watch, progress)

    def record(self, measure: Measure | None, probe: Measure | None) -> int:
        """The exit status."""
        try:
            meta, values = self._measure(measure, probe)
        except Unavailable as error:
            self._record_gap(provenance.without_private_paths(str(error), self.project))
            return COULD_NOT_DOWNLOAD if isinstance(error, DownloadFailed) else COULD_NOT_RUN
        self._store({"_meta": meta, **values})
        self.lab.progress.discard()
        print(f"{self.script.name}: recorded in {meta['seconds']:.0f} s", file=sys.stderr)
        self._mention_floats_without_precision(values | {"probe": meta.get("probe", {})})
        if measure:
            print_findings(self.project, self.script, self.target)
        return 0

    def _measure(
        self, measure: Measure | None, probe: Measure | None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        notes, probed = provenance.notes, {}
        # The probe goes first, as it does when replayed, and so fails before a long run, not after.
        if probe:
            probed = {"probe": self._values(probe), "probe_data": plain(notes.get("data", {}))}
        started = time.perf_counter()
        values = self._values(measure) if measure else {}
        seconds = time.perf_counter() - started + self.lab.resumed_seconds
        basis, folder = self.watch.basis(), self.project.label(self.project.out / self.script.name)
        meta = {
            "format": FORMAT,
            "status": EXECUTED,
            "script": self.script.label,
            "digest": digest_in_order(values),
            "date": datetime.now(UTC).date().isoformat(),
            "seconds": round(seconds, 1),
            "machine": provenance.describe_machine(),
            "dtypes": sorted(notes.get("dtypes", {})),
            "packages": versions(self.watch.reach.libraries) | notes.get("packages", {}),
            "seeds": sorted(notes["seeds"].values()),
            "models": notes.get("models", {}),
            "data": notes.get("data", {}),
            **self.script.declarations,
            **probed,
            **basis,
        }
        if attached := self.lab.attachments:
            meta["attachments"] = {f"{folder}/{n}": digest_bytes(x) for n, x in attached.items()}
        if not measure:
            meta["ran"] = sorted(self.watch.ran)
        return plain(meta), values

    def _values(self, measure: Measure) -> dict[str, Any]:
        self.lab.seed()
        returned = measure(self.lab)
        line = getattr(getattr(measure, "__code__", 0), "co_firstlineno", 1)
        if not isinstance(returned, dict) or "_meta" in returned:
            raise ShelfError(self.script.label, line, "return a dict of values, with no key _meta")
        try:
            return plain(returned, finite=True)
        except TypeError as error:
            raise ShelfError(self.script.label, line, str(error)) from None

    def _store(self, document: dict[str, Any]) -> None:
        try:
            text = readable_json(document, self.script.label)
        except ShelfError as error:
            cause = f"its result cannot be stored: {error.problem.message}"
            advice = "any earlier result and saved progress stay"
            raise ShelfError(self.script.label, 1, f"{cause}; {advice}") from None
        with self.project.locked(self.target.name):
            folder, replaced = self.target.with_suffix(""), self._attached_before()
            for name, content in self.lab.attachments.items():
                write_atomically(folder / name, content)
            write_atomically(self.target, text)
            for name in replaced - self.lab.attachments.keys():
                (folder / name).unlink(missing_ok=True)

    def _attached_before(self) -> set[str]:
        with suppress(ShelfError):
            attached = Result(self.project, self.target).meta.get("attachments", {})
            return {Path(label).name for label in attached}
        return set()

    def _mention_floats_without_precision(self, values: dict[str, Any]) -> None:
        precision = Precision(self.script.precision)
        bare = {
            key_text(tuple(0 if isinstance(x, int) else x for x in path)).replace("[0]", "[*]")
            for path, value in leaves(values)
            if precision.of(path, value) is None
        }
        if bare:
            print(
                f"{self.script.label}: no precision for {', '.join(sorted(bare)[:10])}; add it to "
                f"PRECISION, and `shelf run {self.script.name}` records it without measuring again",
                file=sys.stderr,
            )

    def _record_gap(self, cause: str) -> None:
        script = self.script
        if self.target.exists() and Result(self.project, self.target).executed:
            print(f"{cause}\n{script.name}: not run; the earlier result stays", file=sys.stderr)
            return
        meta = {"format": FORMAT, "status": UNEXECUTED, "cause": cause, "script": script.label}
        machine = provenance.describe_machine()
        self.lab.attachments.clear()
        self._store({"_meta": meta | {"question": script.question, "machine": machine}})
        print(f"{cause}\n{script.name}: recorded as unexecuted", file=sys.stderr)
