"""Each verdict fires through both commands, cold and warm, and its own fix leads back to green."""

import re
import shlex
import shutil

import pytest
from sample_book import NOTEBOOK, SampleBook

PAGE = """
It scored {glue:text}`run.score:.1%`, which {claim}`beats the baseline :: run.score > run.base`.
The share is {glue:text}`share.share:.3f`.

```{worked}
gap = run.score - run.base :.2f -> run.gap
```

```{code-cell}
print(6 * 7)
```

```{figure} figures/bars-share.svg
The share.
```
"""
FIGURE = """\
from matplotlib.figure import Figure


def draw_share(share):
    figure = Figure()
    figure.subplots().bar(["share"], [share["share"]])
    return figure
"""
RUN, PAGE_FILE = "lab/out/run.json", "book/page.md"

# The file, the edit that breaks it, and the start of the problem's line.
BREAKS = {
    "missing": (RUN, '"score"', '"scores"', "book/page.md:7: missing: there is no run.score; did"),
    "drifted": (RUN, '"score": 0.75', '"score": 0.7511', "book/page.md:7: drifted: run.score was"),
    "new": (PAGE_FILE, "The share", "Of {glue}`run.n`, the share", "book/page.md:8: not accepted"),
    "precision": (RUN, '"score": 0.001', '"score": 0.002', "book/page.md:7: not accepted: the pre"),
    "digits": (PAGE_FILE, "score:.1%", "score:.3%", "book/page.md:7: too many digits"),
    "script": ("lab/share.py", ") / 8}", ") * 0.125}", "lab/out/share.json:1: stale: lab/share.py"),
    "by hand": ("lab/out/share.json", "0.375", "0.3751", "lab/out/share.json:1: stale: its values"),
    "figure": ("lab/figures/bars.py", ".bar(", ".barh(", "lab/figures/bars.py:4: stale"),
    "cell": (PAGE_FILE, "6 * 7", "6 * 8", "book/page.md:14: stale: the cells have changed"),
    "claim": (PAGE_FILE, "score > run", "score < run", "book/page.md:7: false claim"),
    "typed": (PAGE_FILE, "The share", "In 12 runs the share", "book/page.md:8: typed number: 12"),
    "arithmetic": (PAGE_FILE, "score - run", "score + run", "book/page.md:11: bad arithmetic"),
}


@pytest.fixture(scope="module")
def green(tmp_path_factory):
    book = SampleBook(tmp_path_factory.mktemp("green"))
    book.write("lab/figures/bars.py", FIGURE)
    book.add_lab()
    precision = {"score": 0.001, "base": 0.001, "gap": 0.002}
    book.result("run", precision, score=0.75, base=0.5, gap=0.25, n=40)
    book.page(PAGE, front=NOTEBOOK)
    book.shelf("record")
    book.shelf("accept")
    return book.root


def follow_the_advice(book, case, problem):
    name, old, new, _ = BREAKS[case]
    if command := re.search(r"`shelf (.*?)`", problem):
        book.shelf(*shlex.split(command[1]), *["--yes"] * (command[1] == "accept"))
    elif suggested := re.search(r"did you mean (\S+)\?", problem):
        book.edit(PAGE_FILE, "run.score", suggested[1])
        book.edit(PAGE_FILE, ":.1%", ":.0%")
        book.shelf("accept")
    elif suggested := re.search(r"as with (:\S+)", problem):
        book.edit(name, ":.3%", suggested[1])
    elif suggested := re.search(r"\{given\}`(.*?)`", problem):
        book.edit(name, f" {suggested[1]} ", f" {suggested[0]} ")
        book.shelf("accept")
    else:
        book.edit(name, new, old)


@pytest.mark.parametrize("case", BREAKS)
def test_a_verdict_fires_and_its_fix_works(green, book, case):
    shutil.copytree(green, book.root, dirs_exist_ok=True)
    name, old, new, expected = BREAKS[case]
    sound = book.read(name)
    book.edit(name, old, new)
    assert expected in book.jupyter_book(status=1)
    assert not (book.site / "page.html").exists()

    book.write(name, sound)
    book.jupyter_book()
    book.edit(name, old, new)
    assert expected in book.jupyter_book("-W", status=1)
    lines = book.shelf("check", status=1).splitlines()
    follow_the_advice(book, case, next(line for line in lines if line.startswith(expected)))
    assert "No problems" in book.shelf("check")


def test_a_failed_build_fails_again_and_then_recovers(green, book):
    shutil.copytree(green, book.root, dirs_exist_ok=True)
    book.edit(RUN, '"score": 0.75', '"score": 0.752')
    for _ in range(2):
        assert "drifted" in book.shelf("build", status=1)
    book.shelf("accept", "--yes")
    book.jupyter_book("-W")
    assert "It scored 75.2%" in book.text()
