"""Recording cell outputs, showing them, and comparing them under nbval."""

import json

from sample_book import NOTEBOOK

CELLS = """
Some prose.

```{code-cell} ipython3
from pathlib import Path
with open("executions", "a") as log:
    log.write("x")
mode = Path("mode").read_text()
print("the answer is", 43 if mode == "changed" else 42)
```

```{code-cell} ipython3
import warnings
if mode == "noisy":
    print("hello")
if mode == "warning":
    warnings.warn("a library has something to say")
```
"""


def recorded(book):
    book.write("mode", "plain")
    book.page(CELLS, front=NOTEBOOK)
    book.shelf("record")


def nbval(book, mode, status):
    book.write("mode", mode)
    return book.run("-m", "pytest", "--nbval", "book", "-q", "--color=no", status=status)


def test_outputs_last_through_builds_and_a_prose_edit_executes_nothing(book):
    recorded(book)
    book.jupyter_book()
    assert "the answer is 42" in book.text()
    book.edit("book/page.md", "Some prose", "Other words")
    assert "Recorded 0 chapters" in book.shelf("record")
    book.jupyter_book("-W")
    assert "Other words" in book.text() and "the answer is 42" in book.text()
    assert book.read("executions") == "x"

    book.write("mode", "changed")
    book.shelf("record", "--force")
    book.jupyter_book()
    assert "the answer is 43" in book.text()


def test_nbval_compares_outputs_and_ignores_warnings(book):
    recorded(book)
    assert "2 passed" in nbval(book, "warning", status=0)
    assert "FAILED book/page.md::line 9" in nbval(book, "changed", status=1)
    assert "FAILED book/page.md::line 17" in nbval(book, "noisy", status=1)


def test_nbval_refuses_a_chapter_that_was_never_recorded(book):
    book.page(CELLS, front=NOTEBOOK)
    assert "run `shelf record`" in nbval(book, "plain", status=2)


def test_a_failing_cell_is_named_and_the_old_outputs_stay(book):
    recorded(book)
    before = book.read("book/page.outputs.json")
    book.edit("book/page.md", "import warnings", "1 / 0")
    assert "book/page.md:17: bad input: the cell failed with ZeroDivisionError" in book.shelf(
        "record", status=1
    )
    assert book.read("book/page.outputs.json") == before


ROLE = """\
from pathlib import Path
from shelf.recording.lab import use_model
from shelf.store.project import Project

def model(role):
    return use_model(Project(Path.cwd()), role)["name"]
"""


def test_outputs_go_stale_with_the_model_or_the_result_that_they_use(book):
    book.write("lab/models.toml", '[default.small]\nid = "a/b"\n[default.large]\nid = "a/c"\n')
    book.result("run", {"x": 0.1}, x=0.5)
    book.write("lab/kit/role.py", ROLE)
    code = "from lab.kit.role import *\nfrom shelf import *\n"
    code += 'assert_recorded("run.x", 0.55)\nprint(model("sm" + "all"), recorded("run.x"))'
    book.page(f"```{{code-cell}}\n{code}\n```", front=NOTEBOOK)
    book.shelf("record")
    assert json.loads(book.read("book/page.outputs.json"))["outputs"][0][0]["text"] == "b 0.5\n"
    book.edit("lab/models.toml", "a/c", "a/d")
    assert book.problems() == []
    book.result("run", {"x": 0.1}, x=0.4)
    assert "the values in lab/out/run.json changed" in book.problems()[0]
    assert "run.x is recorded as 0.4 (±0.1), not 0.55" in book.shelf("record", status=1)
    book.edit("lab/models.toml", "a/b", "a/e")
    assert "the model 'small' in lab/models.toml" in book.problems()[0]


def test_cells_import_their_own_lab_though_the_course_is_installed(book):
    book.write("lab/softmax.py", "OWNER = 'this book'\n")
    cell = "from lab.softmax import OWNER\nprint(OWNER, 'Path' in globals())"
    book.page(f"```{{code-cell}}\n{cell}\n```", front=NOTEBOOK)
    book.shelf("record")
    assert "this book False" in book.read("book/page.outputs.json")
    assert "1 passed" in nbval(book, "plain", status=0)


def test_a_kernel_is_heard_only_when_it_dies(book):
    say = "import os, time\nos.write(2, b'last words')\ntime.sleep(0.5)"
    book.page(f"```{{code-cell}}\n{say}\n```", front=NOTEBOOK)
    assert "last words" not in book.shelf("record")
    book.page(f"```{{code-cell}}\n{say}\nos._exit(1)\n```", front=NOTEBOOK)
    output = book.shelf("record", status=1)
    assert "last words" in output and "the kernel died" in output
