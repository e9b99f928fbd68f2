"""Only what was checked is published."""

import base64
import io
import json
import re
import subprocess
import sys
import zipfile
from html import escape

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from sample_book import CONFIG, NOTEBOOK, SampleBook

from shelf.notebooks.markdown import pieces_between_cells
from shelf.store.project import Project

DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><desc>%s</desc></svg>'
WITH_NOTEBOOKS = CONFIG + "shelf: {notebooks: true}\n"
CELL = "```{code-cell}\n%s\n```\n"


def bundle(notebook):
    packed = re.search(r'PACKED = \\"(.*?)\\"', notebook.read_text("utf-8"))[1]
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    return {name: archive.read(name) for name in archive.namelist()}


def everything(site):
    """Each file of a site but the theme's, and each file packed into its notebooks."""
    files = {}
    for path in site.rglob("*"):
        if path.is_file() and "_static" not in path.parts:
            name = path.relative_to(site).as_posix()
            files[name] = path.read_bytes()
            if path.parent.name == "_notebooks":
                files |= {f"{name}/{each}": content for each, content in bundle(path).items()}
    return files


def holding(site, *words):
    pattern = "|".join(map(re.escape, words)).encode()
    files = everything(site).items()
    return [name for name, content in files if re.search(pattern, name.encode() + content, re.I)]


def dead_links(site):
    return [
        link["href"]
        for page in site.glob("**/*.html")
        if "_static" not in page.parts
        for link in BeautifulSoup(page.read_text("utf-8"), "html.parser").select("a[href]")
        if not re.match(r"#|\w+:", link["href"])
        and not (page.parent / link["href"].partition("#")[0]).is_file()
    ]


def test_nothing_stays_of_a_removed_page_or_image(book):
    book.write("book/_config.yml", WITH_NOTEBOOKS)
    for name in ("gone", "dropped", "kept_(café)"):
        book.write(f"book/{name}.svg", DOT % name)
    book.write("book/gone.txt", "gone")
    body = "Zebra ![a](gone.svg) {download}`gone.txt`\n\n" + CELL % "print('zebra')"
    book.page(body, name="page_gone", front=NOTEBOOK)
    book.page("Okapi ![a](dropped.svg)\n\n```{image} kept_(café).svg\n```")
    book.shelf("record")
    book.jupyter_book()
    assert len(holding(book.site, "gone")) > 5
    book.write("book/_build/html/CNAME", "example.org")
    for path in book.root.glob("book/page_gone*"):
        path.unlink()
    book.edit("book/page.md", "Okapi ![a](dropped.svg)", "")
    book.jupyter_book()
    assert holding(book.site, "gone", "zebra", "dropped", "okapi") == []
    assert {"CNAME", "_images/kept_(café).svg", "_sources/page.md"} <= everything(book.site).keys()
    assert dead_links(book.site) == []


TARGETS = """
(part)=
## Part

$$x = y$$ (law)

```{exercise}
:label: task
Why?
```

```{glossary}
okapi
  An animal.
```
"""
LINKS = [
    "{ref}`part`",
    "{numref}`Task %s <task>`",
    "{eq}`law`",
    "{term}`okapi`",
    "[words](#part)",  # Reported at the paragraph's first use of this label.
    "{doc}`page3`",
    "[words](page4.md)",
    "{cite}`knuth`",
]


def test_a_reference_to_nothing_fails_every_build_and_publishes_nothing(book):
    book.write("book/_config.yml", CONFIG + "bibtex_bibfiles: [references.bib]\n")
    book.write("book/references.bib", "@misc{knuth, author={Knuth}, title={TeX}}")
    book.write("book/index.md", "# Home\n\n```{bibliography}\n```\n")
    book.page("\n".join(LINKS) + "\n\n```{solution} task\nSo.\n```")
    book.page(TARGETS, name="page2")
    for name in ("page3", "page4"):
        book.page("Here.", name=name)
    book.shelf("build")
    published = everything(book.site)

    book.page("Only words.", name="page2")
    book.write("book/references.bib", "@misc{other, author={Other}, title={TeX}}")
    for name in ("page3", "page4"):
        (book.root / f"book/{name}.md").unlink()
    for build in (lambda: book.shelf("build", status=1), lambda: book.jupyter_book(status=1)):
        lines = re.findall(r"(?m)^book/page\.md:(\d+): missing", build())
        assert set(map(int, lines)) == {3, 4, 5, 6, 8, 9, 10, 12}
        assert everything(book.site) == published

    book.page("Mended.")
    book.shelf("build")
    assert "Mended." in book.text()


