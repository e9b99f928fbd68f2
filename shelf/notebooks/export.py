"""Puts a chapter's prose, cells, outputs and bundle together."""

from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from shelf.notebooks.bundle import Bundle
from shelf.notebooks.markdown import pieces_between_cells
from shelf.pages.model import Page
from shelf.store.outputs import read_outputs

_HIDING_OUTPUT = {"remove-cell", "remove-output", "remove-stdout", "remove-stderr"}
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def chapter_notebook(
    bundle: Bundle,
    page: Page,
    body: str,
    images: dict[str, Path],
    withheld: list[str],
    *,
    hidden_outputs: bool,
) -> Any:
    """With `hidden_outputs`, it also holds the outputs that the page leaves out."""
    _, outputs = read_outputs(bundle.project, page.path) or (None, [])
    pieces = iter(pieces_between_cells(body, images))
    cells = _set_up(bundle, page, withheld) + _prose(*next(pieces))
    for number, cell in enumerate(page.cells):
        tags = {tag.replace("_", "-") for tag in cell.tags}
        has_outputs = number < len(outputs) and (hidden_outputs or not tags & _HIDING_OUTPUT)
        recorded = nbformat.from_dict(outputs[number]) if has_outputs else []
        metadata = {"tags": [tag for tag in cell.tags if tag == "raises-exception"]}
        cells.append(
            new_code_cell(
                cell.source, outputs=recorded, execution_count=number + 2, metadata=metadata
            )
        )
        if "remove-cell" not in tags:
            cells += _prose(*next(pieces, ("", {})))
    for number, made in enumerate(cells):
        made.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})


def _prose(text: str, attachments: dict[str, Any]) -> list[Any]:
    return [new_markdown_cell(text, attachments=attachments)] if text else []


def _set_up(bundle: Bundle, page: Page, withheld: list[str]) -> list[Any]:
    words = "**Before you start:** this notebook needs Python 3.12 or later"
    if bundle.packages:
        words += f" and `pip install {' '.join(sorted(bundle.packages))}`"
    words += ". Then run its cells in order, starting with the folded one below."
    if withheld:
        files = ", ".join(f"`{name}`" for name in sorted(withheld))
        words += f" This site does not publish {files}; the cells that need it will not run."
    code = bundle.unpacking_cell(f"{page.path.stem}-files")
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    return [new_markdown_cell(words), new_code_cell(code, execution_count=1, metadata=folded)]
