"""The object that a lab's `measure` function is handed."""

import os
import random
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from shelf.errors import ShelfError, Unavailable
from shelf.recording import provenance
from shelf.recording.plain import plain
from shelf.recording.progress import Progress
from shelf.store.digests import digest_file, digest_values, fingerprint
from shelf.store.project import Project
from shelf.store.results import Results
from shelf.store.roster import Roster
from shelf.store.scripts import Script

Item = TypeVar("Item")
Measure = Callable[["Lab"], dict[str, Any]]
DEVICE_VARIABLE = "LAB_DEVICE"
DEFAULT_SEED = 0


class Lab:
    def __init__(self, project: Project, script: Script, out: Path) -> None:
        self.project = project
        self.script = script
        self.progress = Progress(out / ".progress" / f"{script.name}.jsonl")
        self.resumed_seconds = 0.0
        self._seed = DEFAULT_SEED
        self._steps: list[str] = []
        self._roster = Roster(project)
        # The kit counts here too: one result must not be half of old code and half of new.
        self._code = [fingerprint(module) for module in provenance.loaded_code(project)]

    @staticmethod
    def main(measure: Measure, probe: Measure | None = None) -> None:
        """Run a lab from its command line, and record what `measure` returns."""
        from shelf.recording.record import run_from_command_line

        sys.exit(run_from_command_line(measure, probe))

    def seed(self, seed: int = DEFAULT_SEED) -> int:
        """Seed Python, NumPy and torch, record the seed, and return it for other generators."""
        self._seed = int(seed)
        provenance.note("seeds", str(seed), self._seed)
        _seed_everything(self._seed)
        return seed

    def input(self, name: str) -> Path:
        """The path of a file in `lab/inputs`. The result goes stale when that file changes."""
        folders = (self.project.root / self.script.label).parents
        places = [up / "inputs" / name for up in folders if up.is_relative_to(self.project.lab)]
        path = next(filter(Path.is_file, places), places[0])
        if not path.is_file():
            raise ShelfError(self.script.label, self._calling_line(), f"no file lab/inputs/{name}")
        provenance.note("files", self.project.label(path), digest_file(path))
        return path

    def result(self, stem: str) -> Any:
        """Another lab's values. The result goes stale when they change."""
        results = Results(self.project)
        if stem not in results:
            cause = f"needs lab/out/{stem}.json; run `shelf run {stem}` first"
            raise ShelfError(self.script.label, self._calling_line(), cause)
        if not results[stem].executed:
            raise Unavailable(f"needs the lab {stem}, which is unexecuted")
        provenance.note("results", stem, results[stem].digest)
        return results[stem].values

    def each(self, step: str, items: Iterable[Item], work: Callable[[Item], Any]) -> list[Any]:
        """`[work(item) for item in items]` with a progress bar, saved piece by piece.

        Items and what `work` returns are plain data. Each piece has its own seed, so a resumed
        run gives the values of an unbroken one.
        """
        from rich.console import Console
        from rich.progress import track

        self._steps.append(step)
        outer_seed = self._seed
        setting: list[Any] = [self._code, self._steps, outer_seed, os.getenv(DEVICE_VARIABLE)]
        setting += [provenance.notes.get(section) for section in ("files", "results", "data")]
        prefix = digest_values(setting)
        values = []
        for index, item in enumerate(track(list(items), step, console=Console(stderr=True))):
            key = digest_values([prefix, index, plain(item)])
            piece = self.progress.pieces.get(key)
            if piece and self._still_holds(piece["notes"]):
                self.resumed_seconds += piece["seconds"]
                provenance.restore(piece["notes"])
            else:
                _seed_everything(outer_seed + index)
                started = time.perf_counter()
                piece = {"key": key, "value": plain(work(item)), "notes": provenance.notes}
                self.progress.save(piece | {"seconds": time.perf_counter() - started})
            values.append(piece["value"])
        self._seed = outer_seed
        _seed_everything(outer_seed + len(values))
        return values

    def _still_holds(self, notes: provenance.Notes) -> bool:
        """Whether the models and inputs that a saved piece used are still today's."""
        root, results = self.project.root, Results(self.project) if "results" in notes else None
        return (
            all(self._roster.digest(role) == was for role, was in notes.get("roster", {}).items())
            and all(
                (root / name).is_file() and digest_file(root / name) == was
                for name, was in notes.get("files", {}).items()
            )
            and all(
                results and stem in results and results[stem].digest == was
                for stem, was in notes.get("results", {}).items()
            )
        )

    @staticmethod
    def _calling_line() -> int:
        return sys._getframe(2).f_lineno


def use_model(project: Project, role: str) -> dict[str, Any]:
    """A role's roster entry, noted as something that the running lab rests on."""
    roster = Roster(project)
    entry = roster[role]
    provenance.note("roster", role, roster.digest(role))
    described = {key: entry[key] for key in ("name", "id", "revision") if key in entry}
    provenance.note("models", role, provenance.notes.get("models", {}).get(role, {}) | described)
    return entry


def _seed_everything(seed: int) -> None:
    # Only libraries that the lab itself has imported are seeded: shelf depends on neither.
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
