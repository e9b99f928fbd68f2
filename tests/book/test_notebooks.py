"""The notebooks that students download."""

import os
import re
import subprocess
import sys

import nbformat

from shelf.pages.model import ROLE_PATTERN


def test_every_chapter_has_a_valid_notebook_with_no_myst_left(book_html):
    paths = sorted(book_html.glob("_notebooks/*/[0-9]*.ipynb"))
    assert len(paths) == len(list(book_html.glob("[a-z]*/[0-9]*.html")))
    for path in paths:
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
            # A chapter may show a role as an example, in a block of code.
            prose = re.sub(r"(?ms)^```.*?^```|\$[^$]*\$", "", cell.source)
            assert not ROLE_PATTERN.search(prose), path.name
            assert not re.search(r":::|```\{|\\href|\\class|\ue000", cell.source), path.name
            assert set(re.findall(r"\(attachment:(.*?)\)", cell.source)) == set(
                cell.get("attachments", {})
            )


def test_a_notebook_runs_on_what_it_carries(book_html, tmp_path):
    notebook = nbformat.read(book_html / "_notebooks/inside/04-softmax.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert '"transformers>=' in "".join(cell.source for cell in notebook.cells[:3])
    carried = "assert all(m.__file__.startswith(os.getcwd()) for n, m in list(sys.modules.items())"
    carried += " if n.split('.')[0] in ('lab', 'shelf'))"
    script = "\n".join([*(cell.source for cell in code), carried])
    (tmp_path / "cells.py").write_text(script, encoding="utf-8")
    process = subprocess.run(
        [sys.executable, "cells.py"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONUTF8": "1"},
    )
    assert process.returncode == 0, process.stderr
    assert process.stdout == "".join(output.text for cell in code for output in cell.outputs)