def test_what_sphinx_finds_missing_as_it_reads_fails_every_build(book):
    book.page("(part)=\n## Part\n\n{numref}`Chapter %s <part>`\n{download}`no.txt`")
    for _ in range(2):
        lines = re.findall(r"(?m)^book/page\.md:(\d+): missing", book.shelf("build", status=1))
        assert lines == ["6", "7"]
        assert not (book.site / "page.html").exists()


def test_a_warning_under_strict_publishes_nothing(book):
    book.page("```{nonsense}\n```")
    book.shelf("build", "--strict", status=1)
    assert not (book.site / "page.html").exists()


def test_of_a_file_that_no_lab_wrote_only_cited_values_are_published(book):
    book.write("book/_config.yml", WITH_NOTEBOOKS)
    meta = {"question": "secret?", "machine": {"processor": "secret"}, "precision": {"**": 0.01}}
    own = {"_meta": meta, "home": "/home/secret", "log": [{"secret": 1}, {"loss": 0.25}]}
    for stem in ("own", "partly"):
        book.write(f"lab/out/{stem}.json", json.dumps(own))
    book.result("secret_uncited", x=1)
    cell = """from shelf import assert_recorded, recorded
assert_recorded("own.log[1].loss", 0.255)
rows = recorded("partly.log")"""
    cited = "{glue}`own.log[1].loss:.2f` {glue}`partly.log[1].loss:.2f`\n\n"
    book.page(cited + CELL % cell, front=NOTEBOOK)
    lists = "".join(f"```{{shelf}} {name}\n```\n" for name in ("results", "machines"))
    book.page(lists, name="page2")
    book.shelf("record")
    book.publish()
    assert holding(book.site, "secret") == []
    assert "0.25" in book.html("_shelf/own").find(id="own.log.1.loss").get_text()
    assert dead_links(book.site) == []
    notebook = book.site / "_notebooks/page.ipynb"
    assert json.loads(bundle(notebook)["lab/out/own.json"]) == {
        "log": [None, {"loss": 0.25}],
        "_meta": {"precision": {"log[1].loss": 0.01}},
    }
    assert "does not publish `lab/out/partly.json`" in notebook.read_text("utf-8")


MIDTERM = '''\
"""Numbers for an exam."""
from shelf import Lab

def measure(lab):
    return {"asked": 1217, "answer": 7907 * 11, "part": 7919 * 11, "spare": 7927 * 11}

if __name__ == "__main__":
    Lab.main(measure)
'''
EXAM = """
```{exercise}
:label: task
From {glue}`midterm.asked` and {glue}`midterm.part - midterm.asked`, find
{claim}`the larger :: midterm.answer > midterm.asked`. See {numref}`Table %s <answers>`.
```

::::{solution} task
It is {glue}`midterm.answer`. ![a](answer.svg)

:::{table} Answers
:name: answers
| a |
|---|
| b |
:::

:::{formula} The way
In words: it comes to {glue}`midterm.answer`.

$$a = b$$

Symbols: $a$ is the answer.

Say it: "a is b".

Example: this one.

Check: it is large.
:::
::::

```{formula-sheet}
```

```{code-cell}
:tags: [remove-output]
from lab import midterm
from shelf import recorded
print(recorded("midterm.answer"))
```

```{shelf} results
```
"""


def test_an_edition_without_solutions_holds_only_what_it_prints(book):
    book.write("book/_config.yml", WITH_NOTEBOOKS)
    book.write("lab/midterm.py", MIDTERM)
    book.write("book/answer.svg", DOT % 86977)
    book.page(EXAM, front=NOTEBOOK)
    for command in ("run", "record"):
        book.shelf(command)
    book.publish()
    secrets = ["86977", "87109", "87197", "7907"]
    assert all(holding(book.site, secret) for secret in secrets)
    book.shelf("build", "--no-solutions", "--strict")
    # By the setting too, and into a folder that held the solutions.
    book.edit("book/_config.yml", "sphinx:\n", "sphinx:\n  config: {hide_solutions: true}\n")
    book.jupyter_book()
    for site in (book.root / "book/_build/no-solutions/html", book.site):
        assert holding(site, *secrets) == []
        assert "_shelf/midterm.html" in holding(site, "1217")
        assert dead_links(site) == []


HOSTILE = '<img src=x class=live> *a* $b$ \\(c\\) [d](e) &amp; "f" \ue000 | `g`'
# Search matches a heading only by a query of half its length.
WORDS = "plain words " * 9 + "again"
TITLED = """\
(top)=
# Said {glue}`run.said`

## WORDS {glue}`run.said`

:::{table} Caption {glue}`run.said`
:name: numbers

| a |
|---|
| {glue}`run.said` |
:::

:::{admonition} Folded {glue}`run.said`
:class: dropdown
{ref}`top` {ref}`numbers` {numref}`{name} <numbers>` {doc}`page`
:::

```{code-cell}
print()
```

The end.
"""


