"""`shelf record`: execute the chapters whose cells changed, and store their outputs."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from shelf.cells.notebook import (
    DEFAULT_KERNEL,
    kernel_of,
    notebook_of,
    prepare_environment,
    without_warnings,
)
from shelf.checking.freshness import outputs_fault, page_digests
from shelf.errors import ShelfError
from shelf.pages.book import Book
from shelf.pages.model import Page
from shelf.pages.scan import scan_page
from shelf.store.basis import Present
from shelf.store.outputs import Outputs, write_outputs
from shelf.store.project import Project
from shelf.store.results import Results

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def record(project: Project, *, force: bool, only: str) -> int:
    book = Book(project)
    recorded = failed = 0
    for name, path in book.pages().items():
        if not fnmatchcase(label := project.label(path), only):
            continue
        try:
            with project.locked(f"the cells of {label}"):
                results = Results(project)
                page = scan_page(book, results, name, path)
                if page.cells and (force or outputs_fault(page, Present(results, with_data=True))):
                    _record_page(project, page)
                    recorded += 1
        except ShelfError as error:
            print(error)
            failed += 1
    print(f"Recorded {recorded} chapters" + f"; {failed} failed" * bool(failed))
    return int(failed > 0)


def _record_page(project: Project, page: Page) -> None:
    print(f"{page.label}: executing {len(page.cells)} cells", flush=True)
    with TemporaryDirectory() as scratch:
        watched = Path(scratch, "basis.json")
        prepare_environment(basis_file=watched)
        outputs = _execute(project, page)
        # Only a Python kernel can be watched.
        basis = project.read_json(watched) if watched.exists() else {}
    write_outputs(project, page.path, {"cells": page_digests(page), **basis}, outputs)


def _execute(project: Project, page: Page) -> list[Outputs]:
    notebook, kernel = notebook_of(page), kernel_of(page)
    # With no folders to search, python3 is this Python and not one that the user once registered.
    specs = KernelSpecManager(kernel_dirs=[]) if kernel == DEFAULT_KERNEL else KernelSpecManager()
    started: list[int] = [0]

    def note_start(cell_index: int, **_: Any) -> None:
        started.append(cell_index)

    manager = AsyncKernelManager(kernel_name=kernel, kernel_spec_manager=specs)
    client = NotebookClient(notebook, manager, coalesce_streams=True, on_cell_start=note_start)
    client.extra_arguments = ["--log-level=ERROR"] if kernel == DEFAULT_KERNEL else []
    try:
        with _kernel_log() as log:
            client.execute(cwd=str(project.root), cleanup_kc=True, stderr=log)
    except NoSuchKernel:
        raise ShelfError(page.label, 1, f"no kernel {kernel!r} is installed") from None
    except (CellExecutionError, DeadKernelError) as error:
        cause = (
            f"{error.ename}: {error.evalue}"
            if isinstance(error, CellExecutionError)
            else "the kernel died"
        )
        line = page.cells[started[-1]].line
        raise ShelfError(
            page.label, line, f"the cell failed with {_COLOUR_CODE.sub('', cause)}"
        ) from None
    return [[_portable(each) for each in without_warnings(cell.outputs)] for cell in notebook.cells]


@contextmanager
def _kernel_log() -> Iterator[IO[str]]:
    """Shown only if the kernel fails: a sound one can print a traceback as it shuts down."""
    with TemporaryFile("w+", errors="replace") as log:
        try:
            yield log
        except RuntimeError:
            log.seek(0)
            sys.stderr.write(log.read())
            raise


def _portable(output: Any) -> dict[str, Any]:
    """A traceback names this machine's folders, so only its last line is kept."""
    if output.output_type == "error":
        return {**output, "traceback": [f"{output.ename}: {output.evalue}"]}
    return output
