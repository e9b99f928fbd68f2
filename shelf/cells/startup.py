"""Run by a kernel before a chapter's first cell. It leaves no name for a cell to lean on."""

from shelf.cells.kernel import watch_cells

watch_cells()
del watch_cells