@pytest.fixture(scope="module")
def titled(tmp_path_factory):
    book = SampleBook(tmp_path_factory.mktemp("titled"))
    book.write("book/_config.yml", WITH_NOTEBOOKS)
    book.result("run", said=HOSTILE)
    book.write("book/index.md", "# Home {glue}`run.said`\n\n```{tableofcontents}\n```\n")
    book.write("book/page.md", NOTEBOOK + TITLED.replace("WORDS", WORDS))
    book.page("Next.", name="page2")
    book.shelf("record")
    book.publish()
    return book


@pytest.mark.parametrize("name", ["index", "page", "page2", "_shelf/run"])
def test_a_recorded_title_is_text_on_every_page(titled, name):
    html = titled.html(name)
    assert html.select(".live, a a") == []
    assert f"Said {HOSTILE}" in html.body.get_text()


def test_a_recorded_title_is_text_in_search_results(titled, visit):
    page = visit(titled.site, "search")
    page.goto(f"{page.url}?q={WORDS}")
    page.locator("#search-results a", has_text=f"again {HOSTILE}").wait_for()
    assert page.locator(".live").count() == 0


def test_a_recorded_string_is_text_in_the_notebook(titled):
    cells = json.loads(titled.read("book/_build/html/_notebooks/page.ipynb"))["cells"]
    assert [cell["source"] for cell in cells[-2:]] == ["print()", "The end."]
    shown = BeautifulSoup(MarkdownIt().enable("table").render(cells[2]["source"]), "html.parser")
    assert shown.select(".live, em, a, code") == []
    for place in ("h1", "h2", "td", "summary"):
        assert HOSTILE in shown.select_one(place).get_text()


@pytest.mark.parametrize("said", ["- a", "1. a", "    a", "a\n\n# b", "===", "<!--"])
def test_a_recorded_string_starts_no_block_of_markdown(said):
    body = f'<p><a class="cited mathjax_ignore">{escape(said)}</a> and on</p>'
    [(markdown, _)] = pieces_between_cells(body, {})
    shown = BeautifulSoup(MarkdownIt().render(markdown), "html.parser")
    assert [block.get_text() for block in shown("p")] == [f"{said} and on"]


def test_two_builds_at_once_take_turns(book):
    command = [sys.executable, "-m", "shelf", "build"]

    with Project(book.root).locked("book/_build"):
        second = subprocess.Popen(command, cwd=book.root, stderr=subprocess.PIPE, text=True)
        assert "waiting for another command" in second.stderr.readline()
        assert not (book.site / "page.html").exists()
    assert second.wait() == 0
    assert "Nothing yet." in book.text()


def test_a_source_page_shows_the_code_that_a_lab_reached_and_no_other_file(book, tmp_path_factory):
    book.add_lab()
    outside = tmp_path_factory.mktemp("outside") / "private.py"
    outside.write_text("secret = 1\n")
    book.write("lab/kit/helper.py", "WORD = '<b>'\n")
    for name in (".env.py", "notes.txt", "lab/out/share/live.html"):
        book.write(name, "secret")
    book.write("lab/out/share/photo.jpg", "pixels")
    book.page("```{shelf} results\n```")
    named = ["lab/kit/helper.py", "lab/absent.py", str(outside), ".env.py", "notes.txt"]
    attached = ["photo.jpg", "live.html", "../../../notes.txt"]
    document = book.values("share")
    document["_meta"] |= {
        "code": document["_meta"].get("code", {})
        | dict.fromkeys(named, {"text": None, "definitions": {"WORD": "0"}}),
        "attachments": {f"lab/out/share/{name}": "0" for name in attached},
        "kept": {"reason": "a new name", "unexecuted": ["lab/kit/helper.py: load"]},
    }
    book.write("lab/out/share.json", json.dumps(document))
    # A draft, since no lab would record these.
    book.shelf("build", "--draft")
    site = book.root / "book/_build/draft/html"
    source = BeautifulSoup((site / "_shelf/source/share.html").read_text("utf-8"), "html.parser")
    listings = [each.get_text() for each in source("pre")]
    assert listings == [book.read("lab/share.py"), book.read("lab/kit/helper.py")]
    assert holding(site, "secret") == []
    assert holding(site, "pixels") == ["_shelf/share/photo.jpg"]
    assert {"page.html", "_shelf/share.html"} <= set(holding(site, "helper.py: load"))
    assert dead_links(site) == []


def test_an_edited_script_reaches_the_site_though_no_page_changed(book):
    for text in ("// old", "// new"):
        book.write("book/_static/widgets/dial.js", text)
        book.shelf("build")
        assert (book.site / "_static/widgets/dial.js").read_text() == text
