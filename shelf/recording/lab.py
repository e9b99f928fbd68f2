"""The object that a lab's `measure` function is handed."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar

from shelf.errors import ShelfError, Unavailable
from shelf.recording import provenance
from shelf.recording.plain import plain
from shelf.recording.progress import Progress
from shelf.recording.watch import Watch
from shelf.store.basis import Input
from shelf.store.digests import digest_in_order, digest_values
from shelf.store.project import Project
from shelf.store.results import Results
from shelf.store.roster import Roster
from shelf.store.scripts import Script

Measure = Callable[["Lab"], dict[str, Any]]
DEVICE_VARIABLE = "LAB_DEVICE"
DEFAULT_SEED = 0


def launch_command(script: Path) -> list[str]:
    return [sys.executable, "-P", "-m", "shelf.launching", str(script)]


class Lab:
    runner: ClassVar[Callable[[Measure, Measure | None], int] | None] = None
    """Set by the launcher, before it starts the script."""

    def __init__(self, project: Project, script: Script, watch: Watch, progress: Progress) -> None:
        self.project, self.script, self.progress = project, script, progress
        self.attachments: dict[str, bytes] = {}
        self.resumed_seconds = 0.0
        self._watch = watch
        self._seed = DEFAULT_SEED
        self._steps = ""
        self._is_in_a_piece = False

    @staticmethod
    def main(measure: Measure, probe: Measure | None = None) -> None:
        """Run a lab from its command line, and record what `measure` returns."""
        if Lab.runner:
            sys.exit(Lab.runner(measure, probe))
        # Nobody has watched this process import its code, so start again under the launcher.
        script = Path(sys.modules["__main__"].__file__ or "").resolve()
        command = [*launch_command(script), *sys.argv[1:]]
        os.environ["PYTHONPATH"] = os.pathsep.join(
            filter(None, [sys.path[0], os.getenv("PYTHONPATH")])
        )
        sys.stdout.flush()
        if os.name == "posix":
            os.execv(sys.executable, command)
        sys.exit(subprocess.call(command))

    def seed(self, seed: int = DEFAULT_SEED) -> int:
        """Seed Python, NumPy and torch, record the seed, and return it for other generators."""
        self._seed = int(seed)
        provenance.note("seeds", str(seed), self._seed)
        _seed_everything(self._seed)
        return seed

    def input(self, name: str) -> Path:
        """A file in the nearest `inputs` folder that has it. A change makes the result stale."""
        places = [folder / name for folder in self.script.input_folders()]
        for path in places:
            if path.is_file():
                self._watch.access.note(Input.FILES, self.project.label(path), str(path))
                return path
            provenance.note_input(Input.PATHS, self.project.label(path), path.exists())
        cause = f"no file {self.project.label(places[0])}"
        raise ShelfError(self.script.label, self._calling_line(), cause)

    def result(self, stem: str) -> Any:
        """Another lab's values. The result goes stale when they change."""
        results = Results(self.project)
        provenance.note_input(
            Input.RESULTS, stem, results[stem].digest if stem in results else None
        )
        if stem not in results:
            cause = f"needs lab/out/{stem}.json; run `shelf run {stem}` first"
            raise ShelfError(self.script.label, self._calling_line(), cause)
        if not results[stem].executed:
            raise Unavailable(f"needs the lab {stem}, which is unexecuted")
        return results[stem].values

    def attach(self, name: str, content: bytes) -> str:
        """Store a file with the result, in `lab/out/RESULT/`. Returns its path from the root."""
        if not name or Path(name).name != name or name.startswith(".") or self._is_in_a_piece:
            cause = f"cannot attach {name!r}: give a plain file name, and not within `lab.each`"
            raise ShelfError(self.script.label, self._calling_line(), cause)
        self.attachments[name] = content
        return self.project.label(self.project.out / self.script.name / name)

    def each[Item](
        self, step: str, items: Iterable[Item], work: Callable[[Item], Any]
    ) -> list[Any]:
        """`[work(item) for item in items]` with a progress bar, saved piece by piece.

        Items and what `work` returns are plain data. Each piece has its own seed, so a resumed
        run gives the values of an unbroken one.
        """
        from rich.console import Console
        from rich.progress import track

        self._steps = digest_values([self._steps, step])
        outer_seed, was_in_a_piece, items = self._seed, self._is_in_a_piece, list(items)
        read = [provenance.notes.get(section) for section in (Input.FILES, Input.RESULTS, "data")]
        prefix = digest_values([self._steps, outer_seed, read])
        values = []
        for index, item in enumerate(track(items, step, console=Console(stderr=True))):
            key = digest_in_order([prefix, index, plain(item)])
            if piece := self.progress.resume(key):
                self.resumed_seconds += piece["seconds"]
                values.append(piece["value"])
                continue
            _seed_everything(outer_seed + index)
            started, self._is_in_a_piece = time.perf_counter(), True
            values.append(plain(work(item)))
            self._is_in_a_piece = was_in_a_piece
            self.progress.save(key, values[-1], time.perf_counter() - started)
        self._seed = outer_seed
        _seed_everything(outer_seed + len(values))
        return values

    @staticmethod
    def _calling_line() -> int:
        return sys._getframe(2).f_lineno


def use_model(project: Project, role: str) -> dict[str, Any]:
    """A role's roster entry, noted as something that the running lab rests on."""
    roster = Roster(project)
    provenance.note_input(Input.ROSTER, role, roster.digest(role))
    entry = roster[role]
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
