"""Every command, and the heaviest pages' load, on the real book and on one ten times its size.

python -m benchmarks.commands [--times 10] [--repeats 3]
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright

from benchmarks.cost import PROGRAMS, cost
from benchmarks.enlarged_book import enlarge
from shelf.store.project import Project

CHAPTER = "book/inside/04-softmax.md"
QUICK_LAB = "pairing"
HEAVY_PAGES = ["appendices/formula-sheet", "appendices/shelf", "workshop/17-logistic-regression"]
UNCHANGED = [
    "check",
    "accept",
    "trace softmax.top[0].probability",
    "trace 46.9%",
    "record",
    "draw",
    f"run {QUICK_LAB}",
    f"verify {QUICK_LAB}",
]
_TYPESET = "Promise.resolve(window.MathJax?.startup?.promise).then(() => performance.now())"
_PAINTED = "performance.getEntriesByName('first-contentful-paint')[0].startTime"
Timings = Iterator[tuple[str, float]]


def append(project: Project, file: str, text: str) -> None:
    with (project.root / file).open("a", encoding="utf-8") as opened:
        opened.write(text)


def time_commands(project: Project) -> Timings:
    def shelf(command: str, *, cold: bool = False) -> float:
        return cost(project, ["shelf", *command.split()], cold=cold).seconds

    yield "`build`, cold", shelf("build", cold=True)
    yield "`build`, nothing changed", shelf("build")
    append(project, CHAPTER, "\nOne more sentence.\n")
    yield "`build`, one chapter edited", shelf("build")
    for command in UNCHANGED:
        yield f"`{command}`", shelf(command)
    append(project, f"lab/measuring/ch13_measuring_the_measurement/{QUICK_LAB}.py", "pass\n")
    yield f"`keep {QUICK_LAB}`", shelf(f"keep {QUICK_LAB} --reason timing")
    yield "`build`, one result changed", shelf("build")
    for option in ("", " --blank"):
        with tempfile.TemporaryDirectory() as folder:
            yield f"`new{option}`", shelf(f"new {folder}{option}")


def time_preview(project: Project) -> Timings:
    """From saving a chapter until `shelf serve` has the new page."""
    command = [str(PROGRAMS / "shelf"), "serve", str(project.root), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        ready = (line.split()[1] for line in server.stdout if line.startswith("Serving"))
        try:
            address = next(ready)
            append(project, CHAPTER, "\nAnd another.\n")
            started = time.perf_counter()
            next(ready)
            yield "`serve`, one chapter edited", time.perf_counter() - started
            yield from time_pages(address)
        finally:
            server.terminate()


def time_pages(address: str) -> Timings:
    """With an empty cache each time."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for name in HEAVY_PAGES:
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(f"{address}{name}.html", timeout=300_000)
                typeset = page.evaluate(_TYPESET)
                page.wait_for_function("performance.getEntriesByType('paint').length > 1")
                yield f"{name}, first text", page.evaluate(_PAINTED) / 1000
                yield f"{name}, ready", typeset / 1000


def measure(times: int, repeats: int) -> dict[str, float]:
    best: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        project = enlarge(Path(scratch), times)
        for _ in range(repeats):
            for name, seconds in (*time_commands(project), *time_preview(project)):
                best[name] = min(seconds, best.get(name, seconds))
    return best


def main(times: int = 10, repeats: int = 3) -> None:
    real, large = measure(1, repeats), measure(times, 1)
    print(f"| Seconds | The book | {times} times its size | Ratio |\n|---|---|---|---|")
    for name, seconds in real.items():
        print(f"| {name} | {seconds:.2f} | {large[name]:.2f} | {large[name] / seconds:.1f} |")


if __name__ == "__main__":
    typer.run(main)
