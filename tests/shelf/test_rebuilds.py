"""A rebuild writes what a cold build would, and little else."""

import re
import shutil

import pytest
from sample_book import NOTEBOOK, SampleBook

CITING = """
(target)=
## Part

Of {glue:text}`run.x:.2f`, with {glue:text}`share.share:.3f`.

:::{table} Caption {glue:text}`run.x:.2f`
:name: numbers

| a |
|---|
| b |
:::
"""
FORMULA = """
:::{formula} Half
In words: a half.

$$h = 1 / 2$$

Symbols: none.

Say it: "half".

Example: one.

Check: two.
:::
"""
GATHERING = "```{formula-sheet}\n```\n\n```{shelf} results\n```\n\n```{shelf} gaps\n```"
STOP_BEFORE_WRITING = """
from sphinx.builders import Builder
Builder.write = lambda *_: exit(9)
from shelf.cli import main
main()
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    book = SampleBook(tmp_path_factory.mktemp("rebuilds"))
    book.write("book/_config.yml", book.read("book/_config.yml") + "shelf: {notebooks: true}\n")
    book.result("run", {"x": 0.1, "y": 0.1}, x=0.5, y=0.25)
    book.result("spare", z=1)
    book.add_lab()
    book.write("lab/helper.py", "WORD = 'one'\n")
    book.page(CITING + FORMULA)
    book.page("See {ref}`numbers` and {numref}`numbers`.", name="page2")
    book.page(GATHERING, name="page3")
    book.page("```{code-cell}\nfrom lab import helper\n```", name="page4", front=NOTEBOOK)
    book.page("Plainly {glue:text}`run.y:.2f`.", name="page5")
    book.shelf("record")
    book.publish()
    return book


@pytest.fixture
def book(original):
    """In the same folder each time, since Sphinx starts afresh in another."""
    kept = shutil.copytree(original.root, original.root.with_name("kept"), dirs_exist_ok=True)
    yield original
    shutil.rmtree(original.root)
    kept.rename(original.root)


def site(book, read):
    files = (path for path in book.site.rglob("*") if path.suffix in (".html", ".ipynb", ".json"))
    return {path.relative_to(book.site).as_posix(): read(path) for path in files}


def contents(book):
    # MyST-NB's style sheet gets a version in its address only from the second build on.
    return site(book, lambda path: re.sub(r"\?v=\w+", "", path.read_text("utf-8")).splitlines())


def rebuild(book):
    """The files that a build wrote, leaving out those that Sphinx writes whenever it writes any."""
    before = site(book, lambda path: path.stat().st_mtime_ns)
    book.shelf("build")
    after = site(book, lambda path: path.stat().st_mtime_ns)
    written = {name for name in after if after[name] != before.get(name)}
    return {name for name in written if not name.startswith(("index", "genindex", "search", "_so"))}


def assert_as_if_cold(book):
    rebuilt = contents(book)
    shutil.rmtree(book.root / "book/_build")
    book.shelf("build")
    cold = contents(book)
    assert cold.keys() == rebuilt.keys()
    for name in cold:
        assert rebuilt[name] == cold[name], name


def test_a_prose_edit_writes_one_page(book):
    book.edit("book/page.md", "Check: two.", "Check: three.")
    assert rebuild(book) == {"page.html"}
    assert rebuild(book) == set()


def test_a_change_to_carried_code_writes_the_notebook_that_carries_it(book):
    book.edit("lab/helper.py", "one", "two")
    assert rebuild(book) == {"page4.html", "_notebooks/page4.ipynb", "page3.html"}


def test_a_formula_a_lab_and_a_removed_result_reach_the_pages_made_from_them(book):
    book.edit("book/page.md", "a half.", "one part in two.")
    book.write("lab/later.py", book.read("lab/share.py"))
    book.edit("lab/share.py", "def probe", "# A remark.\ndef probe")
    (book.root / "lab/out/spare.json").unlink()
    assert "page2.html" not in rebuild(book)
    assert_as_if_cold(book)


def test_a_title_or_a_number_in_a_caption_reaches_other_pages(book):
    book.edit("book/page.md", "# Title", "# Another")
    book.result("run", {"x": 0.1, "y": 0.1}, x=0.55, y=0.25)
    book.shelf("build")
    assert "Caption 0.55" in book.text("page2")
    assert_as_if_cold(book)


def test_a_build_stopped_between_reading_and_writing_leaves_no_old_number(book):
    book.result("run", {"x": 0.1, "y": 0.1}, x=0.5, y=0.27)
    book.run("-c", STOP_BEFORE_WRITING, "build", status=9)
    assert "0.25" in book.text("page5")
    book.shelf("build")
    assert "0.27" in book.text("page5")
