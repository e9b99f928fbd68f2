"""`python -m shelf.launching SCRIPT`: what `shelf run` starts, and a lab run by hand becomes."""

import argparse
import errno
import os
import sys
from contextlib import nullcontext
from pathlib import Path

from shelf.errors import ShelfError
from shelf.launching.record import Run, missing_package
from shelf.recording.lab import DEVICE_VARIABLE, Lab, Measure
from shelf.recording.watch import Watch
from shelf.store.code.module import MAIN
from shelf.store.project import Project
from shelf.store.scripts import Script

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def launch(path: Path) -> int:
    folder = next((above for above in path.parents if above.name == "lab"), path.parent)
    project = Project(folder.parent)
    label = project.label(path)
    try:
        _run_watched(project, label)
    except ShelfError as error:
        print(error, file=sys.stderr)
    except ModuleNotFoundError as error:
        print(missing_package(label, error), file=sys.stderr)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        advice = "any earlier result and saved progress stay, so make room and run it again"
        print(f"{label}:1: cannot write ({error.strerror}); {advice}", file=sys.stderr)
    except KeyboardInterrupt:
        print(f"{path.stem}: stopped; run it again to resume", file=sys.stderr)
        return 130
    return 1


def _run_watched(project: Project, label: str) -> None:
    """Ends in `SystemExit`, raised by the script's call to `Lab.main`."""
    watch = Watch(project)
    module = watch.sources.get(label)
    if module is None:
        raise ShelfError(label, 1, "not a script of the project; a lab stands under lab/")
    script = Script(watch.sources, module)
    # All that it can reach is read before any of it runs, so a later edit cannot pass as run.
    watch.reach.add(module, MAIN)

    def run(measure: Measure, probe: Measure | None) -> int:
        options = _options(project, script, has_probe=probe is not None)
        os.environ[DEVICE_VARIABLE] = options.device
        is_shared = options.out.resolve() == project.out
        with project.locked(f"the lab {script.name}") if is_shared else nullcontext():
            return Run(project, script, watch, options.out).record(
                None if options.probe else measure, probe
            )

    Lab.runner = run
    watch.start()
    watch.imports.execute(label, "__main__")
    raise ShelfError(label, 1, "the script ended without calling Lab.main")


def _options(project: Project, script: Script, *, has_probe: bool) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog=f"python -m {script.module.package}.{script.name}",
        description=sys.modules["__main__"].__doc__,
    )
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda", "mps"])
    parser.add_argument("--out", type=Path, default=project.out, help="folder for the result")
    parser.add_argument("--probe", action="store_true", help="run only the probe (needs --out)")
    options = parser.parse_args()
    if options.probe and (not has_probe or options.out.resolve() == project.out):
        parser.error("--probe needs a lab that has a probe, and --out with a scratch folder")
    return options


if __name__ == "__main__":
    # The lab takes this module's place as `__main__`.
    del sys.argv[0]
    sys.exit(launch(Path(sys.argv[0]).resolve()))
