"""A chapter's cells as a notebook, and the surroundings they run in."""

import os
from pathlib import Path
from typing import Any

import nbformat

from shelf.cells.kernel import BASIS_VARIABLE
from shelf.pages.book import setting
from shelf.pages.model import Page
from shelf.recording.lab import DEVICE_VARIABLE

DEFAULT_KERNEL = "python3"


def notebook_of(page: Page) -> Any:
    cells = [
        nbformat.v4.new_code_cell(cell.source, metadata={"tags": list(cell.tags)})
        for cell in page.cells
    ]
    return nbformat.v4.new_notebook(cells=cells)


def kernel_of(page: Page) -> str:
    return setting(page.front_matter, "kernelspec", "name", default=DEFAULT_KERNEL)


def prepare_environment(basis_file: Path | None = None) -> None:
    """Recorded outputs are those of a CPU, and the same whatever order a set iterates in."""
    os.environ.update({DEVICE_VARIABLE: "cpu", "PYTHONHASHSEED": "0"})
    os.environ[BASIS_VARIABLE] = str(basis_file or "")
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("startup.py"))


def without_warnings(outputs: list[Any]) -> list[Any]:
    """Standard error holds libraries' warnings and progress bars, which differ by machine."""
    return [output for output in outputs if output.get("name") != "stderr"]
