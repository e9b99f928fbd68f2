"""Whether the cost of the gate's awkward cases grows with the work, and no faster.

python -m benchmarks.growth [--times 10]
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import typer

from benchmarks.cost import PROGRAMS

LAB = """\
import os
from shelf import Lab

def measure(lab):
    corpus = lab.input("corpus.txt").read_text()
    rows = lab.each("rows", range({items}), lambda n: lab.input(f"{{n}}.txt").read_text())
    if os.getenv("STOP"):
        os._exit(1)
    return {{"size": len(corpus) + len(rows)}}

if __name__ == "__main__":
    Lab.main(measure)
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def seconds(root: Path, command: str, expected: str, **environment: str) -> float:
    """Of a whole command, which must print what is expected of it."""
    started = time.perf_counter()
    process = subprocess.run(
        [PROGRAMS / "shelf", command], cwd=root, env=os.environ | environment, capture_output=True
    )
    if expected.encode() not in process.stdout + process.stderr:
        raise SystemExit(f"shelf {command} did not say {expected!r}")
    return time.perf_counter() - started


def resuming(root: Path, scale: int) -> dict[str, float]:
    items = 500 * scale
    write(root / "lab/long.py", LAB.format(items=items))
    write(root / "lab/inputs/corpus.txt", "a" * 2_000_000 * scale)
    for item in range(items):
        write(root / f"lab/inputs/{item}.txt", str(item))
    return {
        "A run of 500 pieces with an input each, seconds": seconds(root, "run", "rows", STOP="1"),
        "Its progress file, kB": (root / "lab/out/.progress/long.jsonl").stat().st_size / 1e3,
        "Resuming it, seconds": seconds(root, "run", "long: recorded"),
    }


def missing_keys(root: Path, scale: int) -> dict[str, float]:
    names = [f"accuracy_of_run_{number}" for number in range(200 * scale)]
    write(root / "lab/out/runs.json", json.dumps(dict.fromkeys(names, 1)))
    write(root / "book/index.md", "\n\n".join(f"{{glue}}`runs.{name}x`" for name in names))
    return {"200 mistyped keys among 200, seconds": seconds(root, "check", "did you mean")}


def refusal(root: Path, scale: int) -> dict[str, float]:
    write(root / "lab/out/runs.json", json.dumps({"x": [1] * 500_000 * scale}))
    write(root / "book/index.md", "{glue}`sum(runs.x)`")
    return {"Refusing a sum of 500,000 values, seconds": seconds(root, "check", "limit of 10,000")}


def measure(case: Callable[[Path, int], dict[str, float]], scale: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "book/_toc.yml"), "format: jb-book\nroot: index\n")
        return case(Path(scratch), scale)


def main(times: int = 10) -> None:
    print(f"| | As stated | {times} times that | Ratio |\n|---|---|---|---|")
    for case in (resuming, missing_keys, refusal):
        small, large = measure(case, 1), measure(case, times)
        for name, usual in small.items():
            print(f"| {name} | {usual:.2f} | {large[name]:.2f} | {large[name] / usual:.1f} |")


if __name__ == "__main__":
    typer.run(main)
