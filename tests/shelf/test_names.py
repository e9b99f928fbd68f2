"""Names in a page's front matter: a page that uses them is the page that writes them out."""

import json
import re

import pytest
from sample_book import SampleBook

from shelf.citing.names import Names

NAMES = {
    "best": "run.top[0]",
    "top": "run.top",
    "gap": "best.p - top[1].p",
    "leads": "gap > 0 and best.p < 1",
}
WRITTEN_OUT = {
    "best": "run.top[0]",
    "top": "run.top",
    "(top)": '["run"].top',
    "(gap)": "(run.top[0].p - run.top[1].p)",
    "gap": "run.top[0].p - run.top[1].p",
    "leads": "run.top[0].p - run.top[1].p > 0 and run.top[0].p < 1",
}
EVERY_PLACE = """
It has {glue:text}`<best>.p:.0%`, ${glue:text}`2 * <(gap)>:.1f`$ and {claim}`a lead :: <leads>`.

![It has {glue:text}`<gap>:.1f`](dot.svg)

```{include} _part.txt
```

```{worked}
run = <best>.p :.1f
d = run - <(top)>[1].p :.1f -> <gap>
```

```{result-table} <top>
:rows: 0:2

Share | row.p / <best>.p:.1f
```

```{widget} w
:data: <top>, <best>.p
```

::::{formula} Lead of {glue:text}`<gap>:.1f`
In words: {claim}`it leads :: <leads>` with {glue:text}`<best>.p:.1f`.

$$d = {glue:text}`<gap>:.2f`$$

Symbols: $d$.

Say it: d.

Example: none.

Check: none.
::::
"""


def front(**names):
    lines = "".join(f"    {name}: {text}\n" for name, text in names.items())
    return f"---\nshelf:\n  names:\n{lines}---\n"


@pytest.fixture
def book(book):
    book.result("run", {"top": 0.001}, top=[{"p": 0.6}, {"p": 0.2}])
    return book


def test_names_work_everywhere_and_leave_the_page_as_it_was(book):
    def write(name, spell, **options):
        text = EVERY_PLACE.replace("_part", name) + "\n%%{glue:text}`<best>.p:.2f`"
        body, part = re.sub(r"<([\w()]+)>", lambda found: spell(found[1]), text).split("%%")
        book.page(body, name, **options)
        book.write(f"book/{name}.txt", part)

    book.write("book/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    book.write("book/_static/widgets/w.js", "")
    write("page", lambda word: word.strip("()"), front=front(**NAMES))
    write("page_long", WRITTEN_OUT.get)
    sheet = "{glue:text}`best.p:.2f`\n\n```{formula-sheet}\n```\n\n{glue:text}`best.p:.2f`"
    book.page(sheet, "page_sheet", front=front(best="run.top[1]", gap="run.top[1].p"))
    book.publish()
    assert str(book.html().article) == str(book.html("page_long").article)
    sheet = book.text("page_sheet")
    assert (sheet.count("Lead of 0.4"), sheet.count("{0.40}"), sheet.count(" 0.20")) == (2, 2, 2)

    traced = book.shelf("trace", "best.p")
    assert "run.top[0].p\n" in traced and "run.top[1].p\n" in traced
    assert "It has 60%" in traced

    book.edit("book/page.md", "top[1].p\n", "top[1].p + 0 * best.p\n")
    book.edit("book/page.md", "leads: gap > 0", "leads: gap > 0.1")
    book.publish()
    for name in ("page", "page_sheet"):
        assert "> 0.1 and" in book.html(name).select_one(".claim").decode(formatter=None)


@pytest.mark.parametrize(
    ("names", "line", "cause"),
    [
        ({"a": "run.top", "b": "run.tpo"}, 5, "missing: the name b: there is no run.tpo"),
        ({"a": "b + 1", "b": "a"}, 5, "in a circle"),
        ({"run": "run.top"}, 4, "defined by itself"),
        ({"run": "1"}, 4, "hides lab/out/run.json"),
        ({"row": "run.top"}, 4, "a meaning of its own"),
        ({"a-b": "run.top"}, 4, "letters, digits"),
        ({"a": "run.top[0].p:.1%"}, 4, "holds no format"),
        ({"a": "run.top[0].p +"}, 4, "ends too early"),
        ({"a": "run.top[0].p + 1", "b": "a.x"}, 5, "has no parts"),
        ({"a": "[run]"}, 4, "in quotes"),
        ({"a": "run.top", "a ": "run.top"}, 5, "also defined on line 4"),
        ({"n0": "run.top[0].p"} | {f"n{n + 1}": f"n{n} * n{n}" for n in range(60)}, 10, "limit"),
    ],
)
def test_a_broken_name_is_reported_on_its_line_even_if_unused(book, names, line, cause):
    book.page("Nothing.", front=front(**names))
    assert [p for p in book.problems() if p.startswith(f"book/page.md:{line}:") and cause in p]


def test_a_name_may_wait_for_a_lab_and_may_be_a_yaml_word(book):
    book.write("lab/out/energy.json", '{"_meta": {"status": "unexecuted", "cause": "no meter"}}')
    body = ":::{if-executed} energy\n{glue:text}`on`\n:::\n\n{glue:text}`no:.1f`"
    book.page(body, front=front(on="energy.joules * 2", no="run.top[0].p"))
    assert book.problems() == []


def test_a_notebook_has_names_in_its_metadata(tmp_path):
    book = SampleBook(tmp_path)
    book.result("run", x=1)
    cells = [{"cell_type": "markdown", "source": ["{claim}`none :: x == 0`"]}]
    notebook = {"cells": cells, "metadata": {"shelf": {"names": {"x": "run.x"}}}}
    book.write("book/page2.ipynb", json.dumps(notebook, indent=1))
    assert "run.x == 0 does not hold" in book.problems()[0]


def test_one_spelling_for_one_meaning():
    names = Names({"best": "run['top'][ 0 ]", "sure": "a.p<0.050 and (a.gap>0)"})
    assert names.canonical("(best.p)*2 : .1%") == "run.top[0].p * 2:.1%"
    assert names.canonical("b.x and sure") == "b.x and a.p < 0.05 and a.gap > 0"
    assert names.canonical("r[seed=0 and m=='a'].x") == 'r[m="a",seed=0].x'
