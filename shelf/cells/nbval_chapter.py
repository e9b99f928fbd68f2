"""A chapter as nbval sees a notebook: its cells, with the recorded outputs to compare against."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import nbformat
import pytest
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbCell, IPyNbFile, find_comment_markers, find_metadata_tags

from shelf.cells.notebook import (
    DEFAULT_KERNEL,
    kernel_of,
    notebook_of,
    prepare_environment,
    without_warnings,
)
from shelf.checking.freshness import outputs_fault
from shelf.pages.model import Page
from shelf.store.basis import Present
from shelf.store.outputs import read_outputs
from shelf.store.project import Project
from shelf.store.results import Results


class ChapterCell(IPyNbCell):
    def compare_outputs(self, test: list[Any], ref: list[Any], skip_compare: Any = None) -> bool:
        return super().compare_outputs(without_warnings(test), ref, skip_compare)


class Chapter(IPyNbFile):
    def __init__(self, *, project: Project, page: Page, **rest: Any) -> None:
        super().__init__(**rest)
        self.project, self.page = project, page

    def collect(self) -> Iterator[pytest.Item]:
        recorded = read_outputs(self.project, self.page.path)
        self.nb = notebook_of(self.page)
        if recorded is None or len(recorded[1]) != len(self.nb.cells):
            line, fault = outputs_fault(self.page, Present(Results(self.project))) or (1, "")
            raise self.CollectError(f"{self.page.label}:{line}: {fault}; run `shelf record`")
        for number, cell in enumerate(self.nb.cells):
            # Without an execution count, nbval would run a cell and compare nothing.
            cell.execution_count = number + 1
            cell.outputs = nbformat.from_dict(recorded[1][number])
            options = defaultdict(
                bool, check=self.compare_outputs, skip="skip-execution" in cell.metadata.tags
            )
            options.update([*find_metadata_tags(cell.metadata), *find_comment_markers(cell.source)])
            name = f"line {self.page.cells[number].line}"
            yield ChapterCell.from_parent(
                self, name=name, cell_num=number, cell=cell, options=options
            )

    def setup(self) -> None:
        prepare_environment()
        kernel = kernel_of(self.page)
        self.kernel = RunningKernel(
            CURRENT_ENV_KERNEL_NAME if kernel == DEFAULT_KERNEL else kernel,
            cwd=str(self.project.root),
            startup_timeout=self.config.option.nbval_kernel_startup_timeout,
        )
        self.setup_sanitize_files()
