"""Pictures, glued outputs, cells' captions, CSV tables and quantities in words."""

import json

import pytest
from sample_book import NOTEBOOK


@pytest.mark.parametrize(
    "picture",
    [
        "```{figure} /art/a.svg\nA caption.\n```",
        "```{image} art/a.*\n```",
        'See ![the [first] one](art/a.svg "A title").',
        "[![alt](<art/a.svg>)](index.md)",
        "![alt][one]\n\n[one]: art/%61.svg",
        "![one]\n\n[one]: art/a.svg",
        '<p><img width=3 src="art/a.svg?v=2"></p>',
        "Inline <IMG SRC=art/a.svg> too.",
        ":::{card}\n:img-top: art/a.svg\n:::",
        "```{eval-rst}\n.. image:: art/a.svg\n```",
        "```{include} art/part.txt\n:relative-images:\n```",
    ],
)
def test_a_picture_must_exist(book, picture):
    book.write("book/art/part.txt", "![alt](a.svg)")
    book.page(f"{picture}\n\n![far](https://example.org/b.png) `![code](c.png)` [link](d.png)")
    [problem] = book.problems()
    assert "missing: there is no picture" in problem
    book.write("book/art/a.svg", "")
    assert book.problems() == []


@pytest.mark.parametrize(
    "use",
    [
        "```{glue:figure} KEY\n:doc: page2.ipynb\nA caption.\n```",
        "```{glue:math} KEY\n:doc: page2.ipynb\n```",
        "{glue:md}`page2.ipynb::KEY`",
    ],
)
def test_a_glued_key_must_exist(book, use):
    cell = {"cell_type": "code", "source": ['glue("plot", figure)']}
    book.write("book/page2.ipynb", json.dumps({"cells": [cell]}))
    book.page(use.replace("KEY", "plot"))
    assert book.problems() == []
    book.page(use.replace("KEY", "plto"))
    assert book.problems()[0].startswith("book/page.md:3: missing: no cell of page2.ipynb glues")


CELL = """
```{code-cell}
---
mystnb:
  figure:
    caption: |
      The share is {glue:text}`run.p:.0%` of 12.
---
from IPython.display import Math
from myst_nb import glue
glue("sum", Math("a + b"))
```

```{glue:math} sum
```
"""


def test_a_cells_caption_is_checked_and_built(book):
    book.result("run", p=0.25)
    book.page(CELL, front=NOTEBOOK)
    book.shelf("record")
    [problem] = book.problems()
    assert problem.startswith("book/page.md:12: typed number: 12")
    book.edit("book/page.md", "of 12", "of {given}`12`")
    book.publish()
    assert "The share is 25% of 12." in book.html().figcaption.get_text()
    book.edit("book/page.md", "} sum", "} product")
    assert "no cell of this page glues 'product'" in book.problems()[0]


def test_a_comma_in_a_csv_table_is_named(book):
    book.result("run", n=1200)
    book.page('```{csv-table}\na, "{glue}`run.n:,d`"\nb, {glue}`run.n:,d`\n```')
    [problem] = book.problems()
    assert problem.startswith("book/page.md:5: bad input: the comma in {glue}`run.n:,d` ends")


def test_options_are_read_as_myst_reads_them(book):
    book.page("```{table}\n---\ncaption: >\n  It was\n  45\n---\n```\n\n```{note}\n:title: 'a\n```")
    typed, unreadable = book.problems()
    assert "typed number: 45" in typed
    assert "MyST cannot read the options of {note}" in unreadable


def test_quantities_in_words_are_listed_and_fail_nothing(book):
    book.result("run", n=3)
    book.page(
        """
        One of two is fourteen times as large, and {claim}`twice as good :: run.n > 2`.
        It is twice as fast, 3 times smaller and `half` of {glue}`run.n` million.
        Two thirds of twenty-one failed.
        """
    )
    book.shelf("accept")
    listed = json.loads(book.shelf("check", "--json"))["number_words"]
    assert [(each["line"], each["words"]) for each in listed] == [
        (3, "fourteen times"),
        (4, "twice"),
        (4, "3 times"),
        (5, "Two thirds"),
        (5, "twenty-one"),
    ]
    assert "book/page.md:4: in words: twice\n    It is" in book.shelf("check", "--number-words")


def test_the_number_of_an_underlined_heading_is_no_measurement(book):
    book.page("12.5 Results\n------------")
    assert book.problems() == []
    book.page("12.5 Results")
    assert "typed number" in book.problems()[0]
